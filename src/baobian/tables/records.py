"""Formats whose rows name their own fields: JSON Lines, JSON and Parquet."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from baobian.errors import BaobianError
from baobian.tables.cells import ABSENT, Cell
from baobian.tables.decoding import open_text, read_lines
from baobian.tables.table import Source, check_width

MAX_JSON_CHARACTERS = 200_000_000  # one JSON value is read whole

_Record = Mapping[str, Cell] | str  # a string is a line that could not be read
_DECODER = json.JSONDecoder(strict=False)  # scrapers leave raw tabs in strings


def open_json(path: Path, encoding: str) -> Source:
    """Read one record a line or one array of them, whatever the extension promises."""
    with open_text(path, encoding) as lines:
        opening = [line.strip() for line in (lines.readline(1_000_000) for _ in range(20)) if line.strip()]
    whole = [line.endswith(("}", "},", '"')) and not isinstance(_parse_line(line), str) for line in opening]
    if not opening or (len(opening) > 1 and 2 * sum(whole) >= len(opening) and not opening[0].startswith("[")):
        return _source(path, f"JSON Lines, {encoding}", partial(_json_lines, path, encoding))
    records = _json_array(path, encoding)
    return _source(path, f"JSON, {encoding}", lambda: records)


def open_parquet(path: Path) -> Source:
    if find_spec("pyarrow") is None:
        raise BaobianError(f"{path} is a Parquet file, and pyarrow is not installed.\nRun: pip install pyarrow")
    arrow, parquet = import_module("pyarrow"), import_module("pyarrow.parquet")

    def records() -> Iterator[list[Cell]]:
        try:
            with parquet.ParquetFile(path) as file:
                for batch in file.iter_batches(batch_size=4096):
                    yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
        except (arrow.ArrowException, ValueError) as error:
            raise BaobianError(f"Cannot read {path} as Parquet: {error}\nExport it again, or as CSV.") from error

    next(records(), None)  # a damaged file is reported here
    return Source(path, "Parquet", records, fields=tuple(parquet.read_schema(path).names))


def _source(path: Path, description: str, read: Callable[[], Iterable[_Record]]) -> Source:
    """Give each key a column. A line that could not be read is kept in a cell past the last, so its row is ragged."""
    keys: dict[str, None] = {}
    for record in read():
        if not isinstance(record, str):
            keys |= dict.fromkeys(record)
            check_width(path, len(keys))

    def records() -> Iterator[list[Cell]]:
        for record in read():
            if isinstance(record, str):
                yield [*[ABSENT] * len(keys), record]
            else:
                yield [record.get(key, ABSENT) for key in keys]

    return Source(path, description, records, fields=tuple(keys))


def _json_lines(path: Path, encoding: str) -> Iterator[_Record]:
    return map(_parse_line, filter(str.strip, read_lines(path, encoding)))


def _parse_line(line: str) -> _Record:
    try:
        return _as_record(_DECODER.decode(line.lstrip("\ufeff").rstrip().removesuffix(",")))
    except (ValueError, RecursionError):
        return line.strip()


def _json_array(path: Path, encoding: str) -> list[_Record]:
    with open_text(path, encoding) as file:
        for _ in range(100):  # measured first, so that a refusal takes no memory
            file.read(MAX_JSON_CHARACTERS // 100)
        if file.read(1):
            raise BaobianError(
                f"{path} is one JSON value of over {MAX_JSON_CHARACTERS:,} characters, which is the limit.\n"
                "Save it as JSON Lines or CSV, which can be of any size."
            )
    try:
        with open_text(path, encoding) as file:
            value = _DECODER.decode(file.read())
    except (ValueError, RecursionError) as error:
        raise BaobianError(
            f"{path} is not valid JSON: {error}.\nMend that place, or save it with one object a line."
        ) from error
    if isinstance(value, dict):
        value = _unwrapped(path, value)
    return [_as_record(item) for item in (value if isinstance(value, list) else [value])]


def _unwrapped(path: Path, value: dict[str, object]) -> object:
    """The array in a service's answer, such as `{"total": 2, "reviews": [...]}`, else the object as one record."""
    arrays = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
    if len(arrays) > 1 or (not arrays and all(isinstance(item, list | dict) for item in value.values()) and value):
        raise BaobianError(
            f"{path} does not hold one array of reviews.\n"
            'Save it with an object for each review; in pandas, to_json(orient="records").'
        )
    return arrays[0] if arrays else value


def _as_record(value: object) -> _Record:
    if isinstance(value, dict):
        return value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else {"text": value}
