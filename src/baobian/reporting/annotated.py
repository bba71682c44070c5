"""What the model says: the value that annotating hands to aggregating. It can be stored, corrected and filtered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError
from baobian.formatting import listed, quoted
from baobian.model.probe import Vectors
from baobian.reporting.columnar import NONE, Categorical, Floats, Integers, Mask, Rows, append_rows, take_rows
from baobian.reporting.export import LEFT_OUT, Export
from baobian.tables.labels import LabelSet, side
from baobian.tables.spellings import LEVELS, label_key
from baobian.themes import Opinions, Themes, find_issues
from baobian.themes.matching import claim
from baobian.themes.theme import counted_as, index_of

_MAX_TERM_DISTANCE = 60  # characters, for a term to be shown with the words that judge it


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


@dataclass(frozen=True, eq=False)
class Mentions:
    """The opinions of the reviews, but for those about another product. Every array has one item for each.

    Attributes:
        id: An index into the annotated rows' `opinions`, which hold the vectors. It survives filtering.
        review: An index into the annotated rows.
        topic: An index into their `topics`, or `NONE`. A review may mention a topic several times, and counts once.
        issue: An index into their `issues`, or `NONE`.
        start: With `end`, the words of the review that judge.
        term_start: With `term_end`, what they judge; `NONE` where it is only implied.
        harm: The probability that it tells of harm to a person.
        found: With `found_issue`, its topic and issue before any theme was merged, hidden or added.
        pinned: The user, or the user's aspect set, chose `found`.
        corrected: The user chose `side`.
    """

    id: Integers
    review: Integers
    topic: Integers
    issue: Integers
    side: Integers
    start: Integers
    end: Integers
    term_start: Integers
    term_end: Integers
    confidence: Floats
    uncertain: Mask
    harm: Floats
    found: Integers
    found_issue: Integers
    pinned: Mask
    corrected: Mask

    @classmethod
    def whole(cls, review: Integers, texts: Iterable[str], side: Side) -> Self:
        """Each of some reviews as one opinion with no topic, which is not among `opinions`."""
        none, no = np.full(len(review), NONE, np.int32), np.zeros(len(review), bool)
        return cls(
            **dict.fromkeys(["id", "topic", "issue", "term_start", "term_end", "found", "found_issue"], none),
            review=review,
            side=np.full(len(review), side, np.int8),
            start=np.zeros(len(review), np.int32),
            end=np.fromiter(map(len, texts), np.int32),
            confidence=np.ones(len(review), np.float32),
            uncertain=no,
            harm=np.zeros(len(review), np.float32),
            pinned=no,
            corrected=no,
        )

    @property
    def passages(self) -> tuple[Integers, Integers]:
        """Where each opinion starts and ends, with its term if that is near."""
        gap = np.maximum(self.start - self.term_end, self.term_start - self.end)
        near = (self.term_start != NONE) & (gap <= _MAX_TERM_DISTANCE)
        start, end = np.minimum(self.start, self.term_start), np.maximum(self.end, self.term_end)
        return np.where(near, start, self.start), np.where(near, end, self.end)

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
        topics: The themes, hidden and merged ones too.
        issues: The names of the themes' issues.
        opinions: What themes are found from. Filtering leaves it whole.
        priors: The share of each label that the probabilities assume, if it is known.
        vectors: (reviews, width) in float16, for a probe to read; zeros where the encoder read nothing.
        encoder: The checksum of the encoder that gave every vector. No other's can be compared with them.
    """

    export: Export
    labels: Labels
    id: Integers
    predicted: Integers
    probabilities: Floats
    flags: Categorical
    chinese: Mask
    topics: Themes
    issues: tuple[str, ...]
    mentions: Mentions
    opinions: Opinions
    priors: tuple[float, ...] | None
    vectors: Vectors
    encoder: str

    def __len__(self) -> int:
        return len(self.export)

    def take(self, mask: Mask) -> Self:
        """The reviews that a mask selects, with their mentions."""
        mentions = self.mentions.take(mask[self.mentions.review])
        mentions = replace(mentions, review=(np.cumsum(mask) - 1)[mentions.review])
        return replace(take_rows(self, mask), export=self.export.take(mask), mentions=mentions)

    def followed_by(self, later: Self) -> Self:
        """These reviews, which keep their ids, and then others from the same model. Topics are matched by key."""
        if later.encoder != self.encoder:
            raise ValueError("two encoders read these reviews, and their vectors can't be compared")
        later = later.after_topics(self.topics)
        first_id, added = int(self.id.max(initial=-1)) + 1, later.mentions
        added = replace(
            added,
            id=added.id + len(self.opinions),
            review=added.review + len(self),
            issue=_shifted(added.issue, len(self.issues)),
            found_issue=_shifted(added.found_issue, len(self.issues)),
        )
        opinions = replace(later.opinions, review=later.opinions.review + self.opinions.review.max(initial=-1) + 1)
        width = max(self.vectors.shape[1], later.vectors.shape[1])  # rows of which none was read have no width
        return replace(
            append_rows(self._widened(width), replace(later._widened(width), id=later.id + first_id)),
            export=Export.concatenate([self.export, later.export]),
            topics=later.topics,
            issues=self.issues + later.issues,
            mentions=append_rows(self.mentions, added),
            opinions=Opinions.concatenate([self.opinions, opinions]),
        )

    def after_topics(self, earlier: Themes) -> Self:
        """With `earlier` as its first topics. They replace those of its own that have their keys."""
        known = {topic.key for topic in earlier}
        topics = (*earlier, *(topic for topic in self.topics if topic.key not in known))
        indices = {topic.key: index for index, topic in enumerate(topics)}
        renumbered = np.array([*(indices[topic.key] for topic in self.topics), NONE])  # `NONE` indexes the last
        mentions = replace(self.mentions, topic=renumbered[self.mentions.topic], found=renumbered[self.mentions.found])
        return replace(self, topics=topics, mentions=mentions)

    def _widened(self, width: int) -> Self:
        return replace(self, vectors=np.pad(self.vectors, [(0, 0), (0, width - self.vectors.shape[1])]))

    def with_themes(self, edited: Themes) -> Self:
        """With the user's edits to `topics`, and no model. A theme whose key `edited` lacks stays as it is."""
        by_key = {theme.key: theme for theme in (*self.topics, *edited)}
        themes, mentions, issues = tuple(by_key.values()), self.mentions, self.issues
        found = self.by_opinion(mentions.found, NONE)
        claimed = claim(self.opinions, themes, found, self.by_opinion(~mentions.pinned, False))
        moved = claimed != found
        added, issue = find_issues(self.opinions, np.where(moved, claimed, NONE))
        issues = issues[: mentions.found_issue.max(initial=NONE) + 1]
        issue = np.where(moved[mentions.id], _shifted(issue, len(issues))[mentions.id], mentions.found_issue)
        topic = counted_as(themes)[claimed[mentions.id]]
        mentions = replace(mentions, topic=topic, issue=_joined_by_name(issue, topic, issues + added))
        return replace(self, topics=themes, issues=issues + added, mentions=mentions)

    def moved(self, keys: Mapping[int, str | None]) -> Self:
        """With the mentions of those ids under the themes of those keys, whatever is edited later. None is no theme."""
        ids, mentions = np.array(list(keys), np.int64), self.mentions
        if not (held := np.isin(ids, mentions.id)).all():
            raise BaobianError(f"There is no opinion {ids[~held][0]}.\nMove the opinions before you filter them.")
        found = self.by_opinion(mentions.found, NONE)
        found[ids] = [NONE if key is None else index_of(self.topics, key) for key in keys.values()]
        found, chosen = found[mentions.id], np.isin(mentions.id, ids)
        mentions = replace(
            mentions,
            found=found,
            topic=np.where(chosen, counted_as(self.topics)[found], mentions.topic),
            issue=np.where(chosen, NONE, mentions.issue),
            found_issue=np.where(chosen, NONE, mentions.found_issue),
            pinned=mentions.pinned | chosen,
        )
        return replace(self, mentions=mentions)

    def dismissed(self, ids: Sequence[int]) -> Self:
        """With the mentions of those ids taking no side, and telling of no harm."""
        mentions, chosen = self.mentions, np.isin(self.mentions.id, ids)
        side, harm = np.where(chosen, np.int8(Side.NEUTRAL), mentions.side), mentions.harm * ~chosen
        return replace(self, mentions=replace(mentions, side=side, harm=harm, corrected=mentions.corrected | chosen))

    def by_opinion(self, column: NDArray[Any], missing: int) -> NDArray[Any]:
        """A column of `mentions` with an item for each of `opinions`: `missing` for those that are filtered out."""
        spread = np.full(len(self.opinions), missing, column.dtype)
        spread[self.mentions.id] = column
        return spread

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
        return replace(found, side=np.where(found.corrected, found.side, side))

    @cached_property
    def counted_indices(self) -> Integers:
        """The mentions that the report counts: the surest for each scored review, topic and side."""
        found = self.judged
        usable = np.flatnonzero(self.scored[found.review] & (found.topic != NONE))
        usable = usable[np.lexsort((-found.confidence[usable], found.uncertain[usable]))]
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
        spans = zip(self.export.text[mentions.review], *(each.tolist() for each in mentions.passages), strict=True)
        return [text[start:end] for text, start, end in spans]


def _shifted(indices: Integers, offset: int) -> Integers:
    return np.where(indices == NONE, NONE, indices + offset)


def _joined_by_name(issue: Integers, topic: Integers, names: Sequence[str]) -> Integers:
    """Merged themes may each bring an issue of the same name."""
    codes = np.unique([*map(str.casefold, names), ""], return_inverse=True)[1]  # `NONE` indexes the last
    _, first, cell = np.unique(topic * np.int64(len(codes)) + codes[issue], return_index=True, return_inverse=True)
    return issue[first][cell]
