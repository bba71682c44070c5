"""An uploaded file: which of its columns is what, and its reviews once that is settled."""

import datetime
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from baobian.errors import BaobianError
from baobian.reporting.columnar import Categorical
from baobian.reporting.export import Export
from baobian.reporting.read import ExportOptions, read_export
from baobian.reporting.read.duplicates import identifying_columns
from baobian.reviews import LabelSet, TableOptions
from baobian.tables.cells import matches
from baobian.tables.columns import text_columns
from baobian.tables.contents import are_data, are_verdicts
from baobian.tables.date_spellings import Order
from baobian.tables.dates import date_columns
from baobian.tables.reading import open_table
from baobian.tables.stars import read_ratings, star_columns
from baobian.tables.table import Table

GROUP, FILE = "group", "file"  # the columns that every project's export has
Encoding = Literal["utf-8", "gb18030", "big5", "utf-16", "cp1252"]

_ROLES = ("text", "date", "stars", "group")
_MAX_GUESSED_GROUPS = 50


class Choices(Struct, frozen=True):
    """How to read a file. A column is its name; "" is no column, and None is a question that is still open.

    Attributes:
        rival: The reviews are only to compare with, and stay out of the project's own figures.
    """

    sheet: str | None = None
    encoding: Encoding | None = None
    text: tuple[str, ...] = ()
    date: str | None = ""
    date_order: Order | None = None
    as_of: datetime.date | None = None
    stars: str | None = ""
    group: str = ""
    rival: bool = False

    @property
    def open_questions(self) -> list[str]:
        answers = {"text": self.text or None, "date": self.date, "stars": self.stars}
        return [name for name, answer in answers.items() if answer is None]


@dataclass(frozen=True)
class File:
    """`name` is the user's, and `path` ours. Once it is scored, `added` and `repeated` count its rows."""

    id: int
    name: str
    path: Path
    choices: Choices
    added: int | None = None
    repeated: int | None = None

    @property
    def waiting(self) -> bool:
        return self.added is None

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except BaobianError as error:
            parts = (part.replace(str(self.path), self.name) if isinstance(part, str) else part for part in error.args)
            raise type(error)(*parts) from error

    def open(self) -> Table:
        choices = self.choices
        with self.named_in_errors():
            return open_table(self.path, sheet=choices.sheet, encoding=choices.encoding, wanted=choices.text)

    def read(self) -> Export:
        """All its reviews, with any repeats, and with the columns `GROUP` and `FILE`."""
        choices = self.choices
        options = ExportOptions(
            table=TableOptions.of(text=choices.text, sheet=choices.sheet, encoding=choices.encoding),
            columns={choices.group: "by"} if choices.group else {},
            date=choices.date or None,
            date_order=choices.date_order,
            as_of=choices.as_of,
            stars=choices.stars or None,
            keep_duplicates=True,
        )
        with self.named_in_errors():
            export = read_export([self.path], options, LabelSet((), None))
        first = np.zeros(len(export), np.int32)
        return replace(
            export,
            origins=tuple(origin._replace(file=self.name) for origin in export.origins),
            # The reader looks for dates and stars unless they are named, and here the user may have turned them down.
            day=export.day if choices.date else np.full_like(export.day, "NaT"),
            month_only=export.month_only & bool(choices.date),
            stars=export.stars * bool(choices.stars),
            columns={
                GROUP: export.columns.get(choices.group, Categorical(first, ("",))),
                FILE: Categorical(first, (self.name,)),
            },
            headers={GROUP: export.headers.get(choices.group, ""), FILE: FILE},
        )


def column_names(table: Table) -> list[str]:
    """What `Choices` calls each column: its header, or its number where that would not tell it apart."""
    return [
        name if name.strip() and matches(name, table.columns) == [index] else str(index + 1)
        for index, name in enumerate(table.columns)
    ]


def guess_choices(file: File, earlier: Sequence[Choices] = ()) -> Choices:
    """The columns that were chosen for an `earlier` file, if this one has them, else those that a report would take."""
    kept = Choices(sheet=file.choices.sheet, encoding=file.choices.encoding, rival=file.choices.rival)
    try:
        table = replace(file, choices=kept).open()
    except BaobianError as error:
        if error.parameter == "encoding":  # a question for the user, and no reason to refuse the file
            return kept
        raise
    names = column_names(table)

    def only(indices: Sequence[int]) -> str | None:
        return None if len(indices) > 1 else names[indices[0]] if indices else ""

    text: Sequence[int] = ()
    with suppress(BaobianError):
        text = text_columns(table)
    dates = date_columns(table)
    stars = [index for index in star_columns(table) if read_ratings(Counter(table.sample[index]))]
    group = _likeliest_group(table, [*text, *dates, *stars])
    guess = structs.replace(
        kept,
        text=tuple(names[index] for index in text),
        date=only(dates),
        stars=only(stars),
        group="" if group is None else names[group],
    )
    for known in reversed(earlier):
        if known.text and {*known.text, known.date, known.stars, known.group} <= {*names, ""}:
            return structs.replace(guess, **{role: getattr(known, role) for role in _ROLES if getattr(known, role)})
    return guess


def _likeliest_group(table: Table, taken: Sequence[int]) -> int | None:
    """The product, else the first column that holds a few names, each several times."""
    product = identifying_columns(table).get("product")
    candidates = [
        index
        for index, values in enumerate(table.sample)
        if index not in taken
        and 1 < len(set(values)) <= min(len(values) / 2, len(values) if index == product else _MAX_GUESSED_GROUPS)
        and not (are_data(values) or are_verdicts(values))
    ]
    return product if product in candidates else next(iter(candidates), None)
