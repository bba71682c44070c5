"""How people put it: the few words around a topic's term that many reviews share, such as 送得太慢."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from baobian.analyzer import Analyzer
from baobian.reporting.aggregate.topics import DETAIL, ranked_topics
from baobian.reporting.annotated import Annotated, Labels, Side
from baobian.text.normalise import fold
from baobian.text.segment import Segmenter

_MAX_PHRASES = 4
_MAX_CANDIDATES = 40
_SAMPLE_PASSAGES = 1000
_MAX_WORDS = 5
_MAX_PASSAGE_LENGTH = 400
_SEGMENTER = Segmenter()

# Words that promise more, so that a phrase can't end on them, and words that it can't start with.
_DANGLING = re.compile(
    "[的得地是也都还就很太挺超不没有又更最和与跟在给让把被我你他这那个一比对真说]+|非常|特别|比较|有点|实在|而且|但是|感觉|十分|相当"
    "|the|an?|is|was|are|were|be|been|'s|n't|not|no|and|or|but|of|to|for|with|in|on|at|by|as|that|it|i|we|they|my|our"
    "|their|very|so|too|really|pretty|quite|always|also|just|ha(?:s|d|ve)"
)
_LEADING = re.compile(
    "[的得地了是也都还就又和与跟我个]+|而且|但是"
    "|the|an?|is|was|are|were|be|'[a-z]+|n't|and|or|but|of|to|for|with|in|on|at|as|that|it|i|we|they|my|our|their|have"
)
_NEGATED = re.compile(r"[不没无][^\W不没无]{0,3}$|(?:\b(?:not|no|never)|n't)(?: \w+){0,2} $")


def with_phrases(rows: Annotated, analyzer: Analyzer) -> Annotated:
    """The rows with the typical phrases of their commonest topics, and with each mention marked for those it holds."""
    topics, held = [replace(topic, phrases={}) for topic in rows.topics], np.zeros_like(rows.mentions.phrases)
    for side in [Side.NEGATIVE, Side.POSITIVE] if rows.labels.has_negative else Side:
        for topic in ranked_topics(rows, side)[: DETAIL[side].topics]:
            indices = np.flatnonzero((rows.mentions.topic == topic) & (rows.mentions.side == side))
            mentions = rows.mentions.take(indices)
            passages = [fold(passage[:_MAX_PASSAGE_LENGTH]).lower() for passage in rows.passages(mentions)]
            terms = rows.passages(replace(mentions, start=mentions.term_start, end=mentions.term_end))
            candidates = _candidates(list(zip(passages, terms, strict=True)), side)
            phrases = _distinct(_judging(candidates, side, analyzer, rows.labels))[:_MAX_PHRASES]
            for bit, phrase in enumerate(phrases):
                held[indices[[says(passage, phrase) for passage in passages]]] |= 1 << bit
            topics[topic] = replace(topics[topic], phrases=topics[topic].phrases | {side: tuple(phrases)})
    return replace(rows, topics=tuple(topics), mentions=replace(rows.mentions, phrases=held))


def _candidates(passages: Sequence[tuple[str, str]], side: Side) -> list[str]:
    """The runs of words that several passages have around their term."""
    sample = random.Random(0).sample(passages, min(_SAMPLE_PASSAGES, len(passages)))
    terms = {term: fold(term).lower() for _, term in sample}
    counts = Counter(phrase for passage, term in sample for phrase in _around(passage, terms[term]))
    # A longer phrase says more, so it may be rarer.
    ranked = sorted(counts.items(), key=lambda item: -(item[1] - 1) * item[0][1])
    # A term alone can be a complaint, as 漏水 is. Otherwise it only names a subject.
    bare = () if side is Side.NEGATIVE else terms.values()
    shared = dict.fromkeys(text for (text, _), count in ranked if count > 1 and text not in bare)
    return list(shared)[:_MAX_CANDIDATES]


def _judging(phrases: Sequence[str], side: Side, analyzer: Analyzer, labels: Labels) -> Iterator[str]:
    """The phrases that plainly take the side on their own."""
    for phrase, said in zip(phrases, analyzer.predict_many(phrases), strict=True):
        if said.label is not None and labels.sides[said.label] is side and "uncertain" not in said.flags:
            yield phrase


def _distinct(phrases: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for phrase in phrases:
        if not any(phrase in other or other in phrase for other in kept):
            kept.append(phrase)
    return kept


def says(passage: str, phrase: str) -> bool:
    """A passage with "inexpensive" does not say "expensive"."""
    start = "(?<![a-z])" if phrase[0].isascii() else ""
    return phrase in passage and re.search(start + re.escape(phrase), passage) is not None


def _around(passage: str, term: str) -> Iterator[tuple[str, int]]:
    """Each run of words that holds the term and crosses no punctuation, with its length."""
    if not term.strip() or (at := passage.find(term)) < 0:
        return
    spans = _SEGMENTER.spans(passage)
    words = [passage[start:end] for start, end in spans]
    inside = [index for index, (start, end) in enumerate(spans) if start < at + len(term) and end > at]
    for first in range(max(0, inside[-1] + 1 - _MAX_WORDS), inside[0] + 1):
        if _NEGATED.search(passage, 0, spans[first][0]):  # "good service" would misquote "not very good service"
            continue
        for last in range(inside[-1], min(len(words), first + _MAX_WORDS)):
            whole = all(word[-1].isalnum() for word in words[first : last + 1])
            if whole and not _LEADING.fullmatch(words[first]) and not _DANGLING.fullmatch(words[last]):
                yield passage[spans[first][0] : spans[last][1]], last + 1 - first
