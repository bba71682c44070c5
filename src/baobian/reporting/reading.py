"""Read one or more exports as entries: the text, and the group, date, stars and label where there are any."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize, quoted
from baobian.reporting.duplicates import Repeats, author_column
from baobian.reporting.entry import Entry
from baobian.reviews import DEFAULT_OPTIONS, TableOptions, open_reviews
from baobian.tables.cells import Cell, as_text, matches
from baobian.tables.date_spellings import Order
from baobian.tables.dates import date_columns, read_dates
from baobian.tables.labels import LabelSet, read_labels
from baobian.tables.names import STARS, name_key
from baobian.tables.spellings import NO_LABEL, label_key
from baobian.tables.stars import read_stars, star_columns
from baobian.tables.table import Table

log = logging.getLogger(__name__)

_Rows = list[tuple[Entry, dict[int, str]]]  # each entry, with the few cells that are still to be read


@dataclass(frozen=True, slots=True)
class ExportOptions:
    """What the user said of the files. Dates and stars are looked for unless they are named."""

    table: TableOptions = DEFAULT_OPTIONS
    by: str | None = None
    dates: str | None = None
    date_order: Order | None = None
    as_of: date | None = None
    stars: str | None = None
    keep_duplicates: bool = False


@dataclass(slots=True)
class Export:
    """The entries of every file. `by` is the header of the groups' column, and `star_scales` each scale's top."""

    files: list[str]
    entries: list[Entry] = field(default_factory=list)
    duplicates: int = 0
    by: str | None = None
    star_scales: set[int] = field(default_factory=set)


def read_export(paths: Sequence[Path], options: ExportOptions, labels: LabelSet) -> Export:
    """Each file is read on its own terms, since two platforms agree on neither columns, dates nor stars."""
    paths = list({path.resolve(): path for path in paths}.values())
    names = [path.name for path in paths]
    export = Export([_writable(name) for name in (names if len(set(names)) == len(names) else map(str, paths))])
    repeats = Repeats(set())
    for path, name in zip(paths, export.files, strict=True):
        _read_file(path, name, options, labels, export, repeats)
    export.duplicates = repeats.count
    if repeats.count:
        log.info(
            "Left out %s: the same text, time and author. --keep-duplicates counts them.",
            pluralize(repeats.count, "duplicate"),
        )
    return export


def _read_file(
    path: Path, name: str, options: ExportOptions, labels: LabelSet, export: Export, repeats: Repeats
) -> None:
    reviews = open_reviews(path, options.table)
    table = reviews.table
    by_file = options.by is not None and options.by.lower() == "file" and not matches("file", table.columns)
    group = None if options.by is None or by_file else table.column(options.by, "by")
    label = None if options.table.label is None else table.column(options.table.label, "label")
    time = _choose(table, options.dates, "date", date_columns)
    stars = _choose(table, options.stars, "stars", star_columns)
    author = None if options.keep_duplicates else author_column(table)

    rows: _Rows = []
    for row, text in reviews:
        if text is not None and not repeats.is_repeat(text, row.cells, time, author):
            entry = Entry(name, row.number, _writable(text), flags=("damaged",) * row.damaged)
            entry.group = name if by_file else "" if group is None else _writable(row.cells[group])
            rows.append((entry, {at: as_text(row.cells[at]) for at in (time, stars, label) if at is not None}))
    export.entries += (entry for entry, _ in rows)
    export.by = export.by or (options.by if group is None else _writable(table.name(group)))
    if rows and time is not None:
        with _unless_named(options.dates, "No trend"):
            _add_dates(rows, table, time, options)
    if rows and stars is not None:
        with _unless_named(options.stars, "No stars"):
            export.star_scales.add(_add_stars(rows, table, stars))
    if rows and label is not None:
        _add_labels(rows, table, label, options.table.label_map, labels)


def _choose(table: Table, named: str | None, parameter: str, find: Callable[[Table], list[int]]) -> int | None:
    if named is not None:
        return table.column(named, parameter)
    places = find(table)
    if len(places) > 1:
        log.info(
            "%s could each be meant, so none is read. Choose with %s.",
            listed(map(table.name, places)),
            Parameter(parameter),
        )
    return places[0] if len(places) == 1 else None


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


def _add_dates(rows: _Rows, table: Table, place: int, options: ExportOptions) -> None:
    spellings = (cells[place] for _, cells in rows)
    dates = read_dates(spellings, _where(table, place), order=options.date_order, as_of=options.as_of)
    for entry, cells in rows:
        entry.dated = dates.get(cells[place])
    undated = sum(entry.dated is None for entry, _ in rows)
    rest = f"; {pluralize(undated, 'row')} with no usable date" if undated else ""
    log.info(
        "Dates from %s: %s to %s%s.", quoted(table.name(place)), min(dates.values()).day, max(dates.values()).day, rest
    )


def _add_stars(rows: _Rows, table: Table, place: int) -> int:
    reading = read_stars(_spellings(rows, place), _where(table, place))
    for entry, cells in rows:
        entry.stars = reading.stars.get(cells[place])
    log.info("Stars from %s, out of %d.", quoted(table.name(place)), reading.top)
    return reading.top


def _add_labels(rows: _Rows, table: Table, place: int, label_map: Mapping[str, str], labels: LabelSet) -> None:
    rating = name_key(table.columns[place]) in STARS
    reading = read_labels(_spellings(rows, place), label_map=label_map, known=labels, rating=rating)
    for entry, cells in rows:
        if (target := reading.targets.get(cells[place])) is not None:
            entry.label, entry.corrected = labels.names[target], True
        elif label_key(cells[place]) not in NO_LABEL and cells[place] in reading.targets:
            entry.flags = ("left_out", *entry.flags)
    if not any(entry.corrected for entry, _ in rows):
        raise BaobianError(f"{_where(table, place)} holds no labels.\nName another column with --label.")
    log.info("Labels from %s: %s. The model judges rows where it is blank.", quoted(table.name(place)), reading)


def _spellings(rows: _Rows, place: int) -> Counter[str]:
    """A damaged row's cells may have slid, and must not decide how the column is read."""
    sound = Counter(cells[place] for entry, cells in rows if "damaged" not in entry.flags)
    return sound or Counter(cells[place] for _, cells in rows)


def _where(table: Table, place: int) -> str:
    return f"The column {quoted(table.name(place))} of {table}"


def _writable(cell: Cell) -> str:
    """JSON can hold half of an emoji, which UTF-8 cannot."""
    return as_text(cell).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
