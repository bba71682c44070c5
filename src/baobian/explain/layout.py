"""The words that an explanation weighs, and the clauses and passages that it weighs them in."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from baobian.text.aligned import AlignedText, Offsets
from baobian.text.scripts import HAN

_CLITIC = re.compile(r"n't|'(?:s|m|d|ll|re|ve)", re.IGNORECASE)
_FACE = re.compile(r"[:;]-?[()]")
_PAUSE = re.compile(rf"[,.;!?。]|[{HAN}] [{HAN}]")  # in Chinese, a space is a comma
_LONGEST_CLAUSE = 14


class Word(NamedTuple):
    """Where a word stands in the normalised text, and in the caller's string."""

    start: int
    end: int
    source: Offsets


class Stretch(NamedTuple):
    """Neighbouring words, and the part of the normalised text that holds them and their punctuation."""

    start: int
    end: int
    words: tuple[Word, ...]


def find_words(aligned: AlignedText, tokens: Sequence[Offsets]) -> list[Word]:
    """The tokens that a reader would call words: "isn't" is one, and so are ½ and :), but a comma is none."""
    text = aligned.text
    words: list[Word] = []
    for (start, end), source in zip(tokens, aligned.to_source(tokens), strict=True):
        is_clitic = bool(words) and words[-1].end == start and _CLITIC.fullmatch(text, start, end)
        if is_clitic or (words and source[0] < words[-1].source[1]):
            words[-1] = Word(words[-1].start, end, (words[-1].source[0], source[1]))
        else:
            words.append(Word(start, end, source))
    return [word for word in words if not _is_punctuation(text[word.start : word.end])] or words


def find_clauses(text: str, words: Sequence[Word]) -> list[Stretch]:
    """Cut the whole text at its pauses, and wherever it runs on too long without one."""
    cuts = [0]
    for index, (before, after) in enumerate(pairwise(words), start=1):
        # A word alone has no context to be missed from, so it joins a neighbour.
        if cuts[-1] + 2 <= index <= len(words) - 2 and _PAUSE.search(text, before.end - 1, after.start + 1):
            cuts.append(index)
    firsts = [first for start, end in pairwise([*cuts, len(words)]) for first in _even_cuts(start, end)]
    starts = [0, *(words[first].start for first in firsts[1:])]
    return [
        Stretch(start, end, tuple(words[first:last]))
        for (start, end), (first, last) in zip(
            pairwise([*starts, len(text)]), pairwise([*firsts, len(words)]), strict=True
        )
    ]


def join_clauses(clauses: Sequence[Stretch], most_words: int) -> list[Stretch]:
    """Passages of as many whole clauses as fit."""
    passages = [clauses[0]]
    for clause in clauses[1:]:
        if len(passages[-1].words) + len(clause.words) <= most_words:
            passages[-1] = Stretch(passages[-1].start, clause.end, passages[-1].words + clause.words)
        else:
            passages.append(clause)
    return passages


def _even_cuts(start: int, end: int) -> Iterator[int]:
    parts = -(-(end - start) // _LONGEST_CLAUSE)
    return (start + (end - start) * part // parts for part in range(parts))


def _is_punctuation(token: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in token) and not _FACE.fullmatch(token)
