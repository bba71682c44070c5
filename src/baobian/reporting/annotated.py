"""What the model says: the value that annotating hands to aggregating. It can be stored, corrected and filtered."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import Self

import numpy as np

from baobian.errors import BaobianError
from baobian.formatting import listed, quoted
from baobian.reporting.columnar import NONE, Categorical, Floats, Integers, Mask, Rows, append_rows, take_rows
from baobian.reporting.export import LEFT_OUT, Export
from baobian.tables.labels import LabelSet, side
from baobian.tables.spellings import LEVELS, label_key


class Side(IntEnum):
    NEGATIVE = -1
    NEUTRAL = 0
    POSITIVE = 1


@dataclass(frozen=True, slots=True)
class Labels:
    """A model's labels, in its order, each with its side. Labels such as "question" and "spam" are neutral."""

    sides: dict[str, Side]

    @classmethod
    def of(cls, labels: LabelSet) -> Self:
        polarities = labels.polarities or [LEVELS.get(label_key(name), 0) for name in labels.names]
        return cls({name: Side(side(polarity)) for name, polarity in zip(labels.names, polarities, strict=True)})

    @property
    def names(self) -> list[str]:
        return list(self.sides)

    @property
    def has_negative(self) -> bool:
        return Side.NEGATIVE in self.sides.values()

    def index(self, label: str | None) -> int:
        if label is not None and label not in self.sides:
            raise BaobianError(f"The model has no label {quoted(label)}.\nUse one of {listed(self.sides)}.")
        return NONE if label is None else self.names.index(label)

    def sides_of(self, indices: Integers) -> Integers:
        """The side of each label's index. No label is neutral."""
        return np.where(indices < 0, Side.NEUTRAL, np.array(list(self.sides.values()))[indices.clip(0)]).astype(np.int8)


@dataclass(frozen=True, slots=True)
class Topic:
    """Something that reviews judge.

    Attributes:
        names: What to call it, by language. Without one, it goes by its key.
        phrases: How people put it, on each side.
    """

    key: str
    names: dict[str, str] = field(default_factory=dict)
    phrases: dict[Side, tuple[str, ...]] = field(default_factory=dict)

    def name(self, language: str) -> str:
        return self.names.get(language, self.key)


@dataclass(frozen=True, eq=False)
class Mentions:
    """Which review has which topic, on which side, at which span. Every array has one item for each mention.

    Attributes:
        review: An index into the annotated rows.
        topic: An index into their `topics`, or `NONE`. A review may mention a topic several times, and counts once.
        start: With `end`, the words of the review that judge it.
        term_start: With `term_end`, the words that name it; `NONE` where it is only implied.
        phrases: Bit n is set if the words hold the nth of the topic's phrases on that side.
    """

    review: Integers
    topic: Integers
    side: Integers
    start: Integers
    end: Integers
    term_start: Integers
    term_end: Integers
    confidence: Floats
    uncertain: Mask
    phrases: Integers

    def __len__(self) -> int:
        return len(self.review)

    def take(self, rows: Rows) -> Self:
        return take_rows(self, rows)

    def of(self, topic: int, side: Side) -> Self:
        return self.take(np.flatnonzero((self.topic == topic) & (self.side == side)))


@dataclass(frozen=True, eq=False)
class Annotated:
    """An export with the model's output. Every array has one item for each review.

    The fields hold what the model said. The properties hold what counts, once the user's corrections are applied.

    Attributes:
        id: A review's index when it was annotated. It survives filtering, so a correction names it.
        predicted: An index into the labels, or `NONE` where the model gave no verdict.
        probabilities: (reviews, labels); zeros where it gave none.
        flags: The model's flags, joined by commas.
        priors: The share of each label that the probabilities assume, if it is known.
        marks: The deciding words of some passages, as spans within them.
    """

    export: Export
    labels: Labels
    id: Integers
    predicted: Integers
    probabilities: Floats
    flags: Categorical
    chinese: Mask
    topics: tuple[Topic, ...]
    mentions: Mentions
    priors: tuple[float, ...] | None
    marks: dict[str, list[tuple[int, int]]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.export)

    def take(self, mask: Mask) -> Self:
        """The reviews that a mask selects, with their mentions."""
        mentions = self.mentions.take(mask[self.mentions.review])
        mentions = replace(mentions, review=(np.cumsum(mask) - 1)[mentions.review])
        return replace(take_rows(self, mask), export=self.export.take(mask), mentions=mentions)

    def followed_by(self, later: Self) -> Self:
        """These reviews, which keep their ids, and then others from the same model. Topics are matched by key."""
        known = {topic.key for topic in self.topics}
        topics = (*self.topics, *(topic for topic in later.topics if topic.key not in known))
        indices = {topic.key: index for index, topic in enumerate(topics)}
        renumbered = np.array([*(indices[topic.key] for topic in later.topics), NONE])  # `NONE` indexes the last
        added = replace(
            later.mentions, review=later.mentions.review + len(self), topic=renumbered[later.mentions.topic]
        )
        return replace(
            append_rows(self, replace(later, id=later.id + self.id.max(initial=-1) + 1)),
            export=Export.concatenate([self.export, later.export]),
            topics=topics,
            mentions=append_rows(self.mentions, added),
        )

    def corrected(self, verdicts: Mapping[int, str | None]) -> Self:
        """With the user's own label for the reviews of those ids. None gives a review back to the model."""
        ids = np.array(list(verdicts), np.int64)
        if not (held := np.isin(ids, self.id)).all():
            raise BaobianError(f"There is no review {ids[~held][0]}.\nCorrect the reviews before you filter them.")
        label = self.export.label.copy()
        label[np.searchsorted(self.id, ids)] = [self.labels.index(name) for name in verdicts.values()]
        return replace(self, export=replace(self.export, label=label))

    @cached_property
    def is_corrected(self) -> Mask:
        return self.export.label >= 0

    @cached_property
    def label(self) -> Integers:
        """The user's verdict, else the model's; `NONE` where there is none."""
        own = self.export.label
        return np.select([self.is_corrected, own == LEFT_OUT], [own, NONE], self.predicted)

    @cached_property
    def scored(self) -> Mask:
        return self.label >= 0

    @cached_property
    def side(self) -> Integers:
        return self.labels.sides_of(self.label)

    @cached_property
    def negative(self) -> Mask:
        return self.side < 0

    @cached_property
    def confidence(self) -> Floats:
        return np.where(self.is_corrected, 1, self.probabilities.max(axis=1))

    @cached_property
    def stars_disagree(self) -> Mask:
        return (self.export.stars > 0) & ((self.export.stars - 3) * self.side < 0)  # three stars disagree with nothing

    @cached_property
    def judged(self) -> Mentions:
        """Every mention, on the side that it takes once the user's corrections are applied."""
        found = self.mentions
        verdict, predicted = self.side[found.review], self.labels.sides_of(self.predicted)[found.review]
        # The very misreading that the user corrected follows the correction.
        side = np.where(found.side == predicted, verdict, found.side)
        # A passage can go against its review, as "but it came late" does, if the model is sure of it.
        side = np.where(found.uncertain & (side != verdict), Side.NEUTRAL, side)
        return replace(found, side=side, phrases=np.where(side == found.side, found.phrases, 0))

    @cached_property
    def counted_indices(self) -> Integers:
        """The mentions that the report counts: the surest for each scored review, topic and side."""
        found = self.judged
        usable = np.flatnonzero(self.scored[found.review] & (found.topic != NONE))
        usable = usable[np.argsort(-found.confidence[usable], kind="stable")]
        keys = (found.review.astype(np.int64) * len(self.topics) + found.topic) * len(Side) + found.side
        return usable[np.unique(keys[usable], return_index=True)[1]]

    @cached_property
    def counted(self) -> Mentions:
        return self.judged.take(self.counted_indices)

    @cached_property
    def unexplained(self) -> Mask:
        """The negative reviews that complain of no topic."""
        unexplained = self.negative.copy()
        unexplained[self.counted.review[self.counted.side == Side.NEGATIVE]] = False
        return unexplained

    @cached_property
    def language(self) -> str:
        """That of most reviews: "zh" or "en"."""
        chinese = self.chinese[self.scored] if self.scored.any() else self.chinese
        return "zh" if 2 * chinese.sum() > len(chinese) else "en"

    def flagged(self) -> dict[str, Mask]:
        """The reviews that have each flag. The model's flags lapse where the user gave the verdict."""
        flagged = {"left_out": self.export.label == LEFT_OUT}
        for code, flags in enumerate(self.flags.values):
            for flag in filter(None, flags.split(",")):
                flagged[flag] = flagged.get(flag, False) | ((self.flags.codes == code) & (self.export.label == NONE))
        flagged["damaged"] = flagged.get("damaged", False) | self.export.damaged
        return flagged

    def passages(self, mentions: Mentions) -> list[str]:
        spans = zip(self.export.text[mentions.review], mentions.start.tolist(), mentions.end.tolist(), strict=True)
        return [text[start:end] for text, start, end in spans]
