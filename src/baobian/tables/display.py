"""Cells that their value alone would misstate outside their workbook: `#N/A`, and an id padded to `000125`."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from io import StringIO
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import TypeAlias
from zipfile import ZipFile, is_zipfile

from baobian.formatting import quoted
from baobian.tables.cells import Cell
from baobian.tables.xlsx.markup import Element, find_all
from baobian.tables.xlsx.package import WORKBOOK, Package, is_xlsx, numbered_cells, numbered_rows

_Found: TypeAlias = Iterator[tuple[int, int, str]]  # a row and a column, each from 1, and the text shown there

_TOKEN = re.compile(r'0|"[^"]*"|\\.|[- ()]')  # of a number format: a digit, or text to show as it is
_ERROR = re.compile(rb"""t\s*=\s*["']e["']""")
_ZERO_LED = re.compile(r"\D*0\d[\d -]*")

log = logging.getLogger(__name__)


class Display:
    """What one sheet shows in such cells. Calamine, which reads the values, gives neither errors nor formats."""

    def __init__(self, path: Path, sheet_name: str) -> None:
        read = _in_xlsx if is_xlsx(path) else _in_ods if is_zipfile(path) else _in_xls
        self._texts: dict[int, dict[int, str]] = {}
        try:
            for number, column, text in read(path, sheet_name):
                self._texts.setdefault(number, {})[column] = text
        except Exception:  # the values are sound, and xlrd has no exception of its own for most faults
            log.warning("Cannot read the formats of sheet %s, so ids may lose their leading zeros.", quoted(sheet_name))

    def row(self, number: int, cells: list[Cell]) -> list[Cell]:
        texts = self._texts.get(number)
        return [texts.get(column, cell) for column, cell in enumerate(cells, 1)] if texts else cells


def _in_xlsx(path: Path, sheet_name: str) -> _Found:
    with ZipFile(path) as archive:
        package = Package(archive)
        xml = package.read(package.sheet(sheet_name)[1])
        styles = b"".join(map(package.read, package.related(WORKBOOK, "styles").values()))
    codes = {code.get("numFmtId"): code.get("formatCode") for code in _children(styles, "numFmts", "numFmt")}
    paddings = _paddings(codes.get(style.get("numFmtId"), "") for style in _children(styles, "cellXfs", "xf"))
    if not paddings and not _ERROR.search(xml):
        return
    for number, row in numbered_rows(next(find_all(xml, "sheetData"))):
        for column, cell in numbered_cells(row):
            kind, tokens = cell.get("t") or "n", paddings.get(int(cell.get("s") or 0))
            if kind == "e":
                yield number, column, _last_text(cell, "v")
            elif kind == "n" and tokens and (digits := _last_text(cell, "v").removesuffix(".0")).isdecimal():
                yield number, column, _padded(digits, tokens)


def _in_xls(path: Path, sheet_name: str) -> _Found:
    import xlrd

    with xlrd.open_workbook(str(path), StringIO(), formatting_info=True, on_demand=True, ragged_rows=True) as book:
        sheet = book.sheet_by_name(sheet_name)
        paddings = _paddings(book.format_map[style.format_key].format_str or "" for style in book.xf_list)
    for number, row in enumerate(sheet.get_rows(), 1):
        for column, cell in enumerate(row, 1):
            tokens = paddings.get(cell.xf_index)
            if cell.ctype == xlrd.XL_CELL_ERROR:
                yield number, column, xlrd.error_text_from_code.get(cell.value, "#N/A")
            elif cell.ctype == xlrd.XL_CELL_NUMBER and tokens and cell.value >= 0 and cell.value.is_integer():
                yield number, column, _padded(str(int(cell.value)), tokens)


def _in_ods(path: Path, sheet_name: str) -> _Found:
    """ODS stores the text that each cell shows, and a run of like rows or cells as one."""
    with ZipFile(path) as archive:
        tables = find_all(Package(archive).read("content.xml"), "table")
    rows = (row for table in tables if table.get("name") == sheet_name for row in table.find_all("table-row"))
    for numbers, row in _runs(rows, "number-rows-repeated"):
        cells = sorted([*row.find_all("table-cell"), *row.find_all("covered-table-cell")], key=attrgetter("start"))
        for columns, cell in _runs(cells, "number-columns-repeated"):
            is_error = b'value-type="error"' in cell.attributes
            if is_error or (cell.get("value-type") == "float" and cell.get("value").isdecimal()):
                text = _last_text(cell, "p")
                if is_error or _ZERO_LED.fullmatch(text):
                    yield from product(numbers, columns, [text])


def _runs(elements: Iterable[Element], attribute: str) -> Iterator[tuple[range, Element]]:
    run = range(1, 1)
    for element in elements:
        run = range(run.stop, run.stop + int(element.get(attribute) or 1))
        yield run, element


def _children(xml: bytes, parent: str, child: str) -> Iterator[Element]:
    return (element for group in find_all(xml, parent) for element in group.find_all(child))


def _last_text(cell: Element, name: str) -> str:
    texts = [element.content.decode(errors="replace") for element in cell.find_all(name)]
    return texts[-1] if texts else ""


def _paddings(codes: Iterable[str]) -> Mapping[int, list[str]]:
    """By style, the tokens of the number formats that are zeros and literal text, as `000000` and `"A"-0000` are."""
    paddings = {}
    for index, code in enumerate(code.removesuffix(";@") for code in codes):
        if "".join(tokens := _TOKEN.findall(code)) == code and tokens.count("0") > 1:
            paddings[index] = tokens
    return paddings


def _padded(digits: str, tokens: list[str]) -> str:
    """Digits fill the zeros from the right, and the first zero takes any that are left over."""
    rest = tokens.count("0") - 1
    digits = digits.zfill(rest + 1)
    fills = iter([digits[:-rest], *digits[-rest:]])
    return "".join(next(fills) if token == "0" else token.strip('"').removeprefix("\\") for token in tokens)
