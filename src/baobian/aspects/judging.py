"""Give each opinion its aspect, and each listed term its verdict in context."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from baobian.aspects.choice import for_one_text
from baobian.aspects.lexicon import Mention, Role, lowered
from baobian.aspects.sets import AspectSet
from baobian.opinions.decoding import Vector
from baobian.opinions.opinion import Finding, Opinion
from baobian.opinions.reader import CLAUSE_END, OpinionReader, Reading
from baobian.opinions.vectors import directions
from baobian.prediction import Prediction
from baobian.text.aligned import Offsets

# A form's heading is a listed term, and the encoder gives every term a side, even one that was left unanswered.
_NON_ANSWER = re.compile(r"\w{0,4}[】\]:：]\s*(?:无|暂无|没有|n/?a|none)(?![\w/])", re.IGNORECASE)
# Between two things, neither of which names the other: 服务和环境, unlike 快递员态度.
_AND = re.compile(r"[和与及跟、&]|\b(?:and|but)\b", re.IGNORECASE)
_MAX_REACH = 80  # characters of a clause on either side of a term
_MIN_SIMILARITY, _PER_LOG_EXAMPLE = 0.5, 0.037  # among more examples, one is near by chance more often
_EXAMPLE_TERMS = 5  # of each role, for an aspect's vectors


@dataclass(frozen=True, slots=True)
class Aspect:
    """What a text says of one thing, in one place.

    Attributes:
        aspect: Its key, such as `price`.
        start: With `end`, the words of the caller's string that judge it.
        prediction: Whether it is judged negative, neutral or positive there.
        term_start: With `term_end`, the words among them that brought it up.
    """

    aspect: str
    start: int
    end: int
    prediction: Prediction
    term_start: int
    term_end: int


def find_aspects(text: str, reading: Reading, aspect_set: AspectSet | None, reader: OpinionReader) -> list[Aspect]:
    """A text's aspects, in reading order. With no set, it gets the built-in ones, led by the one that fits it."""
    if reading.normalised is None:
        return []
    folded = lowered(reading.normalised.text)
    aspect_set = aspect_set or for_one_text(folded)
    found = [each for each in aspect_set.lexicon.find(folded) if each.role is not Role.SIGN]
    spans = reading.normalised.to_source(each[:2] for each in found) if found else []
    mentions = [Mention(*span, each.role, each.aspect) for each, span in zip(found, spans, strict=True)]
    in_context = {new: _side_at(old, reading, reader) for old, new in zip(found, mentions, strict=True)}
    mentions = [each for each in mentions if each.role is not Role.BROAD or not _is_outranked(each, mentions, text)]

    judging: dict[Mention, list[Opinion]] = {each: [] for each in mentions}
    aspects = []
    for finding in reading.findings:
        opinion = finding.opinion
        named = [each for each in mentions if _overlap(each[:2], _term(opinion) or (0, 0))]
        named = named or [each for each in mentions if _overlap(each[:2], (opinion.start, opinion.end))]
        for mention in named:
            judging[mention].append(opinion)
        if not named and (key := _nearest(finding, aspect_set, reader)):
            aspects.append(_aspect(key, opinion, _term(opinion) or (opinion.start, opinion.end), opinion.prediction))
    for mention, opinions in judging.items():
        term = mention.start, mention.end
        if _NON_ANSWER.match(text, mention.end):
            continue
        if not opinions:
            clause = _clause(text, term)
            if not any(each.aspect == mention.aspect and _overlap(clause, (each.start, each.end)) for each in aspects):
                aspects.append(Aspect(mention.aspect, *clause, in_context[mention], *term))
        agreed = len({each.prediction.label for each in opinions}) == 1
        aspects += [
            _aspect(mention.aspect, each, term, in_context[mention] if agreed else each.prediction) for each in opinions
        ]
    return _merged(aspects)


def verdicts(aspects: Iterable[Aspect]) -> dict[str, Aspect]:
    """One for each key: the strongest opinion on the side that the text's opinions lean to, taken together."""
    by_key: dict[str, list[Aspect]] = {}
    for each in aspects:
        by_key.setdefault(each.aspect, []).append(each)
    return {key: _strongest(own) for key, own in by_key.items()}


def _strongest(aspects: Sequence[Aspect]) -> Aspect:
    side = 1 if sum(each.prediction.score or 0 for each in aspects) > 0 else -1
    return max(aspects, key=lambda each: (side * (each.prediction.score or 0), each.prediction.confidence or 0))


def _side_at(mention: Mention, reading: Reading, reader: OpinionReader) -> Prediction:
    first = min(int(reading.tokens[:, 1].searchsorted(mention.start, side="right")), len(reading.tokens) - 1)
    last = max(first + 1, int(reading.tokens[:, 0].searchsorted(mention.end)))
    return reader.side(reading.sides[first:last].mean(axis=0))


def _is_outranked(broad: Mention, mentions: Sequence[Mention], text: str) -> bool:
    clause = _clause(text, broad[:2])
    subjects = (each for each in mentions if each.role is Role.SUBJECT and _overlap(each[:2], clause))
    return any(not _AND.search(text, min(each.end, broad.end), max(each.start, broad.start)) for each in subjects)


def _nearest(finding: Finding, aspect_set: AspectSet, reader: OpinionReader) -> str | None:
    if finding.is_venting or finding.is_about_other:
        return None
    keys, examples = _examples(aspect_set, reader)
    similarities = examples @ directions(finding.about)
    is_near = keys and similarities.max() >= _MIN_SIMILARITY + _PER_LOG_EXAMPLE * math.log(len(keys))
    return keys[similarities.argmax()] if is_near else None


@lru_cache(maxsize=16)
def _examples(aspect_set: AspectSet, reader: OpinionReader) -> tuple[list[str], Vector]:
    """The vectors of each aspect's names and first terms, and the key of each."""
    pairs = [(key, phrase) for key in aspect_set.keys for phrase in aspect_set.examples(key, _EXAMPLE_TERMS)]
    return [key for key, _ in pairs], directions(reader.embed([phrase for _, phrase in pairs]))


def _aspect(key: str, opinion: Opinion, term: Offsets, prediction: Prediction) -> Aspect:
    return Aspect(key, min(opinion.start, term[0]), max(opinion.end, term[1]), prediction, *term)


def _merged(aspects: list[Aspect]) -> list[Aspect]:
    """In reading order. Overlapping words that say the same of one aspect count once."""
    merged: list[Aspect] = []
    latest: dict[tuple[str, str | None], int] = {}
    for each in sorted(aspects, key=lambda each: (each.term_start, each.start, each.end)):
        index = latest.get(key := (each.aspect, each.prediction.label))
        if index is not None and each.start < merged[index].end:
            earlier = merged[index]
            merged[index] = replace(earlier, start=min(each.start, earlier.start), end=max(each.end, earlier.end))
        else:
            latest[key] = len(merged)
            merged.append(each)
    return merged


def _term(opinion: Opinion) -> Offsets | None:
    return None if opinion.term_start is None or opinion.term_end is None else (opinion.term_start, opinion.term_end)


def _clause(text: str, term: Offsets) -> Offsets:
    left, right = max(0, term[0] - _MAX_REACH), min(len(text), term[1] + _MAX_REACH)
    start = max((match.end() for match in CLAUSE_END.finditer(text, left, term[0])), default=left)
    end = match.start() if (match := CLAUSE_END.search(text, term[1], right)) else right
    return min(term[0], end - len(text[start:end].lstrip())), max(term[1], start + len(text[start:end].rstrip()))


def _overlap(first: Offsets, second: Offsets) -> bool:
    return first[0] < second[1] and second[0] < first[1]
