import random
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.reporting.statistics import Share, p_value, real_differences

shares = st.integers(1, 60).flatmap(lambda total: st.integers(0, total).map(lambda count: Share.of(count, total)))


@settings(derandomize=True, max_examples=60)
@given(shares)
def test_the_interval_ends_where_the_score_test_does(share):
    assert 0 <= share.low <= share.share <= share.high <= 1
    for end in (share.low, share.high):
        assert (share.share - end) ** 2 == pytest.approx(1.96**2 * end * (1 - end) / share.total, abs=1e-4)


@settings(derandomize=True, max_examples=60)
@given(shares, shares)
def test_the_p_value_matches_exact_arithmetic(a, b):
    count = a.count + b.count
    ways = [comb(a.total, in_a) * comb(b.total, count - in_a) for in_a in range(count + 1)]
    tail = Fraction(min(sum(ways[a.count :]), sum(ways[: a.count + 1])), sum(ways))
    assert p_value(a, b) == pytest.approx(float(min(1, 2 * tail)))


def test_twenty_like_groups_rarely_give_any_claim():
    draw = random.Random(0)

    def share():
        return Share.of(sum(draw.random() < 0.2 for _ in range(80)), 80)

    claims = [real_differences({group: (share(), share()) for group in range(20)}) for _ in range(100)]
    assert sum(map(bool, claims)) <= 5


def test_a_real_difference_is_found_unless_a_side_is_small():
    usual = Share.of(50, 500)
    pairs = {"like": (Share.of(12, 100), usual), "worse": (Share.of(35, 100), usual), "tiny": (Share.of(9, 9), usual)}
    assert real_differences(pairs) == ["worse"]
