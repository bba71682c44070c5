"""Read the values in a workbook's sheets."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, quoted
from baobian.tables.cells import Cell, cell_text, matches, normalize_name, whole_number
from baobian.tables.names import names_text
from baobian.tables.table import Source

MAX_UNPACKED_BYTES = 250_000_000
MAX_SHEET_CELLS = 20_000_000

Values = list[list[Cell]]

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,7})"[^<>]{0,99}(?<!/)><(?!/)')


def open_sheet(path: Path, sheet: str | None, wanted: Collection[str]) -> Source:
    """Open the sheet that was asked for, else the one that holds the reviews."""
    with _workbook(path) as book:
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        names = [tab.name for tab in tabs]
        if sheet is None:
            visible = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
            name = _likeliest(book, visible or names, wanted)
        elif indices := matches(sheet, names):
            name = names[indices[0]]
        else:
            raise BaobianError(
                f"{path} has no sheet {quoted(sheet)}. It has {listed(names)}.\nGive ",
                Parameter("sheet"),
                " one of those.",
            )
        values = _values(book, name)
    others = f" of {len(names)}" if len(names) > 1 and sheet is None else ""
    return Source(path, f"sheet {quoted(name)}{others}", lambda: iter(values), sheet=name)


def visible_sheets(path: Path, opened: Source) -> Iterator[Source]:
    """Each sheet that is not hidden, in order. The one that is `opened` already is not read again."""
    with _workbook(path) as book:
        for tab in book.sheets_metadata:
            if tab.name == opened.sheet:
                yield opened
            elif tab.typ == SheetTypeEnum.WorkSheet and tab.visible == SheetVisibleEnum.Visible:
                yield Source(path, f"sheet {quoted(tab.name)}", _values(book, tab.name).__iter__, sheet=tab.name)


def all_sheets(path: Path) -> Iterator[tuple[str, Values]]:
    with _workbook(path) as book:
        for tab in book.sheets_metadata:
            if tab.typ == SheetTypeEnum.WorkSheet:
                yield tab.name, _values(book, tab.name)


def hidden_sheets(path: Path) -> dict[str, str]:
    """The sheets that are hidden, each with its state as XLSX spells it."""
    with _workbook(path) as book:
        hidden = [tab for tab in book.sheets_metadata if tab.visible != SheetVisibleEnum.Visible]
    return {tab.name: "hidden" if tab.visible == SheetVisibleEnum.Hidden else "veryHidden" for tab in hidden}


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        # Given a path, calamine would trust the extension, and exports often call an XLSX file .xls.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except PasswordError as error:
        raise BaobianError(f"{path} is protected by a password.\nSave a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ValueError) as error:
        raise BaobianError(
            f"Cannot read {path} as a workbook: it is damaged, locked by a password, or another kind of archive.\n"
            "Open it and save the table again as XLSX or CSV."
        ) from error


def _check_size(path: Path) -> None:
    """Calamine holds a sheet as one rectangle, and ends the process when that does not fit in memory."""
    with zipfile.ZipFile(path) as archive:
        if (size := sum(part.file_size for part in archive.infolist())) > MAX_UNPACKED_BYTES:
            raise BaobianError(
                f"{path} unpacks to {size // 10**6:,} MB, and the limit is {MAX_UNPACKED_BYTES // 10**6:,} MB.\n"
                "Save the sheet as CSV, which can be of any size."
            )
        for name in archive.namelist():
            column, row = b"", 0
            for cell in _FILLED_CELL.finditer(archive.read(name)):
                column, row = max(column, cell[1].rjust(3, b"@")), max(row, int(cell[2]))
            width = sum((letter - ord("@")) * 26**index for index, letter in enumerate(reversed(column)))
            if width * row > MAX_SHEET_CELLS:
                raise BaobianError(
                    f"A sheet of {path} reaches {column.decode().lstrip('@')}{row}, and the limit is "
                    f"{MAX_SHEET_CELLS:,} cells.\nDelete any stray cells far from the table, or save the sheet as CSV."
                )


def _likeliest(book: CalamineWorkbook, names: list[str], wanted: Collection[str]) -> str:
    """The first sheet whose header names a text column, else the longest."""
    if len(names) == 1:
        return names[0]
    asked = set(map(normalize_name, wanted)) - {""}
    heights = {}
    for name in names:
        sheet = book.get_sheet_by_name(name)
        heights[name] = sheet.height
        cells = [cell for row in sheet.to_python(nrows=30)[:-1] for cell in row if isinstance(cell, str)]
        if any(normalize_name(cell) in asked if asked else names_text(cell) for cell in cells):
            return name
    return max(heights, key=heights.__getitem__)


def _values(book: CalamineWorkbook, name: str) -> Values:
    rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    values = [[None if cell == "" else whole_number(cell) for cell in row] for row in rows]
    while values and not any(map(cell_text, values[-1])):
        values.pop()
    return values
