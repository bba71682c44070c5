"""Stars against words: five stars over a complaint hide a problem, and one star over praise is often a slip."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from baobian.reporting.entry import Entry, Labels


@dataclass(frozen=True, slots=True)
class Disagreement:
    file: str
    row: int
    stars: int
    label: str
    text: str


@dataclass(frozen=True, slots=True)
class Ratings:
    """`counts` is by stars, then label, of the rows that have both. `scales` are the tops of the files' own scales."""

    scales: list[int]
    compared: int
    unrated: int
    counts: dict[int, dict[str, int]]
    high_but_negative: int
    low_but_positive: int
    disagreements: list[Disagreement]


def compare_ratings(entries: Sequence[Entry], labels: Labels, scales: Collection[int]) -> Ratings | None:
    if not scales:
        return None
    counts = {stars: dict.fromkeys(labels.sides, 0) for stars in range(5, 0, -1)}
    disagreements = []
    for entry in sorted(entries, key=lambda entry: -entry.confidence):
        if entry.stars and entry.label is not None:
            counts[entry.stars][entry.label] += 1
            if entry.stars_disagree:
                disagreements.append(Disagreement(entry.file, entry.row, entry.stars, entry.label, entry.text))
    high = sum(each.stars > 3 for each in disagreements)
    return Ratings(
        scales=sorted(scales),
        compared=sum(sum(row.values()) for row in counts.values()),
        unrated=sum(entry.stars is None for entry in entries),
        counts=counts,
        high_but_negative=high,
        low_but_positive=len(disagreements) - high,
        disagreements=disagreements,
    )
