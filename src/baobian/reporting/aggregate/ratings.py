"""Stars against words: five stars over a complaint hide a problem, and one star over praise is often a slip."""

from dataclasses import dataclass

import numpy as np

from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.contacts import Shown
from baobian.reporting.statistics import SMALL, Share

_MIN_GAP = 0.3  # in the negative share, between low and high ratings, of a column that rates the same thing
_MAX_DISAGREEING = 0.5


@dataclass(frozen=True, slots=True)
class Disagreement:
    file: str
    sheet: str | None
    row: int
    stars: int
    label: str
    text: str


@dataclass(frozen=True, slots=True)
class StarAgreement:
    """`counts` is by stars, then label, of the rows that have both. `scales` are the tops of the files' own scales.

    Attributes:
        doubtful: Whether the stars bear no relation to the words. No disagreement is listed then.
    """

    scales: list[int]
    compared: int
    unrated: int
    counts: dict[int, dict[str, int]]
    doubtful: bool
    high_but_negative: int
    low_but_positive: int
    disagreements: list[Disagreement]


def compare_ratings(rows: Annotated, shown: Shown) -> StarAgreement | None:
    export, names = rows.export, rows.labels.names
    if not (scales := {origin.star_scale for origin in export.used_origins if origin.star_scale}):
        return None
    counts = {}
    for stars in range(5, 0, -1):
        labels = np.bincount(rows.label[rows.scored & (export.stars == stars)], minlength=len(names))
        counts[stars] = dict(zip(names, labels.tolist(), strict=True))
    disagreeing = np.flatnonzero(rows.stars_disagree)
    high = int((export.stars[disagreeing] > 3).sum())
    doubtful = stars_are_doubtful(rows)
    disagreements = []
    for review in [] if doubtful else disagreeing[np.argsort(-rows.confidence[disagreeing], kind="stable")].tolist():
        file, sheet, _ = export.origins[export.origin[review]]
        row, stars, label = int(export.row[review]), int(export.stars[review]), names[rows.label[review]]
        disagreements.append(Disagreement(file, sheet, row, stars, label, shown.text(review)))
    return StarAgreement(
        scales=sorted(scales),
        compared=sum(sum(row.values()) for row in counts.values()),
        unrated=int((export.stars == 0).sum()),
        counts=counts,
        doubtful=doubtful,
        high_but_negative=high,
        low_but_positive=len(disagreeing) - high,
        disagreements=disagreements,
    )


def stars_are_doubtful(rows: Annotated) -> bool:
    """Whether low ratings are hardly more negative than high ones, or most ratings go against their words."""
    stars, polar = rows.export.stars, rows.side != Side.NEUTRAL
    low, high = (
        Share.of((rated & rows.negative).sum(), (rated & polar).sum())
        for rated in ((stars > 0) & (stars < 3), stars > 3)
    )
    disagreeing = Share.of(rows.stars_disagree.sum(), low.total + high.total)
    if disagreeing.count < SMALL:
        return False
    alike = not (low.small or high.small) and (low.share or 0) - (high.share or 0) < _MIN_GAP
    return alike or disagreeing.low > _MAX_DISAGREEING
