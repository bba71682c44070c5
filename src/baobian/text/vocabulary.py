"""Numbers for the words, or other features, seen in training."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

UNKNOWN = 0


class Vocabulary:
    """Entry `i` has id `i + 1`; everything else is `UNKNOWN`."""

    def __init__(self, entries: Sequence[str]) -> None:
        self.entries = tuple(entries)
        self._ids = {entry: number for number, entry in enumerate(entries, start=1)}

    @classmethod
    def commonest(cls, counts: Counter[str], *, min_count: int = 1, limit: int | None = None) -> Self:
        """The commonest entries first."""
        return cls([entry for entry, count in counts.most_common(limit) if count >= min_count])

    def __len__(self) -> int:
        return len(self.entries) + 1

    def ids(self, entries: Iterable[str]) -> list[int]:
        return [self._ids.get(entry, UNKNOWN) for entry in entries]
