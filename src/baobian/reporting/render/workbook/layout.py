"""What a sheet holds, apart from how a file stores it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, NamedTuple, TypeAlias

Value: TypeAlias = str | int | float | date | None
Style: TypeAlias = Literal["text", "prose", "line", "count", "number", "share", "heat", "date"]


class Column(NamedTuple):
    """`value` gives its cell for one of the sheet's items. Prose wraps, and a line is cut off at the cell's edge."""

    header: str
    style: Style
    value: Callable[[Any], Value]


class Chart(NamedTuple):
    """It draws the sheet's first `limit` items, or all, and names them by the first column.

    Attributes:
        series: The columns to draw, each with its colour. A ring draws one column, with a colour for each item.
    """

    kind: Literal["ring", "bars", "stacked", "lines"]
    title: str
    series: Sequence[tuple[Column, str | Sequence[str]]]
    limit: int | None = None


@dataclass(frozen=True, slots=True)
class Sheet:
    """A table with one row for each item. With no title, its header is the first row, as a pivot wants it.

    Attributes:
        name: Our own word, never a user's, since Excel restricts these.
        lead: Sentences between the title and the table.
        notes: Sentences below the table.
    """

    name: str
    columns: Sequence[Column]
    items: Iterable[Any]
    title: str = ""
    subtitle: str = ""
    lead: Sequence[str] = ()
    notes: Sequence[str] = ()
    chart: Chart | None = None
