"""The figures that the report gives for any set of reviews: all of them, a group's, or a period's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from baobian.reporting.aggregate.prevalence import EVIDENCE, Estimate, Estimator
from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.columnar import NONE, Integers, Mask
from baobian.reporting.statistics import SMALL, Share

Segments: TypeAlias = int | slice | Mask  # one or more of a tally's segments, taken together


@dataclass(frozen=True, slots=True)
class Counts:
    """Every share is of the rows that were scored. `negative` and `positive` sum the labels on that side."""

    rows: int
    scored: int
    small: bool
    labels: dict[str, Share]
    negative: Share
    positive: Share
    estimated_negative: Estimate | None
    complaints: dict[str, Share]


class Population:
    """The rows of a report, and the topics whose complaints are counted in each part of them."""

    def __init__(self, rows: Annotated, topics: Sequence[int]) -> None:
        self.rows = rows
        self.topics = {rows.topics[topic].key: topic for topic in topics}
        self.complaints = rows.counted.take(rows.counted.side == Side.NEGATIVE)
        self.estimator = Estimator.of(rows) if rows.labels.has_negative else None

    def whole(self) -> Counts:
        return Tally(self, np.zeros(len(self.rows), np.intp), 1).counts(0)


class Tally:
    """The counts of each segment of the rows. `segment` holds each review's, or `NONE`."""

    def __init__(self, population: Population, segment: Integers, segments: int) -> None:
        rows, complaints = population.rows, population.complaints
        self._population = population
        self._sides = np.array(list(rows.labels.sides.values()))
        scored = np.where(rows.scored, segment, NONE)
        self.rows = np.bincount(segment[segment != NONE], minlength=segments)
        self.labels = _crosstab(scored, rows.label, segments, len(self._sides))
        self.scored = self.labels.sum(axis=1)
        self.negatives = self.labels @ (self._sides == Side.NEGATIVE)
        by_topic = _crosstab(segment[complaints.review], complaints.topic, segments, len(rows.topics))
        self.complaints = {key: by_topic[:, topic] for key, topic in population.topics.items()}
        if population.estimator:
            self._evidence = _crosstab(scored, population.estimator.evidence, segments, len(EVIDENCE))

    def counts(self, segment: int) -> Counts:
        labels, scored = self.labels[segment], int(self.scored[segment])
        names = self._population.rows.labels.names
        return Counts(
            rows=int(self.rows[segment]),
            scored=scored,
            small=scored < SMALL,
            labels={name: Share.of(count, scored) for name, count in zip(names, labels, strict=True)},
            negative=self.negative(segment),
            positive=Share.of(labels @ (self._sides == Side.POSITIVE), scored),
            estimated_negative=self.estimate(segment),
            complaints={key: Share.of(counts[segment], scored) for key, counts in self.complaints.items()},
        )

    def negative(self, segments: Segments) -> Share:
        return Share.of(self.negatives[segments].sum(), self.scored[segments].sum())

    def estimate(self, segments: Segments) -> Estimate | None:
        if (estimator := self._population.estimator) is None:
            return None
        return estimator.estimate(np.atleast_2d(self._evidence[segments]).sum(axis=0), self.negative(segments))


def bears_out(a: Share, b: Share, estimated_a: Estimate | None, estimated_b: Estimate | None) -> bool:
    """Whether the true shares seem to differ as the counts do. If not, only the model's false alarms differ."""
    if estimated_a is None or estimated_b is None:
        return True
    return estimated_a.share > estimated_b.share if a.exceeds(b) else estimated_a.share < estimated_b.share


def _crosstab(rows: Integers, columns: Integers, height: int, width: int) -> Integers:
    present = rows != NONE
    cells = rows[present].astype(np.intp) * width + columns[present]
    return np.bincount(cells, minlength=height * width).reshape(height, width)
