"""Cut normalised text into words, in any mix of Chinese and English."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from baobian.text.aligned import Offsets
from baobian.text.scripts import HAN, PICTURES

_PICTURE = rf"[{PICTURES}][\U0001f3fb-\U0001f3ff]?"
_LETTER = rf"(?:[^\W_{HAN}]|[\u0300-\u036f])"
_TOKEN = re.compile(
    rf"""
      (?P<chinese>[{HAN}]+)
    | \[[{HAN}A-Za-z0-9]{{1,8}}\]                       # a platform's emoticon: [泪], [笑哭R], [doge]
    | [\U0001f1e6-\U0001f1ff]{{2}}                      # a flag
    | {_PICTURE}(?:\u200d{_PICTURE})*
    | [:;]-?(?:[()]|[DP](?!\w))
    | \d+(?:[.,]\d+)+
    | {_LETTER}{{1,6}}?(?=n't\b) | n't\b                 # "is" + "n't", so that one negator serves every verb
    | (?<=\w)'(?:s|m|d|ll|re|ve)\b
    | {_LETTER}+
    | \.{{2,}}
    | \S
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Segmenter:
    """Finds words with jieba, or with `characters`, leaves each Chinese character on its own.

    A user's words are never split, whatever their script; the longest match wins.
    """

    def __init__(self, *, characters: bool = False, user_words: Iterable[str] = ()) -> None:
        self._characters = characters
        self._user_words = {word.lower() for word in user_words}
        self._user_lengths = sorted({len(word) for word in self._user_words}, reverse=True)

    def spans(self, text: str) -> list[Offsets]:
        spans: list[Offsets] = []
        done = 0
        for start, end in self._user_spans(text):
            spans += self._ordinary_spans(text, done, start)
            spans.append((start, end))
            done = end
        spans += self._ordinary_spans(text, done, len(text))
        return spans

    def _ordinary_spans(self, text: str, start: int, end: int) -> Iterator[Offsets]:
        for match in _TOKEN.finditer(text, start, end):
            if not match["chinese"]:
                yield match.span()
            elif self._characters:
                yield from ((index, index + 1) for index in range(*match.span()))
            else:
                offset = match.start()
                yield from ((offset + left, offset + right) for _, left, right in self._jieba.tokenize(match[0]))

    def _user_spans(self, text: str) -> Iterator[Offsets]:
        start = 0
        while self._user_words and start < len(text):
            for length in self._user_lengths:
                end = start + length
                listed = end <= len(text) and text[start:end].lower() in self._user_words
                if listed and not _inside_word(text, start) and not _inside_word(text, end):
                    yield start, end
                    start = end
                    break
            else:
                start += 1

    @cached_property
    def _jieba(self) -> Any:
        import rjieba  # loads its dictionary, a fifth of a second that English text never needs

        return rjieba


def _inside_word(text: str, index: int) -> bool:
    """Whether an index falls between two Latin letters or digits."""
    around = text[max(index - 1, 0) : index + 1]
    return len(around) == 2 and around.isascii() and around.isalnum()
