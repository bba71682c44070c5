"""Open a text file, gzipped or not, in whichever encoding it was saved."""

import codecs
import gzip
import io
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from charset_normalizer import from_bytes

from baobian.errors import BaobianError
from baobian.formatting import quoted

BAD_BYTES = "\ufffd"

_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]
_LEGACY = ["gb18030", "cp950", "cp1252"]  # cp950 is Big5 as Windows writes it
_SAMPLE_BYTES = 20_000


def open_bytes(path: Path) -> BinaryIO:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return cast(BinaryIO, gzip.open(path)) if zipped else path.open("rb")


def open_text(path: Path, encoding: str) -> TextIO:
    """Line ends are left as they are, and bad bytes become `BAD_BYTES`."""
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    return io.TextIOWrapper(open_bytes(path), codec, errors="replace", newline="")


def choose_encoding(path: Path, named: str | None) -> str:
    if named is not None:
        try:
            "".encode(named)
        except (LookupError, ValueError):
            raise BaobianError(
                f"There is no encoding called {quoted(named)}.\nTry utf-8, gb18030, big5, utf-16 or cp1252."
            ) from None
        return codecs.lookup(named).name
    sample, candidates = _sample(path)
    match = from_bytes(sample, cp_isolation=candidates, threshold=1.0, preemptive_behaviour=False).best()
    if match is None:
        raise BaobianError(
            f"{path} is not text in UTF-8, UTF-16, GB18030, Big5 or cp1252.\n"
            "Name its encoding with --encoding, or save it again as CSV UTF-8 or XLSX."
        )
    return codecs.lookup(match.encoding).name


def _sample(path: Path) -> tuple[bytes, list[str]]:
    """Whole lines that say something of the encoding, and the encodings that they could be in.

    ASCII says nothing, and one damaged line would rule the right encoding out.
    """
    with open_bytes(path) as file:
        head = file.read(_SAMPLE_BYTES)
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head.count(0) > len(head) / 10:
            return head[: head.rfind(b"\n") // 2 * 2] if b"\n" in head[100:] else head, _WIDE
        lines, size = [], 0
        for line in chain((head + file.readline()).splitlines(keepends=True), file):
            if not line.isascii():
                lines.append(line)
                if (size := size + len(line)) >= _SAMPLE_BYTES:
                    break
    for encodings in (["utf_8"], _LEGACY):
        sound = [line for line in lines if line.decode(encodings[0], "ignore").encode(encodings[0]) == line]
        if 2 * len(sound) >= len(lines):
            return b"".join(sound), encodings
    return b"".join(lines), _LEGACY
