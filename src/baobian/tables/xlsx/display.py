"""Cells that their value alone would misstate outside their workbook: `#N/A`, and an id padded to `000125`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from baobian.tables.table import Extended
from baobian.tables.xlsx.markup import Element, find_all
from baobian.tables.xlsx.package import WORKBOOK, Package, numbered_cells, numbered_rows

_TOKEN = re.compile(r'0|"[^"]*"|\\.|[- ()]')  # of a number format: a digit, or text to show as it is
_ERROR = re.compile(rb"""t\s*=\s*["']e["']""")


def as_displayed(path: Path, sheet_name: str, rows: Iterable[Extended]) -> Iterator[Extended]:
    """`rows` of that sheet, with such cells as the text that a spreadsheet shows."""
    displayed = _displayed(path, sheet_name)
    for row, added in rows:
        if texts := displayed.get(row.number):
            row = row._replace(cells=[texts.get(column, cell) for column, cell in enumerate(row.cells, 1)])
        yield row, added


def _displayed(path: Path, sheet_name: str) -> dict[int, dict[int, str]]:
    with ZipFile(path) as archive:
        package = Package(archive)
        xml = package.read(package.sheet(sheet_name)[1])
        formats = _padding_formats(b"".join(map(package.read, package.related(WORKBOOK, "styles").values())))
    if not formats and not _ERROR.search(xml):
        return {}
    return {
        number: {column: text for column, cell in numbered_cells(row) if (text := _text(cell, formats))}
        for data in find_all(xml, "sheetData")
        for number, row in numbered_rows(data)
    }


def _padding_formats(styles: bytes) -> dict[str, list[str]]:
    """The tokens of each style's number format, where it is zeros and literal text, as in `000000` or `"A"-0000`."""
    codes = {
        code.get("numFmtId"): code.get("formatCode").removesuffix(";@")
        for group in find_all(styles, "numFmts")
        for code in group.find_all("numFmt")
    }
    formats = {}
    for index, style in enumerate(xf for group in find_all(styles, "cellXfs") for xf in group.find_all("xf")):
        code = codes.get(style.get("numFmtId"), "")
        if "".join(tokens := _TOKEN.findall(code)) == code and tokens.count("0") > 1:
            formats[str(index)] = tokens
    return formats


def _text(cell: Element, formats: dict[str, list[str]]) -> str | None:
    kind, tokens = cell.get("t") or "n", formats.get(cell.get("s") or "0")
    if kind != "e" and (kind != "n" or tokens is None):
        return None
    value = b"".join(stored.content for stored in cell.find_all("v")).decode(errors="replace")
    if kind == "e" or tokens is None:
        return value
    return _padded(digits, tokens) if (digits := value.removesuffix(".0")).isdecimal() else None


def _padded(digits: str, tokens: list[str]) -> str:
    """Digits fill the zeros from the right, and the first zero takes any that are left over."""
    rest = tokens.count("0") - 1
    digits = digits.zfill(rest + 1)
    fills = iter([digits[:-rest], *digits[-rest:]])
    return "".join(next(fills) if token == "0" else token.strip('"').removeprefix("\\") for token in tokens)
