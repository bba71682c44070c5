"""Pretrained word vectors, from a word2vec or GloVe text file or from a spaCy pipeline."""

import codecs
import gzip
import unicodedata
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter
from baobian.text.pipelines import open_pipeline

Vectors = NDArray[np.float32]  # (words, width)
Row = tuple[int, bytes]  # a line's number, and its numbers still as text
T = TypeVar("T")

_MAX_FLOAT = float(np.finfo(np.float32).max)


def pretrained_vectors(source: str, words: Sequence[str]) -> tuple[Vectors, NDArray[np.bool_]]:
    """Each word's vector, and whether it was found. The rows of missing words are zero."""
    path = Path(source).expanduser()
    if path.is_file():
        known = _from_file(path, words)
    elif path.is_dir() or source.isidentifier():
        known = _from_pipeline(source, words)
    else:
        raise BaobianError(
            f"There is no file {source}.\nGive ", Parameter("vectors"), " a word2vec or GloVe text file, or a pipeline."
        )
    if not known:
        raise BaobianError(
            f"{source} has a vector for none of the training words.\n"
            "Use vectors of the texts' language; a file of them must be UTF-8."
        )
    missing = np.zeros_like(next(iter(known.values())))
    return np.array([known.get(word, missing) for word in words]), np.array([word in known for word in words])


def _match(words: Sequence[str], entries: Iterable[tuple[str, T]]) -> dict[str, T]:
    """Each word's own entry, else the first that differs only in case or width. Entries come commonest first."""
    wanted, wanted_folded = set(words), set(map(_fold, words))
    exact: dict[str, T] = {}
    similar: dict[str, T] = {}
    for spelling, entry in entries:
        if spelling in wanted:
            exact.setdefault(spelling, entry)
        if (folded := _fold(spelling)) in wanted_folded:
            similar.setdefault(folded, entry)
    return {word: similar[_fold(word)] for word in words if _fold(word) in similar} | exact


def _fold(word: str) -> str:
    return unicodedata.normalize("NFKC", word).lower()


def _from_pipeline(source: str, words: Sequence[str]) -> dict[str, Vectors]:
    vocab = open_pipeline(source).vocab
    rows = vocab.vectors.key2row
    if not rows:
        raise BaobianError(
            f"The spaCy pipeline {source} has no table of word vectors.\n"
            "Use one whose name ends in _md or _lg, or a word2vec or GloVe text file."
        )
    entries = ((vocab.strings[key], rows[key]) for key in sorted(rows, key=rows.get) if key in vocab.strings)
    return {word: np.asarray(vocab.vectors.data[row], np.float32) for word, row in _match(words, entries).items()}


def _from_file(path: Path, words: Sequence[str]) -> dict[str, Vectors]:
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            rows = _match(words, _entries(path, file))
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
    fields = values.split()
    if not all(map(_is_number, fields)):
        raise _unreadable(path, f"line {number:,} has a value that is not a number")
    return np.array([float(field) for field in fields], np.float32)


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
