"""Complaints and praise, ranked by how many reviews hold them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate.impact import Impact, find_impacts
from baobian.reporting.aggregate.quotes import Quote, Quoter
from baobian.reporting.annotated import Annotated, Mentions, Side
from baobian.reporting.columnar import NONE, append_rows
from baobian.reporting.contacts import Shown
from baobian.reporting.statistics import SMALL, Share


class Detail(NamedTuple):
    """How many topics get phrases and quotes, and how many quotes each."""

    topics: int
    quotes: int


DETAIL = {Side.NEGATIVE: Detail(8, 3), Side.POSITIVE: Detail(4, 2), Side.NEUTRAL: Detail(6, 2)}
_MAX_PRIORITIES = 3
_MAX_ISSUES = 6
_MAX_PHRASES = 4


@dataclass(frozen=True, slots=True)
class Phrase:
    """`count` is how many of the topic's reviews say it."""

    text: str
    count: int


@dataclass(frozen=True, slots=True)
class Issue:
    """One specific thing that is said of a topic, and the share of the scored reviews that say it.

    Attributes:
        index: Its index into the annotated rows' issues.
        mentions: One for each of those reviews.
    """

    name: str
    reviews: Share
    index: int = field(repr=False)
    mentions: Mentions = field(repr=False, compare=False)


@dataclass(frozen=True, slots=True)
class TopicSummary:
    """A topic on one side, and the share of the scored reviews that take that side of it.

    Attributes:
        aspect: The topic's key.
        new: The earlier themes, from a file or a project, did not have it.
        index: Its index into the annotated rows' topics.
        impact: None for a subject, which takes no side, and for what no topic covers.
    """

    aspect: str
    name: str
    reviews: Share
    new: bool
    issues: list[Issue]
    phrases: list[Phrase]
    quotes: list[Quote]
    index: int = field(repr=False)
    impact: Impact | None = None


class Topics(NamedTuple):
    """`unexplained` holds the negative reviews that complain of no topic, and `costliest` the complaints to fix first.

    For a model with no negative label, `subjects` are the topics that are mentioned.
    """

    complaints: list[TopicSummary]
    unexplained: TopicSummary
    praise: list[TopicSummary]
    subjects: list[TopicSummary]
    costliest: list[TopicSummary]


def ranked_topics(rows: Annotated, side: Side) -> list[int]:
    """The topics that any review takes this side of, the commonest first."""
    counts = np.bincount(rows.counted.topic[rows.counted.side == side])
    return sorted(np.flatnonzero(counts).tolist(), key=lambda topic: (-counts[topic], rows.topics[topic].key))


def summarise_topics(rows: Annotated, language: str, shown: Shown) -> Topics:
    quoter, scored = Quoter(rows, language, shown), int(rows.scored.sum())
    impacts = {side: find_impacts(rows, side) for side in Side}
    costliest = _costliest(rows, impacts[Side.NEGATIVE]) if scored >= SMALL else []

    def ranked(side: Side) -> list[TopicSummary]:
        summaries = []
        for rank, index in enumerate(ranked_topics(rows, side)):
            topic, mentions = rows.topics[index], rows.counted.of(index, side)
            issues, phrases, quotes = _issues(rows, index, side, scored), [], []
            if rank < DETAIL[side].topics or (side == Side.NEGATIVE and index in costliest):
                phrases = _phrases(rows, mentions)
                quotes = quoter.choose(mentions, DETAIL[side].quotes, [issue.index for issue in issues])
            name, share = topic.name(language), Share.of(len(mentions), scored)
            impact = impacts[side].get(index)
            summaries.append(TopicSummary(topic.key, name, share, topic.new, issues, phrases, quotes, index, impact))
        return summaries

    complaints, whole_reviews = ranked(Side.NEGATIVE), _unexplained(rows)
    quotes = quoter.choose(whole_reviews, DETAIL[Side.NEGATIVE].quotes)
    unexplained = TopicSummary("", "", Share.of(len(whole_reviews), scored), False, [], [], quotes, NONE)
    subjects = [] if rows.labels.has_negative else ranked(Side.NEUTRAL)
    by_index = {topic.index: topic for topic in complaints}
    return Topics(complaints, unexplained, ranked(Side.POSITIVE), subjects, [by_index[index] for index in costliest])


def _costliest(rows: Annotated, impacts: dict[int, Impact]) -> list[int]:
    """Of equal costs, the commoner comes first. A cost that rests on one review is no pattern."""
    complaints = rows.counted.side == Side.NEGATIVE
    if any(impact.measure == "verdicts" for impact in impacts.values()):
        complaints &= rows.negative[rows.counted.review]
    counts = np.bincount(rows.counted.topic[complaints], minlength=len(rows.topics))
    costly = [topic for topic in ranked_topics(rows, Side.NEGATIVE) if counts[topic] > 1 and impacts[topic].value > 0]
    return sorted(costly, key=lambda topic: -impacts[topic].value)[:_MAX_PRIORITIES]


def _issues(rows: Annotated, topic: int, side: Side, scored: int) -> list[Issue]:
    """Those that several reviews raise, the commonest first."""
    mentions = rows.judged.of(topic, side)
    # An issue's name takes a side, which a corrected verdict may have reversed.
    mentions = mentions.take((mentions.issue != NONE) & (rows.opinions.side[mentions.id] == side))
    mentions = mentions.take(rows.scored[mentions.review])
    mentions = mentions.take(np.unique(mentions.issue * np.int64(len(rows)) + mentions.review, return_index=True)[1])
    counts = np.bincount(mentions.issue)
    ranked = sorted(np.flatnonzero(counts > 1).tolist(), key=lambda issue: (-counts[issue], rows.issues[issue]))
    return [
        Issue(rows.issues[issue], Share.of(counts[issue], scored), issue, mentions.take(mentions.issue == issue))
        for issue in ranked[:_MAX_ISSUES]
    ]


def _phrases(rows: Annotated, mentions: Mentions) -> list[Phrase]:
    """The very words that several reviews use."""
    counts = Counter(phrase.lower() for phrase in rows.opinions.phrase[mentions.id])
    shared = sorted((-count, text) for text, count in counts.items() if count > 1)
    return [Phrase(text, -count) for count, text in shared[:_MAX_PHRASES]]


def _unexplained(rows: Annotated) -> Mentions:
    """One mention for each such review: its surest complaint, or else all of it. Quotes show what the topics lack."""
    stray = rows.judged.take(rows.unexplained[rows.judged.review] & (rows.judged.side == Side.NEGATIVE))
    stray = stray.take(np.argsort(-stray.confidence * rows.opinions.subject[stray.id], kind="stable"))
    stray = stray.take(np.unique(stray.review, return_index=True)[1])
    silent = np.setdiff1d(np.flatnonzero(rows.unexplained), stray.review)
    return append_rows(stray, Mentions.whole(silent, rows.export.text[silent], Side.NEGATIVE))
