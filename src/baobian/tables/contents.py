"""Tell what a column holds from its cells: codes, verdicts, names or prose."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from baobian.tables.cells import is_figure
from baobian.tables.spellings import is_verdict

Grid: TypeAlias = Sequence[Sequence[str]]

_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d\u3400-\u9fff]+")
_TOKEN = re.compile(r"https?://\S+|(?=\S*[\d@_/])[!-~]+")  # a link, an id or an address
_PROPER_NAME = re.compile(r"[A-Z][\w'’-]*(?::? (?:[A-Z\d(][\w'’()-]*|of|and|the|in|for|[&-]))*|《[^》]*》")
_READ_CHARACTERS = 500
_MAX_CHOICES = 12
_MAX_CHOICE_WORDS = 4


def column_of(rows: Grid, index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row)]


def count_words(cell: str) -> int:
    """Two Chinese characters count as a word. Links, ids and what is mostly digits, as a date is, have none."""
    start = cell[:_READ_CHARACTERS]
    if is_token(start) or is_figure(start) or sum(map(str.isdigit, start)) > sum(map(str.isalpha, start)):
        return 0
    return len(_WORD.findall(start))


def is_token(cell: str) -> bool:
    return _TOKEN.fullmatch(cell[:_READ_CHARACTERS]) is not None


def is_code(cell: str) -> bool:
    """Whether a cell is a number, a date or a verdict, as no header and no sentence is."""
    return is_figure(cell) or is_verdict(cell)


def are_codes(cells: Sequence[str]) -> bool:
    values = [cell for cell in cells if cell.strip()]
    return sum(map(is_code, values)) > 0.7 * len(values)


def are_data(values: Sequence[str]) -> bool:
    """Numbers, dates or nested JSON, which are no review whatever their column is called."""
    return sum(is_figure(value) or value.startswith(('{"', '[{"')) for value in values) > 0.9 * len(values)


def are_verdicts(values: Sequence[str]) -> bool:
    return sum(map(is_verdict, values)) > 0.9 * len(values)


def are_names(values: Sequence[str]) -> bool:
    """Whether cells are proper names, such as "Ancient History", with a capital to each word."""
    names = [value for value in values if _PROPER_NAME.fullmatch(value[:_READ_CHARACTERS]) and not value.isupper()]
    several_words = sum(" " in name or name.startswith("《") for name in names)
    return len(names) > 0.9 * len(values) and several_words >= max(2, len(values) / 2)


def are_choices(values: Sequence[str]) -> bool:
    """Whether cells were picked from a short list, as in a form."""
    distinct = set(values)
    few = 0 < len(distinct) <= min(_MAX_CHOICES, len(values) / 5)
    return few and all(count_words(value) <= _MAX_CHOICE_WORDS for value in distinct)


def prose(values: Sequence[str]) -> float:
    """The mean number of freely written words in a cell, marked down where cells repeat, as products' names do."""
    if not values or are_names(values) or are_choices(values):
        return 0
    return sum(count_words(value) for value in set(values) if not is_verdict(value)) / len(values)


def wordiest_column(rows: Grid, width: int) -> int:
    return max(range(width), key=lambda index: sum(map(count_words, set(column_of(rows, index)))))
