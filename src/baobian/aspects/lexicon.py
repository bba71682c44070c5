"""Find the terms of an aspect set in a text, as whole words in either language."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum
from itertools import product
from math import prod
from typing import NamedTuple

from baobian.text.normalise import fold, normalise
from baobian.text.scripts import HAN
from baobian.text.segment import Segmenter
from baobian.text.settings import TextSettings

_LETTER = rf"[^\W_{HAN}]"
_FIRST_UNIT = re.compile(rf"{_LETTER}+|.")
_CHINESE = re.compile(rf"[{HAN}]")
_CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_GAP = re.compile(r" ?\.{3,} ?")
_CHINESE_GAP = r"(?:(?!但|不过|就是)[\w.]){0,8}?"
_ENGLISH_GAP = r" (?:(?!but |and )[\w'$]{1,20} ){0,3}?"
_PADDING = "太很挺好真超略偏较稍不更最点也还又了的啊"  # jieba makes one word of 太贵, and 贵 still counts there
_CONTEXT = 6  # characters on either side of a term, enough for jieba to find its word
_MAX_SPELLINGS = 1000
_MAX_GAPS = 2
_SEGMENTER = Segmenter()
_SETTINGS = TextSettings()


class Role(Enum):
    """What a term says of its aspect. The values are the keys of a set's file."""

    SUBJECT = "words"  # names it: 物流
    IMPLIED = "implied"  # judges it without naming it: 太贵
    BROAD = "broad"  # names it unless the clause names another: 态度, but not in 快递员态度
    SIGN = "signs"  # names the whole thing under review, and so the set: 酒店
    IGNORED = "ignore"  # only looks like a term: 服务器


class Term(NamedTuple):
    text: str
    role: Role
    aspect: str = ""


class Mention(NamedTuple):
    """Where a term stands in the normalised text."""

    start: int
    end: int
    role: Role
    aspect: str


class Lexicon:
    """The longest term wins. Of two alike, the first does."""

    def __init__(self, terms: Iterable[Term]) -> None:
        by_start: dict[str, dict[str, Term]] = defaultdict(dict)
        for term in terms:
            for spelling in _spellings(term.text):
                if first := _FIRST_UNIT.match(spelling):
                    by_start[first[0]].setdefault(spelling, term)
        self._by_start = dict(by_start)
        characters = re.escape("".join(start for start in by_start if len(start) == 1))
        self._starts = re.compile(rf"{_LETTER}+|[\0{characters}]")
        self._compiled: dict[str, tuple[re.Pattern[str], list[Term]]] = {}

    def find(self, text: str) -> list[Mention]:
        """The mentions in a normalised, lower-cased text: in order, and never overlapping."""
        mentions: list[Mention] = []
        done = 0
        for start in self._starts.finditer(text):
            if start[0] not in self._by_start or start.start() < done:
                continue
            pattern, terms = self._candidates(start[0])
            if not (match := pattern.match(text, start.start())):
                continue
            term = terms[(match.lastindex or 1) - 1]
            if _CHINESE.match(start[0]) and term.role is not Role.IGNORED and not _is_whole(text, *match.span()):
                continue
            done = match.end()
            if term.role is not Role.IGNORED:
                mentions.append(Mention(*match.span(), term.role, term.aspect))
        return mentions

    def _candidates(self, start: str) -> tuple[re.Pattern[str], list[Term]]:
        if start not in self._compiled:  # a text needs few of them, and compiling all takes a second
            terms = self._by_start[start]
            spellings = sorted(terms, key=lambda spelling: -len(_GAP.sub("", spelling)))
            pattern = re.compile("|".join(f"({_pattern(spelling)})" for spelling in spellings))
            self._compiled[start] = pattern, [terms[spelling] for spelling in spellings]
        return self._compiled[start]


def prepare(text: str) -> str:
    """The text as terms are sought in it."""
    return lowered(normalise(text, _SETTINGS).text)


def lowered(text: str) -> str:
    """Lower case, with every character in its place."""
    return text.replace("İ", "I").lower()


def fault_in(term: str) -> str | None:
    """Why a term can't be used, if it can't."""
    text = fold(term)
    if prod(choice.count("|") + 1 for choice in _CHOICE.findall(text)) > _MAX_SPELLINGS:
        return f"has more than {_MAX_SPELLINGS:,} spellings"
    if "|" in _CHOICE.sub("", text):
        return "has a | outside (a|b)"
    if len(parts := _GAP.split(text)) > _MAX_GAPS + 1:
        return f"has more than {_MAX_GAPS} gaps"
    return "begins or ends with a gap" if len(parts) > 1 and not all(parts) else None


def _spellings(term: str) -> Iterator[str]:
    """Every choice of `(a|b)`, and the English plural of each."""
    parts = _CHOICE.split(lowered(fold(term)))
    for chosen in product(*(part.split("|") if index % 2 else [part] for index, part in enumerate(parts))):
        yield (spelling := " ".join("".join(chosen).split()))
        if re.search(r"[a-z]{2}$", spelling):
            yield re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", spelling)) + "s"


def _pattern(spelling: str) -> str:
    gap = _CHINESE_GAP if _CHINESE.search(spelling) else _ENGLISH_GAP
    parts = ("[ -]?".join(map(re.escape, re.split("[ -]", part))) for part in _GAP.split(spelling))
    return gap.join(parts) + (f"(?!{_LETTER})" if re.match(_LETTER, spelling[-1]) else "")


def _is_whole(text: str, start: int, end: int) -> bool:
    """Whether a Chinese term stands as a word. 服务 does in 服务态度, but 贵 does not in 贵州, nor 品质 in 产品质量."""
    if end - start > 1 and not (start and _CHINESE.match(text, start - 1)):
        return True
    offset = max(0, start - _CONTEXT)
    words = _SEGMENTER.spans(text[offset : end + _CONTEXT])
    left, right = next((offset + left, offset + right) for left, right in words if offset + right > start)
    begins_or_ends_word = end - start > 1 and (end == right or (start == left and end < right))
    return begins_or_ends_word or not (text[left:start] + text[end:right]).strip(_PADDING)
