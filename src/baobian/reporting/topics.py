"""Complaints and praise, ranked by how many reviews hold them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from baobian.analyzer import Analyzer
from baobian.aspects import AspectSet
from baobian.aspects.cues import OPINION
from baobian.aspects.lexicon import Role
from baobian.reporting.entry import Entry, Labels, Mention, Side
from baobian.reporting.phrases import Phrase, typical_phrases
from baobian.reporting.quotes import Quote, Quoter
from baobian.reporting.statistics import Share

# How many topics get phrases and quotes, and how many quotes each. This bounds the calls to `explain`.
_DETAIL = {Side.BLAME: (6, 3), Side.PRAISE: (4, 2), Side.NEITHER: (6, 2)}


@dataclass(frozen=True, slots=True)
class Topic:
    """An aspect, and the share of the scored reviews that blame it, or that praise it."""

    aspect: str
    name: str
    reviews: Share
    phrases: list[Phrase]
    quotes: list[Quote]


@dataclass(frozen=True, slots=True)
class TopicFinder:
    """`entries` are those that were scored."""

    entries: Sequence[Entry]
    analyzer: Analyzer
    labels: Labels
    aspect_set: AspectSet
    language: str
    quoter: Quoter

    def ranked(self, side: Side) -> list[Topic]:
        by_aspect: dict[str, list[tuple[Entry, Mention]]] = defaultdict(list)
        for entry in self.entries:
            for mention in entry.mentions:
                if mention.side is side:
                    by_aspect[mention.aspect].append((entry, mention))
        ranked = sorted(by_aspect.items(), key=lambda item: (-len(item[1]), item[0]))
        detailed, quotes_each = _DETAIL[side]
        topics = []
        for rank, (aspect, said) in enumerate(ranked):
            phrases = self._phrases(said, side) if rank < detailed else []
            name = self.aspect_set.name(aspect, self.language)
            topics.append(self._topic(aspect, name, said, phrases, quotes_each if rank < detailed else 0))
        return topics

    def unexplained(self) -> Topic:
        """The negative reviews that blame no aspect. Their quotes show what the aspect set lacks."""
        whole = [(it, Mention("", Side.BLAME, 0, len(it.text), "", 1.0)) for it in self.entries if it.is_unexplained]
        return self._topic("", "", whole, [], _DETAIL[Side.BLAME][1])

    def _topic(
        self, aspect: str, name: str, said: Sequence[tuple[Entry, Mention]], phrases: list[Phrase], most_quotes: int
    ) -> Topic:
        quotes = self.quoter.choose(said, [phrase.text for phrase in phrases], most_quotes)
        return Topic(aspect, name, Share.of(len(said), len(self.entries)), phrases, quotes)

    def _phrases(self, said: Sequence[tuple[Entry, Mention]], side: Side) -> list[Phrase]:
        def are_apt(phrases: list[str]) -> list[bool]:
            judging = [phrase for phrase in phrases if self._passes_judgement(phrase)]
            labels = dict(zip(judging, (each.label for each in self.analyzer.predict_many(judging)), strict=True))
            return [(label := labels.get(each)) is not None and self.labels.sides[label] is side for each in phrases]

        return typical_phrases([(entry.text[it.start : it.end], it.term) for entry, it in said], are_apt)

    def _passes_judgement(self, phrase: str) -> bool:
        """物流太慢 and 漏水 do. 物流 and 京东物流 only name a subject."""
        for found in self.aspect_set.lexicon.find(phrase):
            if found.role is Role.IMPLIED:
                return True
            phrase = phrase[: found.start] + " " * (found.end - found.start) + phrase[found.end :]  # 快递 is not 快
        return OPINION.search(phrase) is not None
