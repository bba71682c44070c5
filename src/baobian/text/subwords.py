"""A pretrained encoder's own tokeniser, behind our normalisation."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import Self

import numpy as np
from tokenizers import Encoding, Tokenizer, normalizers

from baobian.text.aligned import Offsets
from baobian.text.settings import TextSettings
from baobian.text.tokeniser import TokenIds, Tokeniser

FILE = "tokenizer.json"

_WORD_START = "▁"
_ASCII_SAMPLE = f" a  {''.join(map(chr, range(0x21, 0x7F)))} "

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
        self._by_word = len(self._marks) == len(added) and _only_splits_at_spaces(self._pieces)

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
        """The library tracks offsets even when none are wanted, so English words go straight to its model, once each.

        Other text has few repeated words, and gains more from the library's letting other threads run.
        """
        texts, tokenize = list(map(self._prepared, normalised)), self._pieces.model.tokenize
        whole = [text for text in texts if not (self._by_word and text.isascii())]
        encodings = dict(zip(whole, self._pieces.encode_batch_fast(whole, add_special_tokens=False), strict=True))

        @cache
        def of_word(word: str) -> list[int]:
            return [piece.id for piece in tokenize(_WORD_START + word)]

        return [
            _column(encodings[text].ids if text in encodings else [*chain.from_iterable(map(of_word, text.split()))])
            for text in texts
        ]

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


def _only_splits_at_spaces(pieces: Tokenizer) -> bool:
    """Whether that, and marking each word's start, is all that it does to ASCII text, as SentencePiece does."""
    if not pieces.pre_tokenizer or not isinstance(pieces.normalizer, normalizers.Precompiled | None):
        return False
    text = pieces.normalizer.normalize_str(_ASCII_SAMPLE) if pieces.normalizer else _ASCII_SAMPLE
    words = [word for word, _ in pieces.pre_tokenizer.pre_tokenize_str(text)]
    return words == [_WORD_START + word for word in _ASCII_SAMPLE.split()]


def _column(ids: list[int]) -> TokenIds:
    return np.array(ids or [0], np.int32)[:, None]


def _spans(text: str, encoding: Encoding) -> list[Offsets]:
    last = len(text) - 1
    return [(min(start, last), max(end, min(start, last) + 1)) for start, end in encoding.offsets]
