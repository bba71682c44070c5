"""Store sheets as XLSX, a row at a time, with charts that Excel draws from the cells."""

import math
from collections.abc import Iterable, Sequence
from io import BytesIO
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import Any

from baobian.reporting.render.names import width
from baobian.reporting.render.workbook.charts import add_chart, chart_height
from baobian.reporting.render.workbook.layout import Column, Sheet, Value

_INK, _MUTED, _RULE, _HEAT = "#1d2733", "#5f6b7a", "#e3e7ec", "#e29072"
_CELL = {"valign": "vcenter", "bottom": 1, "bottom_color": _RULE}
_HEADER = {"bold": True, "font_color": "#ffffff", "bg_color": _INK, "valign": "vcenter", "text_wrap": True}
_SENTENCE = {"text_wrap": True, "valign": "vcenter"}
_FORMATS: dict[str, dict[str, object]] = {
    "title": {"bold": True, "font_size": 16, "font_color": _INK, "valign": "vcenter"},
    "lead": _SENTENCE,
    "note": _SENTENCE | {"font_color": _MUTED, "font_size": 10},
    "left header": _HEADER | {"align": "left", "indent": 1},
    "right header": _HEADER | {"align": "right"},
    "text": _CELL | {"align": "left", "indent": 1},
    "line": _CELL | {"align": "left", "indent": 1},
    "prose": _CELL | {"align": "left", "indent": 1, "text_wrap": True},
    "count": _CELL | {"num_format": "#,##0"},
    "number": _CELL | {"num_format": "0.00"},
    "share": _CELL | {"num_format": "0.0%"},
    "heat": _CELL | {"num_format": '0.0%;;"–"', "align": "right"},
    "date": _CELL | {"num_format": "yyyy-mm-dd", "align": "right"},
}
# Widths are in Latin letters, and heights in points.
_MAX_WIDTHS = {"text": 64, "prose": 50, "line": 50}
_FIGURE_WIDTH, _MIN_TABLE_WIDTH = 12, 96
_LINE_HEIGHT, _PADDING = 15, 5
_MEASURED_ROWS = 500  # more than any table has, but for the opinions
_PAPER_A4 = 9


def write_workbook(sheets: Iterable[Sheet]) -> bytes:
    from xlsxwriter import Workbook  # few reports need it

    file = BytesIO()
    with TemporaryDirectory() as folder, Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book:
        formats = {name: book.add_format(properties) for name, properties in _FORMATS.items()}
        for sheet in sheets:
            _SheetWriter(book, formats, sheet).write()
    return file.getvalue()


class _SheetWriter:
    """Writes from the top down, since each row leaves memory when the next begins."""

    def __init__(self, book: Any, formats: dict[str, Any], sheet: Sheet) -> None:
        self._book, self._formats, self._sheet = book, formats, sheet
        self._cells, self._row = book.add_worksheet(sheet.name), 0
        self._records = ([_storable(column.value(item)) for column in sheet.columns] for item in sheet.items)
        self._head = list(islice(self._records, _MEASURED_ROWS))
        self._widths = [
            _column_width(column, [record[index] for record in self._head])
            for index, column in enumerate(sheet.columns)
        ]
        spare = max(0, _MIN_TABLE_WIDTH - sum(self._widths)) / len(self._widths)
        self._widths = [own + spare for own in self._widths]

    def write(self) -> None:
        sheet, cells = self._sheet, self._cells
        for index, own in enumerate(self._widths):
            cells.set_column(index, index, own)
        cells.set_paper(_PAPER_A4)
        cells.fit_to_pages(1, 0)
        if sum(self._widths) > 2 * _MIN_TABLE_WIDTH:
            cells.set_landscape()
        if sheet.title:
            self._heading()
        chart_row = self._row
        if sheet.chart:
            self._row += chart_height(sheet.chart, len(self._head)) + 1
        header_row = self._table()
        if sheet.chart:
            add_chart(self._book, cells, sheet.chart, sheet.columns, self._head, chart_row, header_row)
        if not sheet.title:
            cells.freeze_panes(1, 0)
            cells.autofilter(0, 0, self._row - 1, len(sheet.columns) - 1)
        self._row += bool(sheet.notes)
        self._sentences(sheet.notes, "note")
        cells.print_area(0, 0, self._row - 1, len(sheet.columns) - 1)  # or a long last cell would shrink the page

    def _heading(self) -> None:
        self._cells.hide_gridlines(2)
        self._cells.set_row(0, 2 * _LINE_HEIGHT)
        self._cells.write_string(0, 0, _storable(self._sheet.title), self._formats["title"])
        self._row = 1
        self._sentences(filter(None, [self._sheet.subtitle]), "note")
        self._sentences(self._sheet.lead, "lead")
        self._row += 1

    def _sentences(self, sentences: Iterable[str], style: str) -> None:
        for sentence in sentences:
            self._fit([(sentence, sum(self._widths))])
            self._cells.merge_range(self._row, 0, self._row, len(self._widths) - 1, "", self._formats[style])
            self._cells.write_string(self._row, 0, _storable(sentence), self._formats[style])
            self._row += 1

    def _table(self) -> int:
        """Returns the header's row."""
        cells, columns, header_row = self._cells, self._sheet.columns, self._row
        self._fit(zip((column.header for column in columns), self._widths, strict=True))
        for index, column in enumerate(columns):
            side = "left" if column.style in _MAX_WIDTHS else "right"
            cells.write_string(header_row, index, _storable(column.header), self._formats[f"{side} header"])
        self._row += 1

        formats = [self._formats[column.style] for column in columns]
        prose = [index for index, column in enumerate(columns) if column.style == "prose"]
        for record in chain(self._head, self._records):
            if self._sheet.title:
                self._fit((str(record[index]), self._widths[index]) for index in prose)
            for index, value in enumerate(record):
                # `write` alone would take "=1+1" for a formula, and an address for a link.
                write = cells.write_string if isinstance(value, str) and value else cells.write
                write(self._row, index, value, formats[index])
            self._row += 1

        if heat := [index for index, column in enumerate(columns) if column.style == "heat"]:
            scale = {"type": "2_color_scale", "min_color": "#ffffff", "max_color": _HEAT}
            cells.conditional_format(header_row + 1, heat[0], self._row - 1, heat[-1], scale)
            cells.freeze_panes(header_row + 1, 1)
        return header_row

    def _fit(self, texts: Iterable[tuple[str, float]]) -> None:
        """Make the row as high as its texts need in their widths. Excel does not do that for merged cells."""
        lines = max((math.ceil(width(text) / room) for text, room in texts), default=1)
        self._cells.set_row(self._row, _LINE_HEIGHT * max(1, lines) + _PADDING)


def _column_width(column: Column, values: Sequence[Value]) -> float:
    if column.style not in _MAX_WIDTHS:
        return _FIGURE_WIDTH + 2 * (column.style == "date")
    widest = max(width(str(value)[: _MAX_WIDTHS[column.style]]) for value in [column.header, *filter(None, values)])
    return min(widest + 4, _MAX_WIDTHS[column.style])


def _storable(value: Value) -> Value:
    """Text on one line, and without the lone surrogates that UTF-8 has no room for."""
    return " ".join(value.split()).encode(errors="replace").decode() if isinstance(value, str) else value
