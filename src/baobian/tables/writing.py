"""Write a table's rows with more columns beside them, in the format that the file's name asks for."""

import csv
import gzip
import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, time
from importlib import import_module
from pathlib import Path
from typing import Any, TextIO, cast
from zipfile import ZipFile

from baobian.errors import BaobianError
from baobian.files import atomic_write, check_free, check_not_input, same_file
from baobian.tables.cells import ABSENT, Cell, cell_text, unique_names
from baobian.tables.decoding import BAD_BYTES
from baobian.tables.display import Display
from baobian.tables.formulas import guarded
from baobian.tables.frames import Frame, frame_library
from baobian.tables.reading import format_suffix
from baobian.tables.table import Extended, Kind, Table, as_records
from baobian.tables.workbooks import check_height, extend_workbook, write_new_workbook
from baobian.tables.xlsx.package import Package, is_xlsx

_DELIMITERS = {".csv": ",", ".tsv": "\t"}
_WORKBOOKS = (".xlsx", ".xlsm")


def check_output(path: Path, *, force: bool) -> None:
    """Refuse now what `write_table` would refuse after a long run."""
    if format_suffix(path) not in (*_DELIMITERS, ".jsonl") and path.suffix.lower() not in _WORKBOOKS:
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

    A workbook written as one comes back whole, unless the rows are only an `excerpt`.
    """
    suffix, sheet = format_suffix(path), table.source.sheet
    xlsx = table.path if table.path and sheet is not None and is_xlsx(table.path) else None
    if table.path and same_file(path, table.path) and (excerpt or not _keeps_everything(table, xlsx, suffix)):
        check_not_input(path, [table.path])
    check_output(path, force=force)
    if suffix == ".xlsm" and (excerpt or not xlsx):
        raise BaobianError(f"{path} is named like a copy of a workbook with macros.\nEnd it in .xlsx.")
    with atomic_write(path, force=force) as draft:
        if suffix in _WORKBOOKS and sheet is not None and not excerpt:
            extend_workbook(table, draft, names, rows)
            return
        if table.path and sheet is not None:
            display = Display(table.path, sheet)
            rows = ((row._replace(cells=display.row(row.number, row.cells)), added) for row, added in rows)
        if suffix in _WORKBOOKS:
            if not excerpt:
                check_height(table)
            write_new_workbook(table, draft, names, rows)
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
    if frame_library(frame) == "polars":
        series = import_module("polars").Series
        return cast(Frame, frame.with_columns(series(name, cells, dtype=kind) for (name, kind), cells in added))
    series = import_module("pandas").Series
    return cast(Frame, frame.assign(**{name: series(cells, frame.index, kind) for (name, kind), cells in added}))


def _keeps_everything(table: Table, xlsx: Path | None, suffix: str) -> bool:
    """Whether a copy in this format holds all that the table's file does: other sheets, a title, every byte."""
    if xlsx:
        with ZipFile(xlsx) as archive:
            return suffix == ".xlsm" or (suffix == ".xlsx" and not Package(archive).has_macros)
    source = table.source
    if source.fields is not None:
        fits = suffix == ".jsonl" and source.description.startswith("JSON Lines")
    else:
        fits = suffix in _DELIMITERS and source.sheet is None and table.first_row - table.has_header == 1
    return fits and not any(BAD_BYTES in cell_text(cell) for record in source.records() for cell in record)


def _write_delimited(file: TextIO, header: list[str], rows: Iterable[Extended], delimiter: str, guard: bool) -> None:
    spell = guarded if guard else cell_text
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
    return cell.isoformat() if isinstance(cell, date | time) else cell_text(cell)
