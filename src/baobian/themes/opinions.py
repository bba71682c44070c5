"""Opinions as a table, with an array for each column."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import groupby
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.opinions.opinion import Finding, Opinion
from baobian.text.scripts import HAN, is_chinese
from baobian.themes.space import Vectors, pack, unit

Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

SIDES = {"negative": -1, "neutral": 0, "positive": 1}
ELLIPSIS = "…"
POINTER = re.compile(r"\bth(?:is|ese) |这[个款台]?", re.IGNORECASE)

# Lengths in UTF-8 bytes, where a Chinese character says about as much as three letters
_MAX_QUOTABLE = 70
_MAX_CLAUSE = 54
_MIN_WHOLE = 12
_CLAUSE_END = re.compile(rf"[，。！？；…,!?;()（）\n]|\.(?!\d)|(?<=[{HAN}]) (?=[{HAN}])")
_POINTER_BEFORE = re.compile(f"(?:{POINTER.pattern})$", re.IGNORECASE)
_NEIGHBOURS = 4  # opinions on each side that may share a short clause


@dataclass(frozen=True, eq=False)
class Opinions:
    """Every array has one item for each opinion.

    Attributes:
        review: Equal in the opinions of one review.
        digest: Orders the opinions by their content, so that nothing depends on the order of the rows.
        side: -1, 0 or 1.
        certainty: The probability that it is an opinion at all, and on that side.
        subject: The probability that it has a subject, and is not mere venting.
        term: What it judges, as written, with any "this" before it; blank where that is only implied.
        phrase: The term with the words that judge it.
        vectors: What it is about, as `space.pack` stores it.
    """

    review: Indices
    digest: Indices
    side: Indices
    certainty: NDArray[np.float32]
    subject: NDArray[np.float32]
    term: NDArray[np.object_]
    phrase: NDArray[np.object_]
    vectors: NDArray[np.int8]

    def __len__(self) -> int:
        return len(self.review)

    @classmethod
    def of(cls, found: Sequence[tuple[int, str, Finding]]) -> Self:
        """From each finding with its review's number and text."""
        said = [(text, finding.opinion) for _, text, finding in found]
        about = np.array([finding.about for *_, finding in found], np.float32)
        return cls(
            review=np.array([review for review, *_ in found], np.int32),
            digest=np.array([_digest(*each) for each in said], np.uint32),
            side=np.array([SIDES[opinion.prediction.label or "neutral"] for _, opinion in said], np.int8),
            certainty=np.array(
                [it.certainty * (it.opinion.prediction.confidence or 0) for *_, it in found], np.float32
            ),
            subject=np.array([finding.subject for *_, finding in found], np.float32),
            term=np.fromiter((_term(*each) for each in said), object),
            phrase=np.fromiter(_phrases(found), object),
            vectors=pack(about.reshape(-1, TOPIC_WIDTH + WORDING_WIDTH)),
        )

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        columns = ([getattr(part, field.name) for field in fields(cls)] for part in parts)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    @cached_property
    def quotable(self) -> Mask:
        """The phrases that can stand for others: short, and with no contact detail blanked out."""
        return np.fromiter((_size(each) <= _MAX_QUOTABLE and "••" not in each for each in self.phrase), bool)

    def clarity(self, indices: Indices) -> NDArray[np.float32]:
        """How well each phrase would read alone, from 0 to 1: it is surely an opinion, whole, and names its subject."""
        whole = np.array([ELLIPSIS not in each and _size(each) >= _MIN_WHOLE for each in self.phrase[indices]], bool)
        merits = self.certainty[indices], self.subject[indices], whole, self.term[indices] != ""
        clarity: NDArray[np.float32] = np.mean(merits, axis=0, dtype=np.float32) * self.quotable[indices]
        return clarity

    def directions(self, indices: Indices) -> Vectors:
        return unit(self.vectors[indices])

    def in_order(self, mask: Mask) -> Indices:
        """The indices that a mask selects. Any first few are a fair sample, and the same in any order of rows."""
        indices = np.flatnonzero(mask)
        return indices[np.argsort(self.digest[indices], kind="stable")]

    def reviews(self, indices: Indices) -> int:
        """How many reviews hold these opinions."""
        return len(np.unique(self.review[indices]))


def phrase(text: str, opinion: Opinion, others: Iterable[Opinion] = ()) -> str:
    """The writer's words, from the term to those that judge it.

    The model often marks only part of a clause, so a short one is finished, unless one of the `others` is in the way.
    """
    start, end = opinion.start, opinion.end
    if opinion.term_start is None or opinion.term_end is None:
        return _finished(text, start, end, others, from_start=True)
    first, second = sorted([(start, end), (opinion.term_start, opinion.term_end)])
    start, end = first[0], max(first[1], second[1])
    words, gap = text[start:end], text[first[1] : second[0]]
    if gap.strip() and (_size(words) > _MAX_QUOTABLE or _CLAUSE_END.search(gap)):
        words = text[slice(*first)] + (ELLIPSIS if is_chinese(words) else f" {ELLIPSIS} ") + text[slice(*second)]
        return " ".join(words.split())
    return _finished(text, start, end, others, from_start=is_chinese(words))


def _finished(text: str, start: int, end: int, others: Iterable[Opinion], from_start: bool) -> str:
    """With the rest of its clause. A Chinese span may also start in the middle of a word."""
    last = end + len(_CLAUSE_END.split(text[end : end + _MAX_CLAUSE])[0])
    first = start - len(_CLAUSE_END.split(text[max(0, start - _MAX_CLAUSE) : start])[-1]) * from_start
    taken = [(other.start, other.end) for other in others]
    if _size(text[start:last]) <= _MAX_CLAUSE and not any(end <= other < last for other, _ in taken):
        end = last
    if _size(text[first:end]) <= _MAX_CLAUSE and not any(first < other <= start for _, other in taken):
        start = first
    return " ".join(text[start:end].split())


def _phrases(found: Sequence[tuple[int, str, Finding]]) -> Iterator[str]:
    """Neighbours with one term and one side are pieces of one statement, and are not in each other's way."""

    def said(opinion: Opinion) -> tuple[int | None, str | None]:
        return opinion.term_start, opinion.prediction.label

    for (_, text), own in groupby(found, key=lambda each: each[:2]):
        opinions = [finding.opinion for *_, finding in own]
        for index, opinion in enumerate(opinions):
            near = opinions[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1]
            yield phrase(text, opinion, [other for other in near if said(other) != said(opinion)])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _term(text: str, opinion: Opinion) -> str:
    if (start := opinion.term_start) is None:
        return ""
    pointer = _POINTER_BEFORE.search(text, max(0, start - len("these ")), start)
    return " ".join(text[pointer.start() if pointer else start : opinion.term_end].split())


def _digest(text: str, opinion: Opinion) -> int:
    near = text[max(0, opinion.start - 200) : opinion.end + 200]
    return zlib.crc32(f"{opinion.start} {opinion.term_start} {len(text)} {near}".encode(errors="replace"))
