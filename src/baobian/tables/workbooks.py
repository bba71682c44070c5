"""Write XLSX: the user's own workbook with columns added, or a new one."""

import logging
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from baobian.errors import BaobianError
from baobian.formatting import pluralize
from baobian.tables.cells import Cell, cell_text
from baobian.tables.dates import date_columns
from baobian.tables.display import Display
from baobian.tables.sheets import all_sheets, hidden_sheets
from baobian.tables.table import Extended, Table, as_records
from baobian.tables.typed_cells import with_types
from baobian.tables.xlsx.editing import add_columns, column_width
from baobian.tables.xlsx.markup import column_letters, storable
from baobian.tables.xlsx.package import Package, is_xlsx

MAX_ROWS = 1_048_576
MAX_CELL_CHARACTERS = 32_767
MAX_SHEET_NAME = 31

_EXACT_BELOW = 10**15  # Excel keeps 15 digits
_DATE_WIDTH = 20  # in a narrower column, a date and time shows as ####

log = logging.getLogger(__name__)


def extend_workbook(table: Table, path: Path, names: Sequence[str], rows: Iterable[Extended]) -> None:
    """Write the workbook that `table` is a sheet of, with further columns."""
    assert table.path is not None
    assert table.source.sheet is not None
    source: Path | BytesIO = table.path
    sheet_name = table.source.sheet
    if not is_xlsx(table.path):
        source, sheet_name = _converted(table.path, sheet_name)
        log.info("%s comes back as XLSX with every sheet's values, without its formatting and formulas.", table)
    with ZipFile(source) as archive:
        package = Package(archive)
        if package.has_macros and path.suffix.lower() != ".xlsm":
            log.warning("%s has macros, which an .xlsx file cannot hold. Write an .xlsm file to keep them.", table)
        add_columns(package, sheet_name, table, path, names, rows)


def write_new_workbook(table: Table, path: Path, names: Sequence[str], rows: Iterable[Extended]) -> None:
    header, dates = [*table.columns, *names], date_columns(table)
    book = _new_book()
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for index, name in enumerate(header):
        width = max(column_width(name), _DATE_WIDTH * (index in dates))
        sheet.column_dimensions[column_letters(index + 1)].width = width
    _fill(sheet, as_records(header, rows if table.source.sheet else with_types(table, rows)))
    book.save(path)


def check_height(table: Table) -> None:
    if len(table) >= MAX_ROWS:
        raise BaobianError(
            f"{table} has {len(table):,} rows, and a sheet holds {MAX_ROWS - 1:,}.\nWrite a .csv instead."
        )


def _converted(path: Path, sheet_name: str) -> tuple[BytesIO, str]:
    """An XLS, XLSB or ODS file's values as XLSX, and what that sheet is called there."""
    book, hidden, titles = _new_book(), hidden_sheets(path), {}
    for name, values in all_sheets(path):
        sheet = book.create_sheet(name[:MAX_SHEET_NAME])
        sheet.sheet_state, titles[name] = hidden.get(name, "visible"), sheet.title
        for index in {index for row in values for index, cell in enumerate(row) if isinstance(cell, date)}:
            sheet.column_dimensions[column_letters(index + 1)].width = _DATE_WIDTH
        display = Display(path, name)
        _fill(sheet, (display.row(number, cells) for number, cells in enumerate(values, 1)))
    book.active = next(index for index, name in enumerate(titles) if name not in hidden)
    book.save(converted := BytesIO())
    return converted, titles[sheet_name]


def _new_book() -> Any:
    from openpyxl import Workbook  # slow to import, and an XLSX file is edited without it

    return Workbook(write_only=True)


def _fill(sheet: Any, records: Iterable[Sequence[Cell]]) -> None:
    from openpyxl.cell import WriteOnlyCell

    cut = 0
    try:
        for record in records:
            cut += sum(len(cell_text(value)) > MAX_CELL_CHARACTERS for value in record)
            sheet.append([_filled(WriteOnlyCell(sheet), value) for value in record])
    except BaseException:
        sheet.close()  # else openpyxl prints a traceback of its own at exit
        raise
    if cut:
        limit = f"{MAX_CELL_CHARACTERS:,} characters"
        log.info("Cut %s to Excel's limit of %s. Write a .csv to keep all of it.", pluralize(cut, "cell"), limit)


def _filled(cell: Any, value: Cell) -> Any:
    """Store a value under its own type where Excel has one that loses nothing, else as text."""
    is_number = isinstance(value, int | float | Decimal) and value == value and -_EXACT_BELOW < value < _EXACT_BELOW
    is_zoned = isinstance(value, datetime | time) and value.tzinfo is not None
    if is_number or (isinstance(value, date | time | timedelta) and not is_zoned):
        cell.value = value
    elif text := cell_text(value):
        cell.value = storable(text)
        cell.data_type = "s"  # else `=_= 无语` is a formula, and `#N/A` an error
    return cell
