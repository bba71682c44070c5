"""What each topic costs: the stars that the mean rating would regain without it, or its part in the verdicts."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from baobian.reporting.aggregate.ratings import stars_are_doubtful
from baobian.reporting.aggregate.regression import fit_drops
from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.columnar import Integers
from baobian.reporting.statistics import SMALL, Z, wilson

_MIN_CONTENT = 5  # rated reviews with no complaint, which show what a fix would regain


@dataclass(frozen=True, slots=True)
class Impact:
    """`value` is stars of the mean rating, or a share of the verdicts on the topic's side. It has a 95% interval."""

    measure: Literal["stars", "verdicts"]
    value: float
    low: float
    high: float


def find_impacts(rows: Annotated, side: Side) -> dict[int, Impact]:
    """By the index of each topic that any review takes this side of. All have the same measure."""
    mentions = rows.counted.side == side
    review, topic = rows.counted.review[mentions], rows.counted.topic[mentions]
    if side == Side.NEUTRAL or not len(review):
        return {}
    topics, topic = np.unique(topic, return_inverse=True)
    impacts = _in_stars(rows, review, topic, len(topics)) if side == Side.NEGATIVE else None
    return dict(zip(topics.tolist(), impacts or _in_verdicts(rows, side, review, topic, len(topics)), strict=True))


def stars_regained(review: Integers, topic: Integers, stars: Integers, topics: int, rated: int) -> list[Impact]:
    """Each topic's share of `rated` reviews, times what its own reviews lose to it."""
    drops, impacts = fit_drops(review, topic, stars, topics), []
    for count, drop, error in zip(np.bincount(topic, minlength=topics).tolist(), *drops, strict=True):
        share, (fewest, most) = count / rated, wilson(count, rated)
        # The two factors' margins add in quadrature, on each side.
        below, above = (math.hypot(share * Z * error, drop * (share - end)) for end in (fewest, most))
        ends = (share * drop + margin for margin in (0, -below, above))
        impacts.append(Impact("stars", *(round(max(0.0, float(end)), 6) for end in ends)))
    return impacts


def _in_stars(rows: Annotated, review: Integers, topic: Integers, topics: int) -> list[Impact] | None:
    """None where the stars can't tell what any complaint costs."""
    stars = rows.export.stars
    used = rows.scored & (stars > 0)
    content = used & ~rows.negative & (stars > 1)
    content[review] = False
    if used.sum() < max(SMALL, rows.scored.sum() / 2) or content.sum() < _MIN_CONTENT or stars_are_doubtful(rows):
        return None
    # Negative reviews with no topic get a column of their own, or they would pass for content customers.
    unexplained = np.flatnonzero(rows.unexplained)
    review, topic = np.append(review, unexplained), np.append(topic, np.full(len(unexplained), topics))
    kept, index = used[review], used.cumsum() - 1
    impacts = stars_regained(index[review[kept]], topic[kept], stars[used], topics + 1, int((stars > 0).sum()))[:topics]
    return impacts if any(impact.low > 0 for impact in impacts) else None


def _in_verdicts(rows: Annotated, side: Side, review: Integers, topic: Integers, topics: int) -> list[Impact]:
    """Each verdict on that side is shared equally among its review's topics."""
    if not (verdicts := int((rows.side == side).sum())):
        return [Impact("verdicts", 0.0, 0.0, 1.0)] * topics
    weights = (rows.side[review] == side) / np.bincount(review)[review]
    parts = np.bincount(topic, weights, topics).tolist()
    return [Impact("verdicts", round(part / verdicts, 6), *wilson(part, verdicts)) for part in parts]
