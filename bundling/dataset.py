"""Tokenised corpora in a few flat arrays."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1
N_LABELS = 3
NEGATIVE, NEUTRAL, POSITIVE = range(N_LABELS)
# Spans are in tokens of their text. `topic` and `term` are the indices of texts that hold just those words.
OPINION_COLUMNS = (
    "text",
    "start",
    "end",
    "term_start",
    "term_end",
    "side",
    "subject",
    "other",
    "harm",
    "topic",
    "term",
)


@dataclass(frozen=True)
class Dataset:
    """
    Attributes:
        names: Each source's name.
        ids: Every text's tokens, end to end.
        clause_ends: For each token id, whether it ends a clause.
        source, length, verdict: For each text. A verdict may be UNKNOWN.
        emotions: For each text, a bit for each of its emotions.
        complete: For each text, whether every opinion's words are marked, so that the other tokens are in none.
        epochs, passes: For each text, how often `accurate` and `fast` read it.
        opinions: A row for each, with OPINION_COLUMNS.
    """

    names: NDArray[np.str_]
    ids: NDArray[np.uint16]
    clause_ends: NDArray[np.bool_]
    source: NDArray[np.uint8]
    length: NDArray[np.int32]
    verdict: NDArray[np.int8]
    emotions: NDArray[np.uint8]
    complete: NDArray[np.bool_]
    epochs: NDArray[np.float32]
    passes: NDArray[np.float32]
    opinions: NDArray[np.int32]

    @property
    def start(self) -> NDArray[np.int64]:
        return self.length.cumsum(dtype=np.int64) - self.length

    def texts(self, indices: NDArray[np.integer]) -> list[NDArray[np.int32]]:
        """Their tokens, as a tokeniser gives them."""
        spans = zip(self.start[indices], self.length[indices], strict=True)
        return [self.ids[start : start + length, None].astype(np.int32) for start, length in spans]

    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{field.name: getattr(self, field.name) for field in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**stored)
