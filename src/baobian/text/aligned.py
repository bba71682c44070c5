"""A string that remembers, through any number of rewrites, where each of its characters came from."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

Offsets = tuple[int, int]


class _Edit(NamedTuple):
    start: int
    end: int
    new_length: int


class AlignedText:
    """Edits are only logged as they happen, so that scoring, which needs no offsets, pays nothing for them.

    A rewrite that keeps every character at its offset may assign to `text` directly.
    """

    def __init__(self, source: str) -> None:
        self.text = source
        self._source_length = len(source)
        self._rewrites: list[list[_Edit]] = []

    def replace(self, pattern: re.Pattern[str], replacement: str | Callable[[str], str]) -> None:
        """Replace each match with a string, or with a function of the matched text."""
        if not pattern.search(self.text):  # as in most texts
            return
        edits: list[_Edit] = []

        def rewrite(match: re.Match[str]) -> str:
            new = replacement if isinstance(replacement, str) else replacement(match[0])
            if len(new) != len(match[0]):
                edits.append(_Edit(*match.span(), len(new)))
            return new

        self.text = pattern.sub(rewrite, self.text)
        if edits:
            self._rewrites.append(edits)

    def truncate(self, length: int) -> None:
        self._rewrites.append([_Edit(length, len(self.text), 0)])
        self.text = self.text[:length]

    def to_source(self, spans: Iterable[Offsets]) -> list[Offsets]:
        """Translate non-empty spans of `text` into spans of the original string."""
        origins = [(index, index + 1) for index in range(self._source_length)]
        for edits in self._rewrites:
            rewritten: list[Offsets] = []
            done = 0
            for start, end, new_length in edits:
                rewritten += origins[done:start]
                rewritten += [(origins[start][0], origins[end - 1][1])] * new_length
                done = end
            origins = rewritten + origins[done:]
        return [(origins[start][0], origins[end - 1][1]) for start, end in spans]
