"""The figures that the report gives for any set of reviews: all of them, a group's, or a period's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from baobian.reporting.entry import Entry, Labels, Side
from baobian.reporting.statistics import SMALL, Share


@dataclass(frozen=True, slots=True)
class Counts:
    """Every share is of the rows that were scored. `negative` and `positive` sum the labels on that side."""

    rows: int
    scored: int
    small: bool
    labels: dict[str, Share]
    negative: Share
    positive: Share
    complaints: dict[str, Share]

    @classmethod
    def of(cls, entries: Sequence[Entry], labels: Labels, aspects: Iterable[str] = ()) -> Self:
        verdicts = Counter(entry.label for entry in entries)
        sides = Counter(entry.side for entry in entries)
        complaints = Counter(aspect for entry in entries for aspect in entry.aspects(Side.BLAME))
        scored = len(entries) - verdicts[None]
        return cls(
            rows=len(entries),
            scored=scored,
            small=scored < SMALL,
            labels={label: Share.of(verdicts[label], scored) for label in labels.sides},
            negative=Share.of(sides[Side.BLAME], scored),
            positive=Share.of(sides[Side.PRAISE], scored),
            complaints={aspect: Share.of(complaints[aspect], scored) for aspect in aspects},
        )
