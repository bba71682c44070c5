"""A table from a file or a frame: its columns, and its rows as a stream that can be read again."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from baobian.errors import BaobianError, Parameter, any_of
from baobian.formatting import listed, quoted
from baobian.tables.cells import ABSENT, Cell, cell_text, is_blank, matches
from baobian.tables.decoding import BAD_BYTES
from baobian.tables.header import count_subheaders, find_header

MAX_COLUMNS = 16_000
MAX_CELLS = 16_384  # in a row, with the blanks that a spreadsheet pads it with
_SAMPLE_ROWS = 1000


@dataclass(frozen=True, slots=True)
class Source:
    """A table's raw records, whatever its format. As text, it is what a message calls the table.

    Attributes:
        path: The file, or None for a frame.
        description: The format in a few words, for the notice.
        fields: The names of the columns, in formats that have no header row.
        sheet: The sheet's name, in a workbook.
    """

    path: Path | None
    description: str
    records: Callable[[], Iterator[Sequence[Cell]]]
    fields: tuple[str, ...] | None = None
    sheet: str | None = None

    def __str__(self) -> str:
        return "<DataFrame>" if self.path is None else str(self.path)


class Doubtful(list[str]):
    """A record whose quoting was faulty, and whose cells are the reader's best guess."""


class Kind(Enum):
    DATA = auto()
    HEADER = auto()  # a survey's second header, or the first one repeated
    GAP = auto()  # a blank line between rows


class Row(NamedTuple):
    """`number` counts from 1 at the top of the file, as a spreadsheet does. There is a cell for every column."""

    number: int
    cells: list[Cell]
    kind: Kind
    damaged: bool


Extended: TypeAlias = tuple[Row, Sequence[Cell]]  # a row, and the cells to write beside it


class Table:
    """Surveys its source once, so that a fault anywhere in the file is met before any work is done.

    Attributes:
        first_row: The number of the first row under the header.
        titles: The rows above the header, which are not read.
        doubtful: The numbers of the rows whose quoting was faulty.
    """

    def __init__(self, source: Source, wanted: Collection[str] = ()) -> None:
        self.source = source
        self.path = source.path
        self._end, width, self.doubtful = _survey(source)
        top = [[cell_text(cell) for cell in record] for record in islice(source.records(), _SAMPLE_ROWS)]
        self.titles: list[str] = []
        if source.fields is None:
            start, self.has_header = find_header(top, wanted)
            header = top[start] if self.has_header else []
            self.first_row = start + self.has_header + 1
            self.titles = [title for row in top[:start] if (title := " ".join(" ".join(row).split()))]
        else:
            header, self.has_header, self.first_row = list(source.fields), True, 1
        if self.first_row > self._end:
            raise BaobianError(f"{self} has a header and no rows.\nCheck that the export finished.")

        body = top[self.first_row - 1 :]
        lengths = [len(record) for record in body if record]
        self._header = _bare(header)
        self._full_width = len(header) or max(set(lengths), key=lengths.count, default=1)
        self._least_width = len(self._header) or self._full_width
        self._subheaders = count_subheaders(header, body)
        width = max(width, len(header))
        unnamed = ["text"] if width == 1 else [f"column_{index + 1}" for index in range(width)]
        self.columns = tuple([*header, *[""] * (width - len(header))] if self.has_header else unnamed)

    def __str__(self) -> str:
        return str(self.source)

    def __len__(self) -> int:
        return self._end - self.first_row + 1

    def rows(self) -> Iterator[Row]:
        """Every row under the header, in order."""
        width, full, least = len(self.columns), self._full_width, self._least_width
        first_answer = self.first_row + self._subheaders
        records = islice(self.source.records(), self.first_row - 1, self._end)
        for number, record in enumerate(records, self.first_row):
            cells = [*record[:width], *[ABSENT] * (width - len(record))]
            if not record or (len(record) == 1 and is_blank(record[0])):
                yield Row(number, cells, Kind.GAP if width > 1 else Kind.DATA, False)
            elif number < first_answer:
                yield Row(number, cells, Kind.HEADER, False)
            elif self._repeats_header(record):
                yield Row(number, cells, Kind.HEADER, True)
            else:
                ragged = len(record) < least or not all(map(is_blank, record[full:]))
                garbled = any(isinstance(cell, str) and BAD_BYTES in cell for cell in record)
                yield Row(number, cells, Kind.DATA, ragged or garbled or isinstance(record, Doubtful))

    @cached_property
    def sample(self) -> list[list[str]]:
        """For each column, the texts that it holds in the first sound rows, without blanks."""
        rows = list(islice((row for row in self.rows() if row.kind is Kind.DATA), _SAMPLE_ROWS))
        sound = [row for row in rows if not row.damaged] or rows
        return [
            [text for row in sound if (text := cell_text(row.cells[index]).strip())]
            for index in range(len(self.columns))
        ]

    def column(self, wanted: str, parameter: str) -> int:
        """The index of the column that a user named, or numbered from 1, with the `parameter` of that name."""
        indices = matches(wanted, self.columns)
        if not indices:
            raise BaobianError(
                f"{self} has no column {quoted(wanted)}. It has {listed(filter(None, self.columns), 40)}.\nGive ",
                Parameter(parameter),
                " one of those, or a column's number.",
            )
        if len(indices) > 1:
            numbers = any_of(Parameter(parameter, index + 1) for index in indices[:5])
            raise BaobianError(f"{self} has several columns called {quoted(wanted)}.\nChoose one with ", *numbers, ".")
        return indices[0]

    def name(self, index: int) -> str:
        """What to call a column in a message: its header, else its number."""
        return self.columns[index].strip() or str(index + 1)

    def _repeats_header(self, record: Sequence[Cell]) -> bool:
        header = self._header
        if not header or len(record) < len(header) or header[-1] not in cell_text(record[len(header) - 1]):
            return False
        return _bare([cell_text(cell) for cell in record]) == header


def as_records(header: Sequence[str], rows: Iterable[Extended]) -> Iterator[Sequence[Cell]]:
    """The lines of a table to be written. A blank line stays one."""
    yield header
    for row, added in rows:
        yield [] if row.kind is Kind.GAP else [*row.cells, *added]


def check_width(table: Path | Source, width: int) -> None:
    if width > MAX_COLUMNS:
        raise BaobianError(
            f"{table} has over {MAX_COLUMNS:,} columns, which is the limit.\nSave it with one review a row."
        )


def _bare(names: Sequence[str]) -> list[str]:
    """Without trailing blanks, or the mark and quotes that an appended file starts with."""
    bare = [re.sub('^\ufeff?"?|"$', "", name.strip()) for name in names]
    while bare and not bare[-1]:
        bare.pop()
    return bare


def _survey(source: Source) -> tuple[int, int, list[int]]:
    """The number of the last record, the most cells that one fills, and the numbers of the doubtful ones."""
    end = width = 0
    doubtful = []
    for number, record in enumerate(source.records(), 1):
        if record:
            end = number
        if isinstance(record, Doubtful):
            doubtful.append(number)
        if len(record) > width:
            filled = (count for count in range(len(record), width, -1) if not is_blank(record[count - 1]))
            width = len(record) if len(record) > MAX_CELLS else next(filled, width)
            check_width(source, width)
    if not width and not source.fields:
        raise BaobianError(f"{source} is empty.\nCheck that the export finished, and that this is the right file.")
    return end, width, doubtful
