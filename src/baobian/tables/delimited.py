"""Split CSV, TSV and plain lines into cells, so that a stray quote or an unquoted comma loses no review."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

from baobian.tables.cells import is_figure
from baobian.tables.contents import Grid, are_codes, column_of, is_code, wordiest_column
from baobian.tables.names import is_known, names_text
from baobian.tables.spellings import is_unrated
from baobian.tables.table import MAX_CELLS, Doubtful

_DELIMITERS = "\t;,|"
_NO_DELIMITER = "\x1f"
_SAMPLE_LINES = 300
_SAMPLE_CHARACTERS = 500_000
_MAX_QUOTED_CHARACTERS = 10_000_000  # a quote still open after so many was never meant as one

# The limit is global, and its default of 131,072 would end the run at one long cell.
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True, slots=True)
class Dialect:
    """How lines are split, and what a sound row looks like.

    Attributes:
        delimiter: None where a row is one cell.
        width: The usual number of cells.
        coded: The columns of numbers, dates or verdicts.
        text: The column that surplus cells were most likely split from, if that can be told.
    """

    delimiter: str | None
    width: int = 1
    quoted: bool = True
    coded: tuple[int, ...] = ()
    text: int | None = None

    def fits(self, cells: Sequence[str]) -> bool:
        """Whether each coded column has a code, or nothing."""
        return all(is_code(cells[index]) or is_unrated(cells[index]) for index in self.coded)


def sniff(lines: Iterable[str], suffix: str) -> Dialect:
    """Choose the delimiter that makes a table of the first lines, if any does. Commas in sentences do not."""
    sample = list(_first_lines(lines))
    plain = suffix not in (".csv", ".tsv")
    best, best_merit = Dialect(None, quoted=not plain), (False, False, 0.0)
    for delimiter in _DELIMITERS:
        rows = list(split(sample, Dialect(delimiter)))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            continue
        header = next((row for row in rows[:30] if len(row) > 1 and _is_header(row)), None)
        width = len(header) if header else widths.most_common(1)[0][0]
        full = [row for row in rows if len(row) == width]
        share = len(full) / (len(rows) - rows.index(full[0]))
        steady = share > 0.6 and len(full) >= len(rows) / 2
        coded = tuple(index for index in range(width) if are_codes(column_of(full[1:] or full, index)))
        expected = delimiter == "\t" or not (plain or names_text(sample[0]) or len(rows[0]) < width)
        named = header is not None and (header is rows[0] or (share > 0.3 and len(full) > 1))
        merit = (named, steady and bool(coded), share)
        if (named or (steady and (coded or expected))) and merit > best_merit:
            # A first row that is wider than the rest may be the header, and they may lack their last cells.
            text = _text_column(full, header or ()) if header or len(rows[0]) <= width else None
            best, best_merit = Dialect(delimiter, width, coded=coded, text=text), merit
    return best


def split(lines: Iterable[str], dialect: Dialect) -> Iterator[list[str]]:
    """Yield each record's cells, and `[]` for a blank line. A record is cut one cell past `MAX_CELLS`."""
    if not dialect.quoted:
        yield from ([text] if (text := line.rstrip("\r\n")) else [] for line in lines)
        return
    for cells in _records(iter(lines), dialect):
        yield _rejoined(cells, dialect)


def _first_lines(lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for count, line in enumerate(filter(str.strip, lines), 1):
        yield line
        if count == _SAMPLE_LINES or (size := size + len(line)) > _SAMPLE_CHARACTERS:
            return


def _text_column(rows: Grid, header: Sequence[str]) -> int:
    named = [index for index, name in enumerate(header) if names_text(name)]
    return named[-1] if named else wordiest_column(rows, len(rows[0]))


def _records(source: Iterator[str], dialect: Dialect) -> Iterator[list[str]]:
    delimiter = dialect.delimiter or _NO_DELIMITER
    for first in source:
        line: str | None = first
        while line is not None:
            if '"' not in line:
                yield _split_plainly(line, delimiter)
                break
            taken: list[str] = []
            cells = _parse(_recorded(chain([line], source), taken), delimiter)
            enclosed = _enclosed_rows(taken, dialect)
            if cells is not None and not (enclosed and _are_surely_rows(enclosed, dialect)):
                yield Doubtful(cells) if len(enclosed) > (1 if dialect.coded else 2) else cells
                break
            # The line that exposed the stray quote may well open a sound record of its own.
            line = taken.pop() if len(taken) > 1 else None
            yield from (_split_alone(one, delimiter, dialect.width) for one in taken)


def _is_header(row: list[str]) -> bool:
    brief = all(len(cell) < 60 for cell in row)
    return sum(map(is_known, row)) > 1 or (brief and any(map(names_text, row)))


def _parse(lines: Iterable[str], delimiter: str, escape: str | None = None, strict: bool = True) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=delimiter, escapechar=escape, strict=strict))[: MAX_CELLS + 1]
    except csv.Error:
        return None


def _recorded(lines: Iterator[str], taken: list[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        taken.append(line)
        yield line
        if (size := size + len(line)) > _MAX_QUOTED_CHARACTERS:
            return


def _enclosed_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    """The rows that the lines of one quoted record would be, if its quotes were stray. Empty unless all are sound."""
    if len(lines) == 1 or dialect.delimiter is None or dialect.width == 1:
        return []
    rows = []
    for line in filter(str.strip, lines):
        cells = _split_plainly(line, dialect.delimiter)
        if dialect.coded and dialect.delimiter != "\t":
            cells = _rejoined(cells, dialect)
        if len(cells) != dialect.width or not dialect.fits(cells):
            return []
        rows.append(cells)
    return rows


def _are_surely_rows(rows: Grid, dialect: Dialect) -> bool:
    """A review of several lines holds no tabs, but may number its points, as in "1,fast" and "2,quiet"."""
    coded = [index for index in dialect.coded if all(is_code(row[index]) for row in rows)]
    if dialect.delimiter == "\t" or coded != [0]:
        return dialect.delimiter == "\t" or bool(coded)
    ids = [row[0] for row in rows]
    if all(len(each) > 3 and is_figure(each) for each in ids):
        return True
    numbers = [int(each) for each in ids if each.isdecimal() and len(each) <= 4]
    counts_on = len(numbers) == len(ids) and all(after == before + 1 for before, after in pairwise(numbers))
    return counts_on and not rows[0][1].startswith('"1')


def _rejoined(cells: list[str], dialect: Dialect) -> list[str]:
    """Put together a text that was split at its own unquoted commas, if that makes the row sound."""
    if (start := dialect.text) is None or dialect.delimiter is None or not dialect.width < len(cells) <= MAX_CELLS:
        return cells
    spare_blanks = not any(map(str.strip, cells[dialect.width :]))
    if dialect.fits(cells) and (spare_blanks or any(index > start for index in dialect.coded)):
        return cells
    end = start + len(cells) - dialect.width + 1
    mended = [*cells[:start], dialect.delimiter.join(cells[start:end]), *cells[end:]]
    return Doubtful(mended) if dialect.fits(mended) else cells


def _split_plainly(line: str, delimiter: str) -> list[str]:
    return text.split(delimiter, MAX_CELLS) if (text := line.rstrip("\r\n")) else []


def _split_alone(line: str, delimiter: str, width: int) -> list[str]:
    """Read a line with faulty quoting in the first way that fills the row."""
    text, bare = line.rstrip("\r\n"), _split_plainly(line, delimiter)
    if not bare or len(bare) > MAX_CELLS:
        return bare
    readings = _parse([text], delimiter), _parse([text], delimiter, "\\"), bare, _parse([text], delimiter, strict=False)
    return next((cells for cells in readings if cells and len(cells) == width), bare)
