"""Pretrained word vectors, from a word2vec or GloVe text file, a spaCy pipeline or the bundled encoder."""

import codecs
import gzip
import unicodedata
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter
from baobian.text.pipelines import open_pipeline
from baobian.training.bundled_vectors import BundledVectors

Vectors = NDArray[np.float32]  # (words, width)
Row = tuple[int, bytes]  # a line's number, and its numbers still as text
T = TypeVar("T")

BUNDLED = "bundled"
_MAX_FLOAT = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Wanted:
    """The training words, and `n_extra` of a source's commonest others.

    `as_token` gives an entry's spelling as the tokeniser would, or None if the tokeniser never gives that entry.
    """

    words: Sequence[str]
    n_extra: int = 0
    as_token: Callable[[str], str | None] = str


def pretrained_vectors(source: str, wanted: Wanted, *, bundled_width: int = 128) -> dict[str, Vectors]:
    """The vector of each wanted word that has one."""
    path = Path(source).expanduser()
    if path.is_file():
        known = _from_file(path, wanted)
    elif source == BUNDLED:
        known = _from_bundled(wanted, bundled_width)
    elif path.is_dir() or source.isidentifier():
        known = _from_pipeline(source, wanted)
    else:
        raise BaobianError(
            f"There is no file {source}.\nGive ",
            Parameter("vectors"),
            f' a word2vec or GloVe text file, a spaCy pipeline, or "{BUNDLED}".',
        )
    if known.keys().isdisjoint(wanted.words):
        raise BaobianError(
            f"{source} has a vector for none of the training words.\n"
            "Use vectors of the texts' language; a file of them must be UTF-8."
        )
    return known


def _match(wanted: Wanted, entries: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Each word's own entry, else the first that differs only in case or width. Entries come commonest first."""
    words, folded_words = dict.fromkeys(wanted.words), set(map(_fold, wanted.words))
    max_words = len(words) + wanted.n_extra
    exact: dict[str, T] = {}
    similar: dict[str, T] = {}
    for spelling, entry in entries:
        folded = _fold(spelling)
        if len(words) < max_words and (token := wanted.as_token(spelling)) and _fold(token) == folded:
            words[token] = None
            folded_words.add(folded)
        if spelling in words:
            exact.setdefault(spelling, entry)
        if folded in folded_words:
            similar.setdefault(folded, entry)
    return {word: similar[_fold(word)] for word in words if _fold(word) in similar} | exact


def _fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def _from_bundled(wanted: Wanted, width: int) -> dict[str, Vectors]:
    bundled = BundledVectors(width)
    listed = _match(wanted, ((word, None) for word in bundled.words))
    return bundled.of(list(dict.fromkeys([*wanted.words, *listed])))


def _from_pipeline(source: str, wanted: Wanted) -> dict[str, Vectors]:
    vocab = open_pipeline(source).vocab
    rows = vocab.vectors.key2row
    if not rows:
        raise BaobianError(
            f"The spaCy pipeline {source} has no table of word vectors.\n"
            "Use one whose name ends in _md or _lg, or a word2vec or GloVe text file."
        )
    entries = ((vocab.strings[key], rows[key]) for key in sorted(rows, key=rows.get) if key in vocab.strings)
    # Copies, so that the pipeline's whole table can be freed.
    return {word: np.array(vocab.vectors.data[row], np.float32) for word, row in _match(wanted, entries).items()}


def _from_file(path: Path, wanted: Wanted) -> dict[str, Vectors]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            rows = _match(wanted, _entries(path, file))
    except (OSError, EOFError, zlib.error) as error:
        raise _unreadable(path, str(error)) from error
    return {word: _numbers(path, *row) for word, row in rows.items()}


def _entries(path: Path, lines: Iterable[bytes]) -> Iterator[tuple[str, Row]]:
    """Check every line's shape, but leave its numbers unread: few of a file's words are wanted."""
    width, promised, count = 0, 0, 0
    for number, line in enumerate(lines, start=1):
        fields = line.removeprefix(codecs.BOM_UTF8).split()
        if not fields:
            continue
        if not width and len(fields) == 2 and all(map(bytes.isdigit, fields)):  # word2vec's header
            promised, width = map(int, fields)
            continue
        if not count and (len(fields) < 2 or not _is_number(fields[-1])):
            raise _unreadable(path, f"line {number} is not a word and its numbers, as text")
        width = width or len(fields) - 1
        # Published files hold words with spaces in them (". . ."), and the space itself as a word.
        word, values = fields[:-width], fields[-width:]
        too_short = len(values) < width or not (word or line[:1].isspace())
        if too_short or (len(word) > 1 and _is_number(word[-1])):
            raise _unreadable(path, f"line {number:,} has {len(fields) - 1} numbers, where {width} were expected")
        count += 1
        # The original word2vec cuts long words in the middle of a character.
        yield b" ".join(word).decode(errors="replace"), (number, b" ".join(values))
    if count < promised:
        raise _unreadable(path, f"it is cut short, with {count:,} of the {promised:,} words that its first line counts")
    if not count:
        raise _unreadable(path, "it is empty")


def _numbers(path: Path, number: int, values: bytes) -> Vectors:
    with suppress(ValueError):
        numbers = np.array(list(map(float, values.split())))
        if (np.abs(numbers) <= _MAX_FLOAT).all():
            return numbers.astype(np.float32)
    raise _unreadable(path, f"line {number:,} has a value that is not a number")


def _is_number(field: bytes) -> bool:
    try:
        return abs(float(field)) <= _MAX_FLOAT
    except ValueError:
        return False


def _unreadable(path: Path, cause: str) -> BaobianError:
    return BaobianError(
        f"The word vectors in {path} can't be read: {cause}.\n"
        "Download or save the file again, whole, in word2vec's or GloVe's text format."
    )
