"""Tokens, part-of-speech tags, dependency relations and sentences, from a spaCy pipeline."""

import hashlib
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct

from baobian.errors import BaobianError, Parameter
from baobian.text.aligned import Offsets
from baobian.text.intake import in_chunks
from baobian.text.pipelines import Pipeline, check_substitute, locate, open_pipeline
from baobian.text.scripts import HAN, main_language

if TYPE_CHECKING:
    from spacy.tokens import Doc

_UNUSED = ("attribute_ruler", "lemmatizer", "ner", "senter", "spancat", "textcat", "textcat_multilabel")
_BATCH_CHARACTERS = 8_000  # the parser's memory grows with the tokens of a batch
# spaCy peels marks off a word one by one, in quadratic time, so a wall of emoji is given spaces.
_LONG_RUN = re.compile(rf"[^\s{HAN}]{{200}}(?=\S)")

_LANGUAGES = {"en": "English", "zh": "Chinese"}


class Parse(Struct, frozen=True, array_like=True):
    """One entry a token in each list. `sentences` holds the number of the token's sentence."""

    spans: list[Offsets]
    tags: list[str]
    relations: list[str]
    sentences: list[int]


class Parser:
    """A pipeline, by name or folder, with only the components that tag and parse. Threads may share it."""

    def __init__(self, source: str) -> None:
        self._nlp = open_pipeline(source, exclude=_UNUSED)
        self._lock = threading.Lock()
        self.pipeline = Pipeline.of(self._nlp)
        assigned = {field for name in self._nlp.pipe_names for field in self._nlp.get_pipe_meta(name).assigns}
        if "token.dep" not in assigned or not assigned & {"token.tag", "token.pos"}:
            raise BaobianError(
                f"The spaCy pipeline {self.pipeline.name} lacks a tagger or a dependency parser.\nGive ",
                Parameter("parser"),
                " one that has both, such as en_core_web_sm or zh_core_web_sm.",
            )

    @classmethod
    def for_training(cls, texts: Sequence[str], source: str | None) -> Self:
        """The pipeline that the user chose, else spaCy's small one for the language of the texts."""
        language = main_language(texts)
        usual = f"{language}_core_web_sm"
        parser = cls(source or usual)
        if parser.pipeline.language != language:
            raise BaobianError(
                f"The training texts look {_LANGUAGES[language]}, and {parser.pipeline.name} parses another language.\n"
                "Use ",
                Parameter("parser", usual),
                f"; `python -m spacy download {usual}` installs it.",
            )
        return parser

    @classmethod
    def for_model(cls, wanted: Pipeline, source: str | None) -> Self:
        """The pipeline that the user chose, else the one that the model was trained with."""
        parser = cls(source or locate(wanted))
        check_substitute(parser.pipeline, wanted)
        return parser

    def parse(self, texts: Iterable[str]) -> Iterator[Parse]:
        for batch in in_chunks(texts, _BATCH_CHARACTERS):
            spaced = [_LONG_RUN.sub(r"\g<0> ", text) for text in batch]
            # Outside a memory zone spaCy keeps every word that it ever met, and a service would grow without end.
            with self._lock, self._nlp.memory_zone():
                parses = list(map(_read, batch, self._nlp.pipe(spaced, batch_size=len(batch))))
            yield from parses

    def fingerprint(self) -> str:
        """Changes whenever the parses could. A name and version would not: home-made pipelines all share theirs."""
        import spacy

        digest = hashlib.sha256(spacy.about.__version__.encode())
        for path in sorted(filter(Path.is_file, Path(self.pipeline.folder).rglob("*"))):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:16]


def _read(text: str, doc: "Doc") -> Parse:
    parse, end = Parse([], [], [], []), 0
    for number, sentence in enumerate(doc.sents):
        for token in sentence:
            start = text.index(token.text, end)  # not token.idx, which counts the added spaces
            end = start + len(token)
            parse.spans.append((start, end))
            parse.tags.append(token.tag_ or token.pos_)
            parse.relations.append(token.dep_)
            parse.sentences.append(number)
    return parse
