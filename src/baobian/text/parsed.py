"""The tokeniser of models that read syntax."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, pairwise

import numpy as np
from msgspec.structs import astuple

from baobian.text.aligned import Offsets
from baobian.text.parse_cache import CachedParser
from baobian.text.parser import Parse, Parser
from baobian.text.settings import TextSettings
from baobian.text.tokeniser import TokenIds
from baobian.text.words import WordTokeniser


class ParsedTokeniser(WordTokeniser):
    """A spaCy pipeline's own tokens, each with its word, tag and dependency relation.

    A last column of ids, `sentence_starts`, is 1 on the first token of each sentence and 0 elsewhere.
    Stop words are dropped after parsing, so the parser reads whole sentences.
    Only training sets `keep_parses`: scoring leaves no trace of a text on disk.
    """

    def __init__(
        self, settings: TextSettings, parser: Parser, stopwords: Iterable[str] = (), *, keep_parses: bool = False
    ) -> None:
        super().__init__(settings, stopwords)
        self.pipeline = parser.pipeline
        self._parser = CachedParser(parser) if keep_parses else parser

    @classmethod
    def like(cls, words: WordTokeniser, parser: Parser) -> "ParsedTokeniser":
        """With the settings, stop list and vocabularies that `words` read from a model folder."""
        tokeniser = cls(words.settings, parser, words._stopwords)
        tokeniser.vocabularies = words.vocabularies
        return tokeniser

    @property
    def sizes(self) -> dict[str, int]:
        return {**super().sizes, "sentence_starts": 2}

    def spans(self, normalised: str) -> list[Offsets]:
        return next(self._parse([normalised])).spans

    def features(self, normalised: Sequence[str]) -> Iterator[dict[str, list[str]]]:
        return map(self._syntax, normalised, self._parse(normalised))

    def encode(self, normalised: Sequence[str]) -> list[TokenIds]:
        return list(map(self._ids, normalised, self._parse(normalised)))

    def _ids(self, text: str, parse: Parse) -> TokenIds:
        features = self._syntax(text, parse)
        columns = [vocabulary.ids(features[name] or [""]) for name, vocabulary in self.vocabularies.items()]
        starts = [1, *(int(previous != number) for previous, number in pairwise(parse.sentences))]
        return np.array([*columns, starts], np.int32).T

    def _syntax(self, text: str, parse: Parse) -> dict[str, list[str]]:
        words = [text[start:end] for start, end in parse.spans]
        if self.settings.lowercase:
            words = [word.lower() for word in words]
        return {"words": words, "tags": parse.tags, "relations": parse.relations}

    def _parse(self, texts: Sequence[str]) -> Iterator[Parse]:
        return map(self._without_stopwords, texts, self._parser.parse(texts))

    def _without_stopwords(self, text: str, parse: Parse) -> Parse:
        kept = [text[start:end].lower() not in self._stopwords for start, end in parse.spans]
        if all(kept) or not any(kept):
            return parse
        return Parse(*(list(compress(column, kept)) for column in astuple(parse)))
