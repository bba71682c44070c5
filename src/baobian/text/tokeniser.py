"""What every tokeniser offers to training and to inference."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baobian.text.aligned import Offsets
from baobian.text.normalise import normalise
from baobian.text.segment import Segmenter
from baobian.text.settings import TextSettings

TokenIds = NDArray[np.int32]  # (length, features); feature 0 is the word, and length is at least 1


class Token(NamedTuple):
    """A token as the model reads it, and where it stands in the caller's string."""

    text: str
    start: int
    end: int


class Tokeniser(ABC):
    def __init__(self, settings: TextSettings) -> None:
        self.settings = settings
        self._user_words: set[str] = set()

    @property
    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """Each feature's number of ids, in the order of the columns of `TokenIds`."""

    @abstractmethod
    def encode(self, normalised: Sequence[str]) -> list[TokenIds]:
        """The ids of texts that have been through `normalise`."""

    @abstractmethod
    def spans(self, normalised: str) -> list[Offsets]:
        """Where each token of `encode` stands in the normalised text."""

    @abstractmethod
    def files(self) -> dict[str, bytes]:
        """What a model folder must hold to make this tokeniser again."""

    def encode_with_spans(self, normalised: Sequence[str]) -> tuple[list[TokenIds], list[list[Offsets]]]:
        return self.encode(normalised), list(map(self.spans, normalised))

    def normalise(self, text: str) -> str:
        return normalise(text, self.settings).text

    def words(self, normalised: str) -> list[Offsets]:
        """Where a reader would see words, whatever the model's own tokens are."""
        return Segmenter(user_words=self._user_words).spans(normalised)

    def tokens(self, text: str) -> list[Token]:
        aligned = normalise(text, self.settings)
        spans = self.spans(aligned.text)
        return [
            Token(aligned.text[start:end], *source)
            for (start, end), source in zip(spans, aligned.to_source(spans), strict=True)
        ]
