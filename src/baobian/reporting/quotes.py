"""Real words from the reviews, with the ones that decided the verdict marked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from baobian.analyzer import Analyzer
from baobian.reporting.entry import Entry, Mention

_CONTEXT = 45  # of UTF-8 bytes on either side: fifteen Chinese characters, or about eight English words
_SHORTEST, _LONGEST_EXPLAINED = 9, 100  # in bytes too. Explaining takes time by the square of the length.
_LONGEST_QUOTED = 240
_FAINTEST = 0.4  # of the heaviest word's weight
_CUT_WORD_AT_START, _CUT_WORD_AT_END = re.compile(r"^[A-Za-z']*\W*"), re.compile(r"[A-Za-z']*$")


@dataclass(frozen=True, slots=True)
class Quote:
    """An excerpt of a review. `passage` is the part of `text` on the topic, and `marks` are its deciding words."""

    file: str
    row: int
    group: str
    date: str | None
    text: str
    passage: tuple[int, int]
    marks: list[tuple[int, int]]


@dataclass(slots=True)
class Quoter:
    """Remembers what it has quoted, so that one review does not speak for every topic."""

    analyzer: Analyzer
    language: str
    _used: set[str] = field(default_factory=set)

    def choose(self, said: Sequence[tuple[Entry, Mention]], phrases: Sequence[str], most: int) -> list[Quote]:
        """Clear, short, in the reader's language, and between them showing the typical phrases."""
        unshown = set(phrases)
        quotes: list[Quote] = []
        while said and len(quotes) < most:
            entry, mention = max(said, key=lambda item: self._merit(unshown, *item))
            quotes.append(_quote(entry, mention, self.analyzer))
            self._used.add(entry.text)
            passage = _passage(entry, mention)
            unshown -= {phrase for phrase in unshown if phrase in passage.lower()}
            said = [other for other in said if _passage(*other) != passage]
        return quotes

    def _merit(self, phrases: Collection[str], entry: Entry, mention: Mention) -> tuple[float, ...]:
        passage = _passage(entry, mention)
        return (
            not entry.stars_disagree and entry.side is mention.side,
            entry.text not in self._used,
            _SHORTEST <= len(passage.encode()) <= _LONGEST_EXPLAINED,
            entry.language == self.language,
            any(phrase in passage.lower() for phrase in phrases),
            mention.confidence * entry.confidence,
        )


def _passage(entry: Entry, mention: Mention) -> str:
    return entry.text[mention.start : mention.end]


def _quote(entry: Entry, mention: Mention, analyzer: Analyzer) -> Quote:
    passage = _passage(entry, mention)[:_LONGEST_QUOTED]
    before = _shortened(entry.text[: mention.start].lstrip(), keep_end=True)
    after = _shortened(entry.text[mention.start + len(passage) :].rstrip(), keep_end=False)
    marks = [(len(before) + start, len(before) + end) for start, end in _deciding_words(passage, analyzer)]
    day = entry.dated.iso if entry.dated else None
    span = len(before), len(before) + len(passage)
    return Quote(entry.file, entry.row, entry.group.strip(), day, before + passage + after, span, marks)


def _shortened(context: str, *, keep_end: bool) -> str:
    encoded = context.encode()
    if len(encoded) <= 1.5 * _CONTEXT:
        return context
    if keep_end:
        return "…" + _CUT_WORD_AT_START.sub("", encoded[-_CONTEXT:].decode(errors="ignore"))
    return _CUT_WORD_AT_END.sub("", encoded[:_CONTEXT].decode(errors="ignore")).rstrip() + "…"


def _deciding_words(passage: str, analyzer: Analyzer) -> list[tuple[int, int]]:
    if len(passage.encode()) > _LONGEST_EXPLAINED:
        return []
    spans = analyzer.explain(passage).spans
    least = _FAINTEST * max((span.weight for span in spans), default=0)
    marks: list[tuple[int, int]] = []
    for span in (span for span in spans if span.weight > max(least, 0)):
        if marks and not passage[marks[-1][1] : span.start].strip():
            marks[-1] = marks[-1][0], span.end
        else:
            marks.append((span.start, span.end))
    return marks
