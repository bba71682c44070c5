"""Open a table in any format that baobian reads."""

import os
import re
import zlib
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import TypeAlias

from baobian.errors import BaobianError, Parameter
from baobian.tables.decoding import choose_encoding, open_bytes, open_text, read_lines
from baobian.tables.delimited import sniff, split
from baobian.tables.frames import Frame, open_frame
from baobian.tables.records import open_json, open_parquet
from baobian.tables.sheets import open_sheet
from baobian.tables.table import Source, Table

TableLike: TypeAlias = str | os.PathLike[str] | Frame

_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_MARKS = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"Rar!",
    b"7z\xbc\xaf",
    b"\xfd7zXZ",
    b"BZh9",
    b"{\\rtf",
    b"SQLite f",
)
_MARKUP = re.compile(r"\s*<(?:!doctype|\?xml|html|table|meta)\b", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:')
_DELIMITER_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", None: "one column"}


def open_table(
    table: TableLike, *, sheet: str | None = None, encoding: str | None = None, wanted: Collection[str] = ()
) -> Table:
    """Open a file or a frame. `wanted` are column names that the user gave."""
    try:
        if isinstance(table, str | os.PathLike):
            source = _open_file(Path(table), sheet, encoding, wanted)
        else:
            source = open_frame(table)
        if sheet is not None and source.sheet is None:
            raise BaobianError(f"{source} is not a workbook, so it has no sheets.\nLeave out ", Parameter("sheet"), ".")
        return Table(source, wanted)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise BaobianError(
            f"Cannot read {table}: {getattr(error, 'strerror', None) or error}.\n"
            "Check that it was copied whole, that you may read it, and that no other program has it open."
        ) from error


def format_suffix(path: Path) -> str:
    """`.csv` for `reviews.CSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _open_file(path: Path, sheet: str | None, encoding: str | None, wanted: Collection[str]) -> Source:
    """Tell the format by what the file holds, since extensions mislead."""
    if not path.exists():
        raise BaobianError(f"There is no file {path}.\nCheck its name, and the folder that you are in.")
    if not path.is_file():
        raise BaobianError(f"{path} is a folder or a pipe, not a file.\nSave the table as a file, and name that.")
    with open_bytes(path) as file:
        mark = file.read(8)
    if mark.startswith(_WORKBOOK_MARKS):
        return open_sheet(path, sheet, wanted)
    if mark.startswith(b"PAR1"):
        return open_parquet(path)
    if mark.startswith(_OTHER_MARKS):
        raise _not_a_table(path, "is a document, a picture or an archive")

    codec, suffix = choose_encoding(path, encoding), format_suffix(path)
    with open_text(path, codec) as text:
        opening = text.read(1000)
    if _MARKUP.match(opening):
        raise _not_a_table(path, "holds HTML or XML")
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(opening):
        return open_json(path, codec)
    with closing(read_lines(path, codec)) as lines:
        dialect = sniff(lines, suffix)
    description = f"{_DELIMITER_NAMES[dialect.delimiter]}, {codec}"
    return Source(path, description, lambda: split(read_lines(path, codec), dialect))


def _not_a_table(path: Path, what: str) -> BaobianError:
    return BaobianError(f"{path} {what}, which baobian does not read.\nOpen it and save the table as XLSX or CSV.")
