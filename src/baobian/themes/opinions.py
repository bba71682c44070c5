"""Opinions as a table, with an array for each column."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.opinions.opinion import Finding, Opinion
from baobian.text.scripts import is_chinese
from baobian.themes.space import Vectors, pack, unit

Indices: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

SIDES = {"negative": -1, "neutral": 0, "positive": 1}

_MAX_GAP = 16  # UTF-8 bytes between a term and its judging words, for the two to read as one phrase
_MAX_QUOTABLE = 70  # UTF-8 bytes
_CLAUSE_END = re.compile(r"[，。！？；,.!?;\n]")


@dataclass(frozen=True, eq=False)
class Opinions:
    """Every array has one item for each opinion.

    Attributes:
        review: Equal in the opinions of one review.
        digest: Orders the opinions by their content, so that nothing depends on the order of the rows.
        side: -1, 0 or 1.
        subject: The probability that it has a subject, and is not mere venting.
        term: What it judges, as written; blank where that is only implied.
        phrase: The term with the words that judge it.
        vectors: What it is about, as `space.pack` stores it.
    """

    review: Indices
    digest: Indices
    side: Indices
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
            subject=np.array([finding.subject for *_, finding in found], np.float32),
            term=np.fromiter((_term(*each) for each in said), object),
            phrase=np.fromiter((phrase(*each) for each in said), object),
            vectors=pack(about.reshape(-1, TOPIC_WIDTH + WORDING_WIDTH)),
        )

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        columns = ([getattr(part, field.name) for field in fields(cls)] for part in parts)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    @cached_property
    def quotable(self) -> Mask:
        """The phrases that can stand for others: short, and with no contact detail blanked out."""
        return np.fromiter((len(each.encode()) <= _MAX_QUOTABLE and "••" not in each for each in self.phrase), bool)

    def directions(self, indices: Indices) -> Vectors:
        return unit(self.vectors[indices])

    def in_order(self, mask: Mask) -> Indices:
        """The indices that a mask selects. Any first few are a fair sample, and the same in any order of rows."""
        indices = np.flatnonzero(mask)
        return indices[np.argsort(self.digest[indices], kind="stable")]

    def reviews(self, indices: Indices) -> int:
        """How many reviews hold these opinions."""
        return len(np.unique(self.review[indices]))


def phrase(text: str, opinion: Opinion) -> str:
    """The opinion in its writer's words. What lies between a distant term and its judging words is left out."""
    spans = [(opinion.start, opinion.end)]
    if opinion.term_start is not None and opinion.term_end is not None:
        spans = sorted([*spans, (opinion.term_start, opinion.term_end)])
    gap = text[spans[0][1] : spans[-1][0]]
    if len(gap.encode(errors="replace")) > _MAX_GAP or _CLAUSE_END.search(gap):
        words = ("…" if is_chinese(gap) else " … ").join(text[start:end] for start, end in spans)
    else:
        words = text[spans[0][0] : max(end for _, end in spans)]
    return " ".join(words.split())


def _term(text: str, opinion: Opinion) -> str:
    return "" if opinion.term_start is None else " ".join(text[opinion.term_start : opinion.term_end].split())


def _digest(text: str, opinion: Opinion) -> int:
    near = text[max(0, opinion.start - 200) : opinion.end + 200]
    return zlib.crc32(f"{opinion.start} {opinion.term_start} {len(text)} {near}".encode(errors="replace"))
