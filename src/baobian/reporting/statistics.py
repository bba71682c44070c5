"""Shares with their intervals, and the tests that keep noise from being reported as a difference."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, TypeVar

from baobian.metrics import holm

SMALL = 20  # with fewer reviews, an interval can be over 40 points wide
Z = 1.959964  # standard errors to either side of a 95% interval
LEVEL = 0.05

_Key = TypeVar("_Key")


@dataclass(frozen=True, slots=True)
class Share:
    """`count` of `total`, with Wilson's 95% interval, which holds up near 0 and 1 and in small groups."""

    count: int
    total: int
    share: float | None
    low: float
    high: float

    @classmethod
    def of(cls, count: int, total: int) -> Self:
        if not total:
            return cls(0, 0, None, 0.0, 1.0)
        count, total = int(count), int(total)  # NumPy's own integers are not JSON
        return cls(count, total, count / total, *wilson(count, total))

    @property
    def small(self) -> bool:
        return self.total < SMALL

    def without(self, part: "Share") -> "Share":
        return Share.of(self.count - part.count, self.total - part.total)

    def exceeds(self, other: "Share") -> bool:
        return self.count * other.total > other.count * self.total


def wilson(count: float, total: int) -> tuple[float, float]:
    centre = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return round(abs(centre - reach), 6), round(centre + reach, 6)


def p_value(a: Share, b: Share) -> float:
    """Fisher's exact test that two shares differ: twice the smaller tail."""
    if b.exceeds(a):
        a, b = b, a
    count = a.count + b.count
    ways = _log_choose(a.total, a.count) + _log_choose(b.total, b.count)
    tail = term = math.exp(ways - _log_choose(a.total + b.total, count))
    for in_a in range(a.count, min(count, a.total)):
        term *= (a.total - in_a) * (count - in_a) / ((in_a + 1) * (b.total - count + in_a + 1))
        tail += term
        if term <= tail * 1e-12:
            break
    return min(1.0, 2 * tail)


def real_differences(pairs: Mapping[_Key, tuple[Share, Share]]) -> list[_Key]:
    """The pairs that differ by more than chance, the surest first.

    Of twenty comparisons, one would pass by luck. Holm's method keeps the chance of any false claim among them to 5%.
    """
    p_values = {key: p_value(a, b) for key, (a, b) in pairs.items() if not (a.small or b.small)}
    adjusted = dict(zip(p_values, holm(list(p_values.values())), strict=True))
    return [key for key in sorted(p_values, key=p_values.__getitem__) if adjusted[key] <= LEVEL]


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
