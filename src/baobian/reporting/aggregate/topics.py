"""Complaints and praise, ranked by how many reviews hold them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate.quotes import Quote, Quoter
from baobian.reporting.annotated import Annotated, Mentions, Side
from baobian.reporting.columnar import NONE
from baobian.reporting.contacts import Shown
from baobian.reporting.statistics import Share


class Detail(NamedTuple):
    """How many topics get phrases and quotes, and how many quotes each."""

    topics: int
    quotes: int


DETAIL = {Side.NEGATIVE: Detail(6, 3), Side.POSITIVE: Detail(4, 2), Side.NEUTRAL: Detail(6, 2)}


@dataclass(frozen=True, slots=True)
class Phrase:
    """`count` is how many of the topic's reviews say it."""

    text: str
    count: int


@dataclass(frozen=True, slots=True)
class TopicSummary:
    """A topic on one side, and the share of the scored reviews that take that side of it.

    Attributes:
        aspect: The topic's key.
        index: Its index into the annotated rows' topics.
    """

    aspect: str
    name: str
    reviews: Share
    phrases: list[Phrase]
    quotes: list[Quote]
    index: int = field(repr=False)


class Topics(NamedTuple):
    """`unexplained` holds the negative reviews that complain of no topic.

    For a model with no negative label, `subjects` are the topics that are mentioned.
    """

    complaints: list[TopicSummary]
    unexplained: TopicSummary
    praise: list[TopicSummary]
    subjects: list[TopicSummary]


def ranked_topics(rows: Annotated, side: Side) -> list[int]:
    """The topics that any review takes this side of, the commonest first."""
    counts = np.bincount(rows.counted.topic[rows.counted.side == side])
    return sorted(np.flatnonzero(counts).tolist(), key=lambda topic: (-counts[topic], rows.topics[topic].key))


def summarise_topics(rows: Annotated, language: str, shown: Shown) -> Topics:
    quoter, scored = Quoter(rows, language, shown), int(rows.scored.sum())

    def ranked(side: Side) -> list[TopicSummary]:
        summaries = []
        for rank, index in enumerate(ranked_topics(rows, side)):
            topic, mentions = rows.topics[index], rows.counted.of(index, side)
            phrases, quotes = [], []
            if rank < DETAIL[side].topics:
                phrases = _phrases(topic.phrases.get(side, ()), mentions, shown)
                quotes = quoter.choose(mentions, DETAIL[side].quotes)
            share = Share.of(len(mentions), scored)
            summaries.append(TopicSummary(topic.key, topic.name(language), share, phrases, quotes, index))
        return summaries

    complaints, whole_reviews = ranked(Side.NEGATIVE), _unexplained(rows)
    quotes = quoter.choose(whole_reviews, DETAIL[Side.NEGATIVE].quotes)
    unexplained = TopicSummary("", "", Share.of(len(whole_reviews), scored), [], quotes, NONE)
    subjects = [] if rows.labels.has_negative else ranked(Side.NEUTRAL)
    return Topics(complaints, unexplained, ranked(Side.POSITIVE), subjects)


def quoted_passages(rows: Annotated, language: str | None) -> list[str]:
    """The passages that a report of these rows quotes."""
    found = summarise_topics(rows, language or rows.language, Shown(rows.export, keep_contacts=True))
    topics = [*found.complaints, found.unexplained, *found.praise, *found.subjects]
    return [quote.text[slice(*quote.passage)] for topic in topics for quote in topic.quotes]


def _phrases(texts: tuple[str, ...], mentions: Mentions, shown: Shown) -> list[Phrase]:
    phrases = [Phrase(text, int((mentions.phrases >> bit & 1).sum())) for bit, text in enumerate(texts)]
    return sorted((it for it in phrases if it.count > 1 and shown.allows(it.text)), key=lambda phrase: -phrase.count)


def _unexplained(rows: Annotated) -> Mentions:
    """Each such review as one mention of nothing. Their quotes show what the topics lack."""
    review = np.flatnonzero(rows.unexplained)
    zeros = np.zeros(len(review), np.int64)
    return Mentions(
        review=review,
        topic=zeros + NONE,
        side=zeros + Side.NEGATIVE,
        start=zeros,
        end=np.array([len(text) for text in rows.export.text[review]], np.int64),
        term_start=zeros + NONE,
        term_end=zeros + NONE,
        confidence=zeros + 1.0,
        uncertain=zeros.astype(bool),
        phrases=zeros,
    )
