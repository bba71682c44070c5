"""Write XLSX: the user's own workbook with columns added, or a new one."""

import logging
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from copy import copy
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.table import TableColumn

from baobian.errors import BaobianError
from baobian.formatting import listed, pluralize
from baobian.tables.cells import Cell, as_text
from baobian.tables.losses import report_losses
from baobian.tables.sheets import all_sheets
from baobian.tables.table import Extended, Table, as_records

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767

_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

log = logging.getLogger(__name__)


def write_workbook(table: Table, path: Path, names: Sequence[str], rows: Iterable[Extended], *, excerpt: bool) -> None:
    if table.source.sheet is None or excerpt:
        if len(table) >= MAX_ROWS and not excerpt:
            raise BaobianError(
                f"{table.path} has {len(table):,} rows, and a sheet holds {MAX_ROWS - 1:,}.\nWrite a .csv instead."
            )
        _write_new(path, [*table.columns, *names], rows)
    elif _is_xlsx(table.path):
        book = _load(table.path)
        _add_columns(book[table.source.sheet], table, names, rows)
        book.save(path)
        report_losses(table.path, path)
    else:
        book = _copy_values(table.path)
        _add_columns(book[table.source.sheet], table, names, rows)
        book.save(path)
        log.info("%s comes back as XLSX with every sheet's values, without its formatting and formulas.", table.path)


def _write_new(path: Path, header: list[str], rows: Iterable[Extended]) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for place, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(place)].width = _width(name)
    cut = 0
    try:
        for record in as_records(header, rows):
            cut += sum(len(as_text(value)) > MAX_CELL_CHARACTERS for value in record)
            sheet.append([_filled(WriteOnlyCell(sheet), value) for value in record])
    except BaseException:
        sheet.close()  # else openpyxl prints a traceback of its own at exit
        raise
    book.save(path)
    if cut:
        limit = f"{MAX_CELL_CHARACTERS:,} characters"
        log.info("Cut %s to Excel's limit of %s. Write a .csv to keep all of it.", pluralize(cut, "cell"), limit)


def _is_xlsx(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _load(path: Path) -> Any:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # `report_losses` says it better
            book = load_workbook(file, rich_text=True)
    except Exception as error:  # openpyxl has no exception of its own for styles that it cannot parse
        log.info("Cannot read the formatting of %s (%s), so only its values come back.", path, type(error).__name__)
        return _copy_values(path)
    book.template = False
    return book


def _copy_values(path: Path) -> Any:
    book = Workbook()
    book.remove(book.active)
    for name, values in all_sheets(path):
        sheet = book.create_sheet(name)
        for number, record in enumerate(values, 1):
            for place, value in enumerate(record, 1):
                if value is not None:
                    _filled(sheet.cell(number, place), value)
    return book


def _add_columns(sheet: Any, table: Table, names: Sequence[str], rows: Iterable[Extended]) -> None:
    header_row = table.first_row - 1
    # The table's own width misses formulas that have no stored value. Public ways to list cells create the blank ones.
    used = [place for (_, place), cell in sheet._cells.items() if cell.value is not None]
    merged = [area.max_col for area in sheet.merged_cells.ranges if area.max_row >= header_row]
    last = max(len(table.columns), *used, *merged, 0)
    _set_widths(sheet, last, names)
    if table.has_header:
        model = sheet.cell(header_row, max(place for place, name in enumerate(table.columns, 1) if name))
        for place, name in enumerate(names, last + 1):
            _filled(sheet.cell(header_row, place), name)._style = copy(model._style)
        _extend_filters(sheet, header_row, last, names)
    else:  # a row put in above would shift every formula's references
        log.info("The sheet has no header. From column %s on are %s.", get_column_letter(last + 1), listed(names))
    for row, added in rows:
        for place, value in enumerate(added, last + 1):
            if as_text(value):
                _filled(sheet.cell(row.number, place), value)


def _set_widths(sheet: Any, last: int, names: Sequence[str]) -> None:
    """One width can cover a span of columns, and Excel rejects spans that overlap."""
    for letter, span in list(sheet.column_dimensions.items()):
        span.reindex()
        if last < span.min <= last + len(names):
            del sheet.column_dimensions[letter]
        elif span.min <= last < span.max:
            span.max = last
    for place, name in enumerate(names, last + 1):
        sheet.column_dimensions[get_column_letter(place)].width = _width(name)


def _extend_filters(sheet: Any, header_row: int, last: int, names: Sequence[str]) -> None:
    """Take the new columns into the filter or table beside them, or sorting by it would leave the verdicts behind."""

    def extend(owner: Any) -> bool:
        area = CellRange(owner.ref) if owner is not None and owner.ref and owner.ref[-1].isdigit() else None
        if area is None or (area.min_row, area.max_col) != (header_row, last):
            return False
        area.expand(right=len(names))
        owner.ref = area.coord
        return True

    extend(sheet.auto_filter)
    for listing in sheet.tables.values():
        taken = {column.name.casefold() for column in listing.tableColumns}
        if listing.tableType is None and taken.isdisjoint(map(str.casefold, names)) and extend(listing):
            extend(listing.autoFilter)
            first_id = max(column.id for column in listing.tableColumns) + 1
            listing.tableColumns += [TableColumn(id=n, name=name) for n, name in enumerate(names, first_id)]


def _filled(cell: Any, value: Cell) -> Any:
    """Store a value under its own type where Excel has one that loses nothing, else as text."""
    is_number = isinstance(value, int | float | Decimal) and value == value and -_EXACT_BELOW < value < _EXACT_BELOW
    is_zoned = isinstance(value, datetime | time) and value.tzinfo is not None
    if is_number or (isinstance(value, date | time | timedelta) and not is_zoned):
        cell.value = value
    elif text := as_text(value):
        cell.value = _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", _SURROGATE.sub("\ufffd", text))
        cell.data_type = "s"  # else `=_= 无语` is a formula, and `#N/A` an error
    return cell


def _width(name: str) -> int:
    return min(max(len(name) + 4, 14), 40)
