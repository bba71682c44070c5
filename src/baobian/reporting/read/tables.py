"""Read one table: the text, and the date, stars, label and groups where there are any."""

import datetime
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize, quoted
from baobian.model.heads import SIDES
from baobian.reporting.columnar import NONE, Categorical, strings
from baobian.reporting.export import LEFT_OUT, NO_ASPECT, Export, Origin
from baobian.reporting.read.duplicates import fingerprints, identifying_columns
from baobian.reviews import DEFAULT_OPTIONS, Reviews, TableOptions
from baobian.tables.cells import Cell, cell_text, matches
from baobian.tables.date_spellings import Dated, Order
from baobian.tables.dates import date_columns, read_dates
from baobian.tables.labels import LabelSet, read_labels
from baobian.tables.names import STARS, name_key
from baobian.tables.spellings import NO_LABEL, label_key
from baobian.tables.stars import read_stars, star_columns
from baobian.tables.table import Table

log = logging.getLogger(__name__)

_ASPECT_COLUMN = re.compile(r"aspect_(.+)")  # as `score` names it, after any prefix
_ASPECT_LABELS = LabelSet(SIDES, (-1.0, 0.0, 1.0))


@dataclass(frozen=True, slots=True)
class ExportOptions:
    """What the user said of the tables. Dates and stars are looked for unless they are named.

    Attributes:
        columns: The columns to keep for grouping and filtering, each with the parameter that named it.
            "file" and "sheet" say where a row is from, unless a column has that name.
    """

    table: TableOptions = DEFAULT_OPTIONS
    columns: Mapping[str, str] = field(default_factory=dict)
    date: str | None = None
    date_order: Order | None = None
    as_of: datetime.date | None = None
    stars: str | None = None
    keep_duplicates: bool = False


def read_table(reviews: Reviews, origin: Origin, options: ExportOptions, labels: LabelSet) -> Export:
    table = reviews.table
    own = {"file": origin.file, "sheet": table.source.sheet or origin.file}
    built_in = {name for name in options.columns if name.lower() in own and not matches(name, table.columns)}
    kept = {name: table.column(name, parameter) for name, parameter in options.columns.items() if name not in built_in}
    label = None if options.table.label is None else table.column(options.table.label, "label")
    time = _choose(table, options.date, "date", date_columns)
    stars = _choose(table, options.stars, "stars", star_columns)
    identifying = identifying_columns(table)
    scored = {
        found[1]: index for index, name in enumerate(table.columns) if (found := _ASPECT_COLUMN.search(name.strip()))
    }
    rows = _Rows(reviews, [time, stars, label, *kept.values(), *identifying.values(), *scored.values()])

    dates: Sequence[Dated | None] = [None] * len(rows)
    ratings, verdicts = [0] * len(rows), [NONE] * len(rows)
    if rows and time is not None:
        with _unless_named(options.date, "No trend"):
            dates = rows.dates(time, options)
    if rows and stars is not None:
        with _unless_named(options.stars, "No stars"):
            ratings, top = rows.stars(stars)
            origin = origin._replace(star_scale=top)
    if rows and label is not None:
        verdicts = rows.labels(label, options.table.label_map, labels)
    aspects = {}
    for key, index in scored.items():
        with _unless_named(None, f"No corrections from {quoted(table.name(index))}"):
            aspects[key] = Categorical.of(rows.aspect(index))
    identity = {role: rows.cells[index] for role, index in {**identifying, "time": time}.items() if index is not None}
    columns = {name: list(map(writable, rows.cells[index])) for name, index in kept.items()}
    columns |= {name: [own[name.lower()]] * len(rows) for name in built_in}
    return Export(
        origins=(origin,),
        origin=np.zeros(len(rows), np.int64),
        row=np.array(rows.numbers, np.int64),
        text=strings(rows.texts),
        day=np.array([dated and dated.day for dated in dates], "datetime64[D]"),
        month_only=np.array([bool(dated and dated.month_only) for dated in dates], bool),
        stars=np.array(ratings, np.int8),
        label=np.array(verdicts, np.int32),
        damaged=np.array(rows.damaged, bool),
        fingerprint=fingerprints(rows.texts, identity),
        columns={name: Categorical.of(cells) for name, cells in columns.items()},
        headers={name: writable(table.name(kept[name])) if name in kept else name for name in options.columns},
        aspects=aspects,
    )


def writable(cell: Cell) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return cell_text(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


class _Rows:
    """A table's reviews, with the cells of the few other columns that the report reads."""

    def __init__(self, reviews: Reviews, columns: Sequence[int | None]) -> None:
        self._table = reviews.table
        self.texts, self.numbers, self.damaged = list[str](), list[int](), list[bool]()
        self.cells: dict[int, list[str]] = {index: [] for index in columns if index is not None}
        for row, text in reviews:
            if text is not None:
                self.texts.append(writable(text))
                self.numbers.append(row.number)
                self.damaged.append(row.damaged)
                for index, cells in self.cells.items():
                    cells.append(cell_text(row.cells[index]))

    def __len__(self) -> int:
        return len(self.texts)

    def dates(self, index: int, options: ExportOptions) -> list[Dated | None]:
        read = read_dates(self.cells[index], self._described(index), order=options.date_order, as_of=options.as_of)
        dates = [read.get(cell) for cell in self.cells[index]]
        rest = f"; {pluralize(dates.count(None), 'row')} with no usable date" if None in dates else ""
        log.info("Dates from %s: %s to %s%s.", self._name(index), min(read.values()).day, max(read.values()).day, rest)
        return dates

    def stars(self, index: int) -> tuple[list[int], int]:
        reading = read_stars(self._spellings(index), self._described(index))
        log.info("Stars from %s, out of %d.", self._name(index), reading.top)
        return [reading.stars.get(cell, 0) for cell in self.cells[index]], reading.top

    def labels(self, index: int, label_map: Mapping[str, str], labels: LabelSet) -> list[int]:
        rating = name_key(self._table.columns[index]) in STARS
        reading = read_labels(self._spellings(index), label_map=label_map, known=labels, rating=rating)
        targets = {
            spelling: LEFT_OUT if target is None else target
            for spelling, target in reading.targets.items()
            if target is not None or label_key(spelling) not in NO_LABEL
        }
        if targets:
            log.info("Labels from %s: %s. The model judges rows where it is blank.", self._name(index), reading)
        return [targets.get(cell, NONE) for cell in self.cells[index]]

    def aspect(self, index: int) -> list[str]:
        """A damaged row's cell may have slid, and says nothing."""
        spellings = Counter({cell: count for cell, count in self._spellings(index).items() if cell.strip()})
        targets = read_labels(spellings, known=_ASPECT_LABELS).targets if spellings else {}
        labels = {cell: NO_ASPECT if target is None else SIDES[target] for cell, target in targets.items()}
        cells = zip(self.cells[index], self.damaged, strict=True)
        return ["" if damaged else labels.get(cell, NO_ASPECT) for cell, damaged in cells]

    def _spellings(self, index: int) -> Counter[str]:
        """A damaged row's cells may have slid, and must not decide how the column is read."""
        sound = Counter(cell for cell, damaged in zip(self.cells[index], self.damaged, strict=True) if not damaged)
        return sound or Counter(self.cells[index])

    def _name(self, index: int) -> str:
        return quoted(self._table.name(index))

    def _described(self, index: int) -> str:
        return f"The column {self._name(index)} of {self._table}"


def _choose(table: Table, named: str | None, parameter: str, find: Callable[[Table], list[int]]) -> int | None:
    if named is not None:
        return table.column(named, parameter)
    found = find(table)
    if len(found) > 1:
        names = listed(map(table.name, found))
        log.info("%s could each be meant, so none is read. Choose with %s.", names, Parameter(parameter))
    return found[0] if len(found) == 1 else None


@contextmanager
def _unless_named(named: str | None, loss: str) -> Iterator[None]:
    """A column that nobody asked for costs the report a section, and does not stop it."""
    try:
        yield
    except BaobianError as error:
        if named is not None:
            raise
        parts = [part.replace("\n", " ") if isinstance(part, str) else part for part in error.args]
        log.info("%s: " + "%s" * len(parts), loss, *parts)
