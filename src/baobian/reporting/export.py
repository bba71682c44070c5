"""What the files say: the value that reading hands to annotating."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np

from baobian.reporting.columnar import Categorical, Days, Integers, Mask, Rows, Strings, take_rows

LEFT_OUT = -2  # in `Export.label`: the user's label for the row is one to leave out
NO_ASPECT = "none"  # in `Export.aspects`: the cell is blank


class Origin(NamedTuple):
    """A file or a frame, or one of several sheets. `star_scale` is the top of its ratings, if it has any."""

    file: str
    sheet: str | None = None
    star_scale: int | None = None


@dataclass(frozen=True, eq=False)
class Export:
    """The reviews of one or more tables. Every array has one item for each review.

    Attributes:
        origin: An index into `origins`.
        row: The row's number there, as a spreadsheet shows it.
        day: NaT where there is none. With `month_only`, it is the month's first, and stands for all of it.
        stars: One to five, whatever the file's own scale; 0 is unrated.
        label: The user's own verdict, as an index into the model's labels; else `NONE` or `LEFT_OUT`.
        fingerprint: Equal in two copies of one review, and 0 where the file can't tell a copy from a coincidence.
        columns: The columns to group or filter by, under the names that the user gave them.
        headers: What the files call each of those.
        aspects: The labels in a scored file's aspect columns, by key. Blank where a table lacks the column.
        duplicates: How many rows were left out as copies.
    """

    origins: tuple[Origin, ...]
    origin: Integers
    row: Integers
    text: Strings
    day: Days
    month_only: Mask
    stars: Integers
    label: Integers
    damaged: Mask
    fingerprint: Integers
    columns: dict[str, Categorical]
    headers: dict[str, str]
    aspects: dict[str, Categorical]
    duplicates: int = 0

    def __len__(self) -> int:
        return len(self.text)

    @property
    def used_origins(self) -> list[Origin]:
        return [self.origins[index] for index in np.flatnonzero(np.bincount(self.origin))]

    @property
    def files(self) -> list[str]:
        return list(dict.fromkeys(origin.file for origin in self.used_origins))

    def iso_date(self, review: int) -> str | None:
        day = self.day[review]
        return None if np.isnat(day) else str(np.datetime_as_string(day, "M" if self.month_only[review] else "D"))

    def take(self, rows: Rows) -> Self:
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        aspects = {key: column.take(rows) for key, column in self.aspects.items()}
        return replace(take_rows(self, rows), columns=columns, aspects=aspects)

    def without_duplicates(self) -> Self:
        """The first copy of each review."""
        kept = self.fingerprint == 0
        kept[np.unique(self.fingerprint, return_index=True)[1]] = True
        return replace(self.take(kept), duplicates=self.duplicates + int((~kept).sum()))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """One after another. A column that a part lacks is blank in its rows."""
        arrays: dict[str, Any] = {
            field.name: np.concatenate([getattr(part, field.name) for part in parts])
            for field in fields(cls)
            if isinstance(getattr(parts[0], field.name), np.ndarray)
        }
        earlier_origins = np.cumsum([0, *(len(part.origins) for part in parts[:-1])])
        arrays["origin"] += np.repeat(earlier_origins, [len(part) for part in parts])
        headers = {name: header for part in reversed(parts) for name, header in part.headers.items()}
        return cls(
            origins=tuple(origin for part in parts for origin in part.origins),
            columns={
                name: Categorical.of_names([cell for part in parts for cell in part._cells(part.columns, name)])
                for name in headers
            },
            headers=headers,
            aspects={
                key: Categorical.of(cell for part in parts for cell in part._cells(part.aspects, key))
                for key in dict.fromkeys(key for part in parts for key in part.aspects)
            },
            duplicates=sum(part.duplicates for part in parts),
            **arrays,
        )

    def _cells(self, columns: dict[str, Categorical], name: str) -> list[str]:
        return columns[name].cells() if name in columns else [""] * len(self)
