"""Turn a file or a stream into lines of text, in whichever encoding it was saved."""

import codecs
import gzip
import io
import re
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import chardet

from baobian.errors import BaobianError, Parameter
from baobian.formatting import quoted

BAD_BYTES = "\ufffd"
MAX_LINE_CHARACTERS = 10_000_000

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "big5", "cp1252")
_CODECS = {"big5hkscs": "cp950", "utf-8-sig": "utf-8"}  # cp950 is Big5 as Windows writes it
_SAMPLE_BYTES = 500  # few lines, because one bad byte among them rules the right encoding out
_MAX_SEARCHED_BYTES = 250_000_000
_INNER_ASCII = re.compile(rb"(?<=[\x01-\x7f]{8})(?:[\x01-\x7f]{2})+(?=[\x01-\x7f]{8})")  # in pairs, as UTF-16 is
_MIN_CONFIDENCE = 0.005  # Chinese read as cp1252 gets 0
_MIN_JUDGED_BYTES = 40  # a word or two gets no confidence in any encoding
_READ_BYTES = 1 << 18


def open_bytes(path: Path) -> BinaryIO:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return cast(BinaryIO, gzip.open(path)) if zipped else path.open("rb")


def open_text(path: Path, encoding: str) -> TextIO:
    """Line ends are left as they are, and bad bytes become `BAD_BYTES`."""
    return io.TextIOWrapper(open_bytes(path), _without_mark(encoding), errors="replace", newline="")


def read_lines(path: Path, encoding: str) -> Generator[str, None, None]:
    """Each line with its end. No more of a line is read than the limit allows."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise _line_too_long(f"Line {number:,} of {path}")
            yield line


def arriving_lines(stream: io.BufferedIOBase, encoding: str | None) -> Iterator[list[str]]:
    """The lines of standard input that are there to read: a file's in large batches, and a person's as they come."""
    decoder = None if encoding is None else _decoder(_named(encoding))
    unended = ""
    while chunk := stream.read1(_READ_BYTES):
        if decoder is None and (sample := _sample(chunk.splitlines(keepends=True))):
            decoder = _decoder(_detect(sample, "Standard input"))
        text = unended + (decoder or _decoder("ascii")).decode(chunk)
        lines = io.StringIO(text, newline="").readlines()
        if max(map(len, lines), default=0) > MAX_LINE_CHARACTERS:
            raise _line_too_long("A line of standard input")
        unended = lines.pop() if lines and not text.endswith("\n") else ""
        yield list(map(_bare, lines))
    if decoder is not None:
        unended += decoder.decode(b"", final=True)
    yield list(map(_bare, io.StringIO(unended, newline="")))


def choose_encoding(path: Path, named: str | None) -> str:
    """The encoding that the user named, else the one that the file is in."""
    if named is not None:
        return _named(named)
    with open_bytes(path) as file:
        return _detect(_sample(iter(partial(file.readline, _READ_BYTES), b"")), str(path))


def _sample(lines: Iterable[bytes]) -> bytes:
    """The first lines, less most of their ASCII: it says nothing of the encoding, and would outvote what does."""
    sample, searched = b"", 0
    for line in lines:
        if not line.isascii() or 3 * line.count(0) > len(line):
            sample += _INNER_ASCII.sub(b"", line)
        searched += len(line)
        if len(sample) >= _SAMPLE_BYTES or searched >= _MAX_SEARCHED_BYTES:
            break
    return sample


def _detect(sample: bytes, where: str) -> str:
    found = chardet.detect(sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False)
    if found["encoding"] is None or (found["confidence"] < _MIN_CONFIDENCE and len(sample) >= _MIN_JUDGED_BYTES):
        raise BaobianError(
            f"{where} is not text in UTF-8, UTF-16, GB18030, Big5 or cp1252, or has bad bytes in its first lines.\n"
            "Name its encoding, as in ",
            Parameter("encoding", "gb18030"),
            ", or save it again as UTF-8.",
        )
    return _CODECS.get(found["encoding"], found["encoding"])


def _named(encoding: str) -> str:
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise BaobianError(
            f"There is no encoding called {quoted(encoding)}.\nTry utf-8, gb18030, big5, utf-16 or cp1252."
        ) from None
    return codecs.lookup(encoding).name


def _without_mark(encoding: str) -> str:
    return "utf-8-sig" if encoding == "utf-8" else encoding


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder(_without_mark(encoding))(errors="replace")


def _bare(line: str) -> str:
    """Files that were joined keep their byte-order marks."""
    return line.rstrip("\r\n").removeprefix("\ufeff")


def _line_too_long(which: str) -> BaobianError:
    return BaobianError(
        f"{which} has over {MAX_LINE_CHARACTERS:,} characters, which is the limit.\nSave it with one review a line."
    )
