"""A pretrained encoder's own tokeniser, behind our normalisation."""

import os
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from baobian.text.aligned import Offsets
from baobian.text.settings import TextSettings
from baobian.text.tokeniser import TokenIds, Tokeniser

FILE = "tokenizer.json"

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # or it would take every core, whatever `threads` says


class SubwordTokeniser(Tokeniser):
    """Gives a text's pieces alone: the network adds the start and end marks to each window itself."""

    def __init__(self, settings: TextSettings, definition: str) -> None:
        super().__init__(settings)
        self._pieces = Tokenizer.from_str(definition)
        self._pieces.no_padding()
        self._pieces.no_truncation()
        added = self._pieces.get_added_tokens_decoder().values()
        self._marks = [token.content for token in added if token.special]

    @classmethod
    def load(cls, read: Callable[[str], bytes], settings: TextSettings) -> Self:
        """`read` gives the contents of one of `files`, by name."""
        return cls(settings, read(FILE).decode())

    def files(self) -> dict[str, bytes]:
        return {FILE: self._pieces.to_str().encode()}

    @property
    def sizes(self) -> dict[str, int]:
        return {"words": self._pieces.get_vocab_size()}

    @property
    def pieces(self) -> list[str]:
        """In the order of their ids."""
        ids = self._pieces.get_vocab()
        return sorted(ids, key=ids.__getitem__)

    def encode(self, normalised: Sequence[str]) -> list[TokenIds]:
        encodings = self._pieces.encode_batch_fast(list(map(self._prepared, normalised)), add_special_tokens=False)
        return [_column(encoding.ids) for encoding in encodings]

    def spans(self, normalised: str) -> list[Offsets]:
        return self.encode_with_spans([normalised])[1][0]

    def encode_with_spans(self, normalised: Sequence[str]) -> tuple[list[TokenIds], list[list[Offsets]]]:
        encodings = self._pieces.encode_batch(list(map(self._prepared, normalised)), add_special_tokens=False)
        return [_column(encoding.ids) for encoding in encodings], list(map(_spans, normalised, encodings))

    def _prepared(self, text: str) -> str:
        """The text that is cut into pieces. Every character keeps its offset."""
        if self.settings.lowercase:
            text = text.replace("İ", "I").lower()  # İ is the one letter whose lower case is longer
        # A user's "</s>" stays text. `encode_special_tokens` is not enough: a unigram model has it as a piece too.
        for mark in self._marks:
            text = text.replace(mark, " " + mark[1:])
        return text


def _column(ids: list[int]) -> TokenIds:
    return np.array(ids or [0], np.int32)[:, None]


def _spans(text: str, encoding: Encoding) -> list[Offsets]:
    last = len(text) - 1
    return [(min(start, last), max(end, min(start, last) + 1)) for start, end in encoding.offsets]
