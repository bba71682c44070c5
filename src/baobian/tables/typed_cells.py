"""Turn the stars and dates of a text file into numbers and dates, which a spreadsheet can sort, sum and chart."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, time
from functools import partial

from baobian.errors import BaobianError
from baobian.tables.cells import Cell
from baobian.tables.date_spellings import Dated
from baobian.tables.dates import date_columns, read_dates
from baobian.tables.stars import star_columns
from baobian.tables.table import Extended, Table

# Only cells that say nothing more are converted: a zone, a place or "out of 5" would be lost.
_NUMBER = re.compile(r"(?:10|[0-9])(?:\.[0-9]{1,3})?")
_DATE = re.compile(
    r"(?P<day>\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}年\d\d?月\d\d?日"
    r"|[a-z]{3,9}\.? \d\d?, \d{4}|\d\d?[- ][a-z]{3,9}[- ]\d{4})"
    r"(?:[ T](?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?",
    re.IGNORECASE,
)


def with_types(table: Table, rows: Iterable[Extended]) -> Iterator[Extended]:
    converters: dict[int, Callable[[str], Cell]] = dict.fromkeys(star_columns(table), _as_number)
    for index in date_columns(table):
        with suppress(BaobianError):  # 01/03/2026 stays text unless the column shows which is the month
            converters[index] = partial(_as_date, _days(table, index))
    for row, added in rows:
        cells = list(row.cells)
        for index, convert in converters.items():
            if isinstance(cell := cells[index], str):
                cells[index] = convert(cell)
        yield row._replace(cells=cells), added


def _days(table: Table, index: int) -> dict[str, Dated]:
    dates = (_DATE.fullmatch(cell.strip()) for row in table.rows() if isinstance(cell := row.cells[index], str))
    return read_dates((found["day"] for found in dates if found), table.name(index))


def _as_number(text: str) -> Cell:
    return float(text) if _NUMBER.fullmatch(text.strip()) else text


def _as_date(days: Mapping[str, Dated], text: str) -> Cell:
    found = _DATE.fullmatch(text.strip())
    if not found or (dated := days.get(found["day"])) is None or dated.month_only:
        return text
    if not found["hour"]:
        return dated.day
    hour, minute, second = (int(found[unit] or 0) for unit in ("hour", "minute", "second"))
    return datetime.combine(dated.day, time(hour, minute, second))
