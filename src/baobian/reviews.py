"""A table read as reviews: each row with its text and, for training and evaluation, its label."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, pluralize, quoted
from baobian.tables.cells import cell_text
from baobian.tables.columns import label_column, text_columns, unread_prose
from baobian.tables.contents import are_data
from baobian.tables.formulas import unguarded
from baobian.tables.labels import LabelSet, read_labels
from baobian.tables.names import STARS, name_key
from baobian.tables.reading import TableLike, open_table
from baobian.tables.table import Kind, Row, Table
from baobian.text import is_placeholder
from baobian.text.intake import reason_to_skip

__all__ = [
    "Column",
    "LabelMap",
    "LabelSet",
    "LabelledTexts",
    "Review",
    "Reviews",
    "TableLike",
    "TableOptions",
    "open_reviews",
    "read_labelled",
]

Column: TypeAlias = str | int  # a column's name, or its number from 1
LabelMap: TypeAlias = Mapping[Any, str | int | None]  # None leaves a label's rows out

_NAMED_ROWS = 10

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TableOptions:
    """What the user said of a table. Whatever is left out is found from the file."""

    text: tuple[str, ...] = ()
    label: str | None = None
    label_map: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None

    @classmethod
    def of(
        cls,
        *,
        text: Column | Sequence[Column] | None = None,
        label: Column | None = None,
        label_map: LabelMap | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Gather the keyword arguments that every job shares."""
        if not isinstance(label_map, Mapping | None):
            example = Parameter("label_map", {0: "negative", 1: "positive"})
            raise BaobianError(Parameter("label_map"), " takes a mapping.\nWrite it as in ", example, ".")
        columns = [] if text is None else [text] if isinstance(text, str | int) else text
        return cls(
            text=tuple(map(str, columns)),
            label=None if label is None else str(label),
            label_map={str(old): cell_text(new) for old, new in (label_map or {}).items()},
            sheet=None if sheet is None else str(sheet),
            encoding=encoding,
        )


DEFAULT_OPTIONS = TableOptions()


class Review(NamedTuple):
    """A row and its joined text, which is None where the row is a further header or a blank line."""

    row: Row
    text: str | None


@dataclass(frozen=True, slots=True)
class Reviews:
    """Streams a table's rows, as often as it is iterated. `table.column` finds any other column in `row.cells`."""

    table: Table
    text_columns: tuple[int, ...]

    def __iter__(self) -> Iterator[Review]:
        for row in self.table.rows():
            parts = [unguarded(row.cells[index]) for index in self.text_columns]
            yield Review(row, _joined(parts) if row.kind is Kind.DATA else None)


@dataclass(frozen=True, slots=True)
class LabelledTexts:
    """Texts, and for each its index into `labels`."""

    texts: list[str]
    targets: NDArray[np.int64]
    labels: LabelSet


def open_reviews(source: TableLike, options: TableOptions = DEFAULT_OPTIONS) -> Reviews:
    """Open a table, find its text, and say what was found."""
    label = [] if options.label is None else [options.label]
    table = open_table(source, sheet=options.sheet, encoding=options.encoding, wanted=[*options.text, *label])
    taken = [table.column(name, "label") for name in label]
    columns = text_columns(table, options.text, taken)
    _describe(table, columns)
    if not options.text and (unread := unread_prose(table, [*columns, *taken])):
        log.info(
            "Text was not read from %s. To read it, name every column to join with %s.",
            listed(map(table.name, unread)),
            Parameter("text"),
        )
    return Reviews(table, columns)


def read_labelled(
    source: TableLike, options: TableOptions = DEFAULT_OPTIONS, *, known: LabelSet | None = None
) -> LabelledTexts:
    """Read the rows that have both a text and a label: as labels of their own, or matched to those of `known`."""
    return find_labelled(open_reviews(source, options), options, known=known)[0]


def find_labelled(
    reviews: Reviews, options: TableOptions, *, known: LabelSet | None = None
) -> tuple[LabelledTexts, list[int]]:
    """As `read_labelled`, for a table that is open, and with each text's row number."""
    table = reviews.table
    named = options.label
    column = label_column(table, reviews.text_columns) if named is None else table.column(named, "label")
    found: list[tuple[int, str, str]] = []
    counts: Counter[str] = Counter()
    left_out: Counter[str] = Counter()
    for row, text in reviews:
        if text is None:
            continue
        if reason := reason_to_skip(text):
            left_out[reason] += 1
            continue
        found.append((row.number, text, spelling := unguarded(row.cells[column])))
        if not row.damaged:  # its cells may have slid, and must not invent a label
            counts[spelling] += 1

    rating = name_key(table.columns[column]) in STARS
    reading = read_labels(counts, label_map=options.label_map, known=known, rating=rating)
    numbers, texts, targets = [], [], []
    for number, text, spelling in found:
        if (target := reading.targets.get(spelling)) is None:
            left_out["with no label to use" if spelling in counts else "damaged"] += 1
        else:
            numbers.append(number)
            texts.append(text)
            targets.append(target)

    name = quoted(table.name(column))
    if not texts:
        raise BaobianError(
            f"No row of {table} has both a text and a label in {name}.\nCheck the file, or name its columns with ",
            Parameter("text"),
            " and ",
            Parameter("label"),
            ".",
        )
    if known is None and len(reading.labels.names) < 2:
        raise BaobianError(
            f"{table} has one label in {name}: {listed(reading.labels.names)}. A model needs two or more.\n"
            "Add rows with another label, or name another column with ",
            Parameter("label"),
            ".",
        )
    log.info("Labels from %s: %s.", name, reading)
    if named is None and f"{table.columns[column]}_confidence" in table.columns:
        log.warning(
            "%s holds a model's own verdicts. Unless you corrected them, name true labels with %s.",
            name,
            Parameter("label"),
        )
    if left_out:
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.most_common())
        log.info("Left out %s: %s.", pluralize(left_out.total(), "row"), reasons)
    return LabelledTexts(texts, np.array(targets, dtype=np.int64), reading.labels), numbers


def _describe(table: Table, columns: Sequence[int]) -> None:
    """Say how a table was read, and what in it deserves a look."""
    layout = [table.source.description]
    if not table.has_header:
        layout.append("no header")
    elif table.first_row > 2:
        layout.append(f"header on row {table.first_row - 1}")
    log.info("Reading %s (%s): text from %s.", table, ", ".join(layout), listed(map(table.name, columns)))
    if table.titles:
        log.info("Left out %s above the header: %s.", pluralize(len(table.titles), "row"), listed(table.titles, 5))
    if rows := table.doubtful:
        more = f" and {len(rows) - _NAMED_ROWS:,} more" if len(rows) > _NAMED_ROWS else ""
        numbers = f"{'row' if len(rows) == 1 else 'rows'} {', '.join(map(str, rows[:_NAMED_ROWS]))}{more}"
        log.warning("Check %s, flagged as damaged: quotes around a text seem to be missing or stray.", numbers)
    for index in columns:
        if are_data(values := table.sample[index]):
            log.warning(
                "%s holds values such as %s, and no words to judge. Name a column of text with %s.",
                quoted(table.name(index)),
                quoted(values[0]),
                Parameter("text"),
            )


def _joined(parts: Sequence[str]) -> str:
    """The buyer's own words. Where there are none, the platform's are kept, so that the row is flagged for them."""
    if len(parts) == 1:
        return parts[0]
    written = [part for part in parts if part.strip()]
    own = dict.fromkeys(part for part in written if not is_placeholder(part))
    return "\n".join(own or written[:1])
