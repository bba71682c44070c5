"""Read a pandas or polars frame as a table. Neither library is imported: whoever has a frame has done that."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any, Literal, Protocol

from baobian.errors import BaobianError
from baobian.tables.cells import Cell, whole_number
from baobian.tables.table import Source

_CHUNK_ROWS = 4096


class Frame(Protocol):
    """A pandas or polars `DataFrame`."""

    @property
    def columns(self) -> Any: ...

    @property
    def shape(self) -> tuple[int, int]: ...


def frame_library(value: object) -> Literal["pandas", "polars"] | None:
    """The library whose `DataFrame` this is, if it is one."""
    for library in ("pandas", "polars"):
        if library in sys.modules and isinstance(value, sys.modules[library].DataFrame):
            return library
    return None


def open_frame(frame: Frame) -> Source:
    """Every row of the frame is a row of the table, and row number n is at position n - 1."""
    if (library := frame_library(frame)) is None:
        raise BaobianError(
            f"Expected a file's path or a pandas or polars DataFrame, and got {type(frame).__name__}.\n"
            "Make a DataFrame of it first, as to_frame() does of a Series and collect() of a LazyFrame."
        )
    rows = partial(_pandas_rows if library == "pandas" else _polars_rows, frame)
    return Source(None, library, rows, fields=tuple(map(_column_name, frame.columns)))


def _pandas_rows(frame: Any) -> Iterator[list[Cell]]:
    for start in range(0, len(frame), _CHUNK_ROWS):
        chunk = frame.iloc[start : start + _CHUNK_ROWS].astype(object)
        for row, missing in zip(chunk.to_numpy().tolist(), chunk.isna().to_numpy().tolist(), strict=True):
            yield [None if blank else _plain(cell) for cell, blank in zip(row, missing, strict=True)]


def _polars_rows(frame: Any) -> Iterator[list[Cell]]:
    for row in frame.iter_rows():
        yield list(map(_plain, row))


def _plain(cell: Any) -> Cell:
    """Python's own types for NumPy's. One blank makes a column of 5 stars 5.0, which a file would spell 5."""
    return whole_number(cell.tolist() if hasattr(cell, "tolist") else cell)


def _column_name(label: object) -> str:
    """pandas has labels of any type, and a tuple for each column under several header rows."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
