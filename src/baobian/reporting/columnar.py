"""Tables that hold an array for each column."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Mask: TypeAlias = NDArray[np.bool_]
Integers: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Strings: TypeAlias = NDArray[np.object_]
Days: TypeAlias = NDArray[np.datetime64]
Rows: TypeAlias = Mask | Integers  # some of a table's rows, as NumPy takes them

NONE = -1  # in a column of indices

_Table = TypeVar("_Table", bound="DataclassInstance")


@dataclass(frozen=True, eq=False)
class Categorical:
    """A column whose cells repeat: each row's code is an index into `values`."""

    codes: Integers
    values: tuple[str, ...]

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        values: dict[str, int] = {}
        return cls(np.array([values.setdefault(cell, len(values)) for cell in cells], np.int32), tuple(values))

    @classmethod
    def of_names(cls, cells: Sequence[str]) -> Self:
        """`Kettle`, `kettle ` and `Ｋettle.` are one value, which takes the commonest spelling."""
        counts = Counter(cell.strip() for cell in cells)
        keys = {spelling: value_key(spelling) for spelling in counts}
        commonest = {keys[spelling]: spelling for spelling, _ in reversed(counts.most_common())}
        return cls.of(commonest[keys[cell.strip()]] for cell in cells)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def cells(self) -> list[str]:
        return [self.values[code] for code in self.codes.tolist()]

    def counts(self) -> dict[str, int]:
        """How many rows hold each value, the commonest first."""
        counts = np.bincount(self.codes)
        return {self.values[code]: int(counts[code]) for code in np.argsort(-counts, kind="stable") if counts[code]}

    def is_in(self, names: Iterable[str]) -> Mask:
        """The rows that hold any of the names, whatever the case and spacing."""
        keys = set(map(value_key, names))
        wanted: Mask = np.array([value_key(value) in keys for value in self.values], bool)
        return wanted[self.codes]

    def take(self, rows: Rows) -> Self:
        return replace(self, codes=self.codes[rows])


def value_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(" .。").split())


def strings(texts: Iterable[str]) -> Strings:
    return np.fromiter(texts, object)


def take_rows(table: _Table, rows: Rows) -> _Table:
    """A dataclass with only those rows in each of its columns."""
    taken: dict[str, Any] = {}
    for field in fields(table):
        if isinstance(column := getattr(table, field.name), np.ndarray):
            taken[field.name] = column[rows]
        elif isinstance(column, Categorical):
            taken[field.name] = column.take(rows)
    return replace(table, **taken)


def append_rows(table: _Table, later: _Table) -> _Table:
    """A dataclass with the rows of another after its own, in each of its columns."""
    joined: dict[str, Any] = {}
    for field in fields(table):
        column, rest = getattr(table, field.name), getattr(later, field.name)
        if isinstance(column, np.ndarray):
            joined[field.name] = np.concatenate([column, rest])
        elif isinstance(column, Categorical):
            joined[field.name] = Categorical.of(column.cells() + rest.cells())
    return replace(table, **joined)
