"""Add columns to one sheet of a workbook, and copy everything else as it is."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path

from baobian.errors import BaobianError
from baobian.formatting import listed
from baobian.tables.cells import Cell, cell_text
from baobian.tables.table import Extended, Table
from baobian.tables.xlsx.markup import Area, Edit, Element, column_letters, escaped, find_all, splice, storable
from baobian.tables.xlsx.package import WORKBOOK, Package, numbered_cells, numbered_rows

MAX_SHEET_COLUMNS = 16_384

_RIGHT_EDGE = re.compile(rb"[A-Z]+(?=\$?\d+\s*$)")  # the C of Sheet1!$A$1:$C$9

log = logging.getLogger(__name__)


def add_columns(
    package: Package, sheet_name: str, table: Table, path: Path, names: Sequence[str], rows: Iterable[Extended]
) -> None:
    """Write a copy of `package` to `path`, with the cells of `rows` beside `table`, which is on that sheet."""
    try:
        index, part = package.sheet(sheet_name)
        sheet = _Sheet(package.read(part), table, names)
        changes = {**package.retyped(macro_enabled=path.suffix.lower() == ".xlsm"), part: sheet.edited(rows)}
        # Filters and tables take in the new columns, or sorting by them would leave the verdicts behind.
        if sheet.widened_filters:
            changes[WORKBOOK] = [_widen_filter_name(package.read(WORKBOOK), index, sheet.columns[-1])]
        for table_part in package.related(part, "table").values():
            changes[table_part] = [_widen_table(package.read(table_part), sheet)]
    except (LookupError, StopIteration, ValueError) as error:  # a part, an element or a number that must be there
        raise BaobianError(
            f"Cannot add columns to {table}: a part of it is missing or damaged.\n"
            "Open it and save it again, or write a .csv."
        ) from error
    if not table.has_header:  # a row put in above would shift every formula's references
        log.info("The sheet has no header. From column %s on are %s.", column_letters(sheet.columns[0]), listed(names))
    package.copy(path, changes)


def column_width(name: str) -> int:
    return min(max(len(name) + 4, 14), 40)


class _Sheet:
    """A worksheet's XML, surveyed for where the new `columns` go: right of all that it holds."""

    def __init__(self, xml: bytes, table: Table, names: Sequence[str]) -> None:
        self.names, self._table, self._header_row = names, table, table.first_row - 1
        self._data = data = next(find_all(xml, "sheetData"))
        self._rows = sorted(numbered_rows(data), key=itemgetter(0))
        # The table's own width misses formulas that have no stored value, and errors.
        last, self._rightmost = len(table.columns), {}
        for number, row in self._rows:
            for column, cell in numbered_cells(row):
                if column > last and cell.content.strip():
                    last = column
                if column > len(table.columns):
                    self._rightmost[number] = column

        bottom = self._header_row + len(table)
        merges = ((merged, Area.parse(merged.get("ref"))) for merged in find_all(xml, "mergeCell", data.end))
        self._merges = [
            (m, area) for m, area in merges if area and area.top <= bottom and area.bottom >= self._header_row
        ]
        room = MAX_SHEET_COLUMNS - len(names)
        if last > room:
            raise BaobianError(
                f"{table} is filled up to column {column_letters(last)}, which leaves no room for the new columns.\n"
                "Delete any stray cells, or write a .csv."
            )
        last = max([last, *(area.right for _, area in self._merges if area.right <= room)])
        self.columns = range(last + 1, last + 1 + len(names))
        self.widened_filters = self.widen(find_all(xml, "autoFilter", data.end))
        self._opening = splice(xml, [*self._dimension(), self._widths()], end=data.inner_start)

    def widen(self, owners: Iterable[Element]) -> list[Edit]:
        """Edits for those of `owners` whose range starts at the header and ends beside the new columns."""
        return [owner.replace(owner.changed(ref=area)) for owner in owners if (area := self.widened(owner))]

    def widened(self, owner: Element) -> Area | None:
        area = Area.parse(owner.get("ref"))
        if area is None or (area.top, area.right) != (self._header_row, self.columns[0] - 1):
            return None
        return area._replace(right=self.columns[-1])

    def edited(self, rows: Iterable[Extended]) -> Iterator[bytes]:
        """The sheet's new XML, a row at a time."""
        data = self._data
        yield self._opening
        header = [(self._header_row, self.names)] if self._table.has_header else []
        added = chain(header, ((row.number, cells) for row, cells in rows))
        both: Iterable[tuple[int, Element | Sequence[Cell]]] = merge(self._rows, added, key=itemgetter(0))
        for number, group in groupby(both, itemgetter(0)):
            yield self._row(number, [part for _, part in group])
        yield splice(data.xml, [*self.widened_filters, *self._clipped_merges()], start=data.inner_end)

    def _row(self, number: int, parts: Sequence[Element | Sequence[Cell]]) -> bytes:
        """`parts` are the row as the sheet has it and then the cells to add, and either may be missing."""
        old, values = [part for part in parts if isinstance(part, Element)], parts[-1]
        if isinstance(values, Element):
            return b"".join(row.markup for row in old)
        style = self._header_style(old[-1]) if old and number == self._header_row else None
        cells = b"".join(
            self._cell(f"{column_letters(column)}{number}", value, style)
            for column, value in zip(self.columns, values, strict=True)
            if cell_text(value)
        )
        if not old:
            return self._data.new("row", cells, r=number)
        *repeats, row = old
        if self._rightmost.get(number, 0) < self.columns[0]:
            content = row.content + cells
        else:  # blank cells with formatting lie where the new ones go
            own = list(numbered_cells(row))
            left = b"".join(cell.markup for column, cell in own if column < self.columns[0])
            content = left + cells + b"".join(cell.markup for column, cell in own if column > self.columns[-1])
        return b"".join(repeat.markup for repeat in repeats) + row.changed(content, spans=None)

    def _cell(self, reference: str, value: Cell, style: str | None) -> bytes:
        """Text is stored inline, which leaves the shared strings alone and can never be a formula."""
        new = self._data.new
        if isinstance(value, int | float):
            return new("c", new("v", str(value).encode()), r=reference)
        text = new("t", escaped(storable(cell_text(value))), **{"xml:space": "preserve"})
        return new("c", new("is", text), r=reference, s=style, t="inlineStr")

    def _header_style(self, row: Element) -> str | None:
        named = max(column for column, name in enumerate(self._table.columns, 1) if name)
        return next((cell.get("s") for column, cell in numbered_cells(row) if column == named), None) or None

    def _dimension(self) -> Iterator[Edit]:
        for dimension in find_all(self._data.xml, "dimension", end=self._data.start):
            if area := Area.parse(dimension.get("ref")):
                right, bottom = max(area.right, self.columns[-1]), max(area.bottom, self._rows[-1][0])
                yield dimension.replace(dimension.changed(ref=area._replace(right=right, bottom=bottom)))

    def _widths(self) -> Edit:
        """One width can cover a span of columns, and Excel rejects spans that overlap."""
        data, first, last = self._data, self.columns[0], self.columns[-1]
        old = list(find_all(data.xml, "cols", end=data.start))
        spans = [(int(span.get("min")), int(span.get("max")), span) for cols in old for span in cols.find_all("col")]
        left = [span.changed(max=min(high, first - 1)) for low, high, span in spans if low < first]
        right = [span.changed(min=max(low, last + 1)) for low, high, span in spans if high > last]
        new = [
            data.new("col", min=column, max=column, width=column_width(name), customWidth=1)
            for column, name in zip(self.columns, self.names, strict=True)
        ]
        start, end = (old[0].start, old[-1].end) if old else (data.start, data.start)
        return Edit(start, end, data.new("cols", b"".join([*left, *new, *right])))

    def _clipped_merges(self) -> Iterator[Edit]:
        """A merge that runs to the sheet's edge cannot be passed, and would hide the new cells."""
        first, last = self.columns[0], self.columns[-1]
        for merged, area in self._merges:
            if area.left <= last < area.right:
                clipped = area._replace(right=first - 1) if area.left < first else area._replace(left=last + 1)
                yield merged.replace(merged.changed(ref=clipped))


def _widen_filter_name(workbook: bytes, sheet_index: int, right: int) -> bytes:
    """A filter's range is stored again as a hidden name, and LibreOffice goes by that one."""
    edits = (
        name.replace(name.changed(_RIGHT_EDGE.sub(column_letters(right).encode(), name.content)))
        for name in find_all(workbook, "definedName")
        if (name.get("name"), name.get("localSheetId")) == ("_xlnm._FilterDatabase", str(sheet_index))
    )
    return splice(workbook, edits)


def _widen_table(xml: bytes, sheet: _Sheet) -> bytes:
    """A table that a query fills is left alone, since its columns must match the query's."""
    table, columns = next(find_all(xml, "table")), next(find_all(xml, "tableColumns"))
    own = list(columns.find_all("tableColumn"))
    clashes = {column.get("name").casefold() for column in own} & set(map(str.casefold, sheet.names))
    if clashes or table.get("tableType") not in ("", "worksheet") or (area := sheet.widened(table)) is None:
        return xml
    first_id = max(int(column.get("id")) for column in own) + 1
    new = [columns.new("tableColumn", id=n, name=storable(name)) for n, name in enumerate(sheet.names, first_id)]
    longer = columns.replace(columns.changed(columns.content + b"".join(new), count=len(own) + len(new)))
    content = splice(xml, [*sheet.widen(table.find_all("autoFilter")), longer], table.inner_start, table.inner_end)
    return splice(xml, [table.replace(table.changed(content, ref=area))])
