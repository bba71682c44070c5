"""The tokeniser of models that learn their own vocabulary."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Self

import msgspec
import numpy as np

from baobian.text.aligned import Offsets
from baobian.text.normalise import fold
from baobian.text.segment import Segmenter
from baobian.text.settings import TextSettings
from baobian.text.tokeniser import TokenIds, Tokeniser
from baobian.text.vocabulary import Vocabulary

FILE = "vocabulary.json"


class _Stored(msgspec.Struct):
    stopwords: list[str]
    user_words: list[str]
    vocabularies: dict[str, tuple[str, ...]]


class WordTokeniser(Tokeniser):
    """Words or characters, less a stop list. It knows no word until its `vocabularies` are set."""

    def __init__(self, settings: TextSettings, stopwords: Iterable[str] = (), user_words: Iterable[str] = ()) -> None:
        super().__init__(settings)
        self.vocabularies: dict[str, Vocabulary] = {}
        self._stopwords = self._as_in_text(stopwords)
        self._user_words = self._as_in_text(user_words)
        self._segmenter = Segmenter(characters=settings.tokeniser == "characters", user_words=self._user_words)

    @classmethod
    def load(cls, read: Callable[[str], bytes], settings: TextSettings) -> Self:
        """`read` gives the contents of one of `files`, by name."""
        stored = msgspec.json.decode(read(FILE), type=_Stored)
        tokeniser = cls(settings, stored.stopwords, stored.user_words)
        tokeniser.vocabularies = {name: Vocabulary(entries) for name, entries in stored.vocabularies.items()}
        return tokeniser

    def files(self) -> dict[str, bytes]:
        entries = {name: vocabulary.entries for name, vocabulary in self.vocabularies.items()}
        return {FILE: msgspec.json.encode(_Stored(sorted(self._stopwords), sorted(self._user_words), entries))}

    @property
    def sizes(self) -> dict[str, int]:
        return {name: len(vocabulary) for name, vocabulary in self.vocabularies.items()}

    def spans(self, normalised: str) -> list[Offsets]:
        spans = self._segmenter.spans(normalised)
        if not self._stopwords:
            return spans
        # A text of stop words alone, such as 一般, is better read than left empty.
        return [(start, end) for start, end in spans if normalised[start:end].lower() not in self._stopwords] or spans

    def features(self, normalised: Sequence[str]) -> Iterator[dict[str, list[str]]]:
        """For each text, each feature's value at each token."""
        return map(self._features, normalised)

    def as_token(self, word: str) -> str | None:
        """How `word` is spelled as a token, or None if no text gives it as one."""
        token = fold(word, simplify=self.settings.simplify)
        is_cut = self.settings.tokeniser == "characters" and len(self._segmenter.spans(token)) != 1
        if is_cut or len(token.split()) != 1 or token.lower() in self._stopwords:
            return None
        return token.lower() if self.settings.lowercase else token

    def encode(self, normalised: Sequence[str]) -> list[TokenIds]:
        return [
            np.array([self.vocabularies[name].ids(values or [""]) for name, values in features.items()], np.int32).T
            for features in self.features(normalised)
        ]

    def _features(self, normalised: str) -> dict[str, list[str]]:
        words = [normalised[start:end] for start, end in self.spans(normalised)]
        if self.settings.lowercase:
            words = [word.lower() for word in words]
        if not self.settings.bigrams:
            return {"words": words}
        return {"words": words, "bigrams": [f"{word} {following}" for word, following in pairwise([*words, ""])]}

    def _as_in_text(self, words: Iterable[str]) -> set[str]:
        return {fold(word, simplify=self.settings.simplify).lower() for word in words} - {""}
