"""Write a table's rows with more columns beside them, in the format that the file's name asks for."""

import csv
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO

from baobian.errors import BaobianError
from baobian.files import atomic_write, check_free, check_not_input
from baobian.tables.cells import ABSENT, Cell, as_text, unique_names
from baobian.tables.formulas import guarded
from baobian.tables.frames import Frame, frame_library
from baobian.tables.reading import format_suffix
from baobian.tables.table import Extended, Kind, Table, as_records

_DELIMITERS = {".csv": ",", ".tsv": "\t"}


def check_output(path: Path, *, force: bool) -> None:
    """Refuse now what `write_table` would refuse after a long run."""
    if format_suffix(path) not in (*_DELIMITERS, ".jsonl") and path.suffix.lower() != ".xlsx":
        raise BaobianError(f"Cannot tell which format to write {path} in.\nEnd it in .csv, .tsv, .jsonl or .xlsx.")
    check_free(path, force=force)


def write_table(
    table: Table,
    path: Path,
    names: Sequence[str],
    rows: Iterable[Extended],
    *,
    force: bool = False,
    guard_formulas: bool = True,
    excerpt: bool = False,
) -> None:
    """Write `rows` of `table` with the further columns `names`.

    A workbook written as XLSX comes back whole, unless the rows are only an `excerpt`.
    """
    if excerpt:
        check_not_input(path, [table.path])
    check_output(path, force=force)
    suffix = format_suffix(path)
    with atomic_write(path, force=force) as draft:
        if suffix == ".xlsx":
            from baobian.tables.workbooks import write_workbook  # openpyxl is slow to import

            write_workbook(table, draft, names, rows, excerpt=excerpt)
            return
        # Without the mark, Excel reads UTF-8 in the system's code page. A JSON parser would choke on it.
        encoding = "utf-8" if suffix == ".jsonl" else "utf-8-sig"
        opener = gzip.open if path.suffix.lower() == ".gz" else open
        with opener(draft, "wt", encoding=encoding, errors="backslashreplace", newline="") as file:
            if suffix == ".jsonl":
                _write_json_lines(file, [*table.columns, *names], rows)
            else:
                _write_delimited(file, [*table.columns, *names], rows, _DELIMITERS[suffix], guard_formulas)


def extend_frame(frame: Any, columns: Mapping[str, type], rows: Iterable[Extended]) -> Frame:
    """A new frame with the further `columns`, which have their type even where every cell is blank."""
    added = zip(columns.items(), zip(*(cells for _, cells in rows), strict=True), strict=True)
    extended: Frame
    if frame_library(frame) == "polars":
        series = import_module("polars").Series
        extended = frame.with_columns(series(name, cells, dtype=kind) for (name, kind), cells in added)
    else:
        series = import_module("pandas").Series
        extended = frame.assign(**{name: series(cells, frame.index, kind) for (name, kind), cells in added})
    return extended


def _write_delimited(file: TextIO, header: list[str], rows: Iterable[Extended], delimiter: str, guard: bool) -> None:
    spell = guarded if guard else as_text
    csv.writer(file, delimiter=delimiter).writerows(map(spell, record) for record in as_records(header, rows))


def _write_json_lines(file: TextIO, header: list[str], rows: Iterable[Extended]) -> None:
    keys = unique_names(header)
    encode = json.JSONEncoder(ensure_ascii=False, default=_json_text).encode
    for row, added in rows:
        if row.kind is not Kind.GAP:
            cells = zip(keys, [*row.cells, *added], strict=True)
            file.write(encode({key: cell if cell == cell else None for key, cell in cells if cell is not ABSENT}))
            file.write("\n")


def _json_text(cell: Cell) -> str:
    return cell.isoformat() if isinstance(cell, date | time) else as_text(cell)
