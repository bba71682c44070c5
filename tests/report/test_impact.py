"""What each complaint costs, on ratings whose causes are known."""

import numpy as np
import pytest

from baobian.reporting.aggregate.impact import stars_regained
from baobian.reporting.aggregate.regression import _Design
from benchmarks.report_impact import deductions, fractions, recover, true_costs


def regained(*kinds):
    """Each kind of review is its number, its complaints and its stars."""
    reviews = [(topics, stars) for number, topics, stars in kinds for _ in range(number)]
    review, topic = np.array([(index, topic) for index, (topics, _) in enumerate(reviews) for topic in topics]).T
    return stars_regained(review, topic, np.array([stars for _, stars in reviews]), topic.max() + 1, len(reviews))


def test_the_sparse_design_is_the_dense_one():
    draw = np.random.default_rng(0)
    ones, weights = draw.random((50, 6)) < 0.4, draw.random(50)
    review, topic = draw.permutation(np.argwhere(ones)).T
    design, dense = _Design(review, topic, 50, 6), np.column_stack([ones, np.ones(50)])
    assert design.dot(weights[:7]) == pytest.approx(dense @ weights[:7])
    assert design.gram(weights) == pytest.approx(dense.T * weights @ dense)
    gram = design.gram(weights)
    assert design.quadratic(gram) == pytest.approx(np.diag(dense @ gram @ dense.T))
    values = draw.random((50, 6)) * ones
    assert design.by_other_topic(values[design.review, design.topic]) == pytest.approx(
        values.T @ ones * (1 - np.eye(6))
    )


@pytest.mark.slow
@pytest.mark.parametrize("rule", [fractions, deductions])
def test_intervals_hold_the_true_cost_in_small_files_and_large(rule):
    truth = true_costs(rule, 200_000)
    small, large = recover(rule, truth, 40, runs=200), recover(rule, truth, 2000, runs=200)
    for it in (small, large):
        assert 0.92 < it.covered.mean() < 0.99
        assert it.covered.min() > 0.85
    assert small.error < small.naive_error
    assert large.error < min(0.01, large.naive_error / 2)
    assert large.first_right == 1


def test_a_complaint_that_only_keeps_bad_company_costs_nothing():
    grave, harmless = regained((600, [], 5), (100, [0], 2), (200, [0, 1], 2), (100, [1], 5))
    assert (grave.value, harmless.value) == pytest.approx((0.9, 0), abs=0.01)


def test_complaints_that_always_come_together_share_the_cost_and_are_unsure():
    first, second = regained((80, [], 5), (20, [0, 1], 2))
    (alone,) = regained((80, [], 5), (20, [0], 2))
    assert first == second
    assert 0 < first.value + second.value <= alone.value
    assert first.low == 0 < alone.low


def test_no_more_is_regained_than_the_scale_allows():
    impacts = regained((10, [], 5), (45, [0], 1), (45, [1], 1))
    assert [impact.value for impact in impacts] == pytest.approx([1.8, 1.8], abs=0.02)


def test_two_reviews_that_agree_are_not_certainty():
    _, rare = regained((80, [], 5), (18, [0], 3), (2, [1], 1))
    assert rare.low < rare.value / 2 < 2 * rare.value < rare.high
