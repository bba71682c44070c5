"""What a cell holds, as text to score or to compare."""

import json
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from itertools import count
from typing import TypeAlias

Cell: TypeAlias = object  # str in text formats; workbooks, JSON and Parquet keep their own types


class Missing(Enum):
    """A cell that its row lacks, which JSON tells apart from null."""

    ABSENT = "absent"


ABSENT = Missing.ABSENT

_FIGURE = re.compile(r"[-+−$€£¥￥(]?\d[\d\s.,:/+%)TZeE年月日时分秒-]*")


def cell_text(cell: Cell) -> str:
    if isinstance(cell, str):
        return cell
    if cell is None or cell is ABSENT or cell != cell:  # NaN is how pandas writes a blank
        return ""
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False, default=str)
    return str(cell)


def whole_number(cell: Cell) -> Cell:
    """5 for 5.0, as a spreadsheet shows it. Any other cell stays as it is."""
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e21:
        return int(Decimal(repr(cell)))
    return cell


def is_blank(cell: Cell) -> bool:
    return not cell_text(cell).strip()


def is_figure(text: str) -> bool:
    """Whether a text is a number, an amount, a date or a time."""
    return _FIGURE.fullmatch(text.strip()) is not None


def normalize_name(name: str) -> str:
    """One spelling for `Review Text`, `review_text` and `reviewText`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))


def matches(wanted: str, names: Sequence[str]) -> list[int]:
    """The indices of what a user named: exactly, else whatever the case and spacing, else by number from 1."""
    key = normalize_name(wanted)
    return (
        [index for index, name in enumerate(names) if name == wanted]
        or [index for index, name in enumerate(names) if key and normalize_name(name) == key]
        or [index for index in range(len(names)) if wanted.strip() == str(index + 1)]
    )


def unique_names(names: Sequence[str]) -> list[str]:
    """Names fit to be keys: a blank one becomes `column_3`, and a second `note` becomes `note_2`."""
    taken, unique = set(names), dict[str, None]()
    for index, name in enumerate(names, 1):
        if not name or name in unique:
            renamings = (f"{name or 'column'}_{number}" for number in count(2 if name else index))
            name = next(renaming for renaming in renamings if renaming not in taken)
            taken.add(name)
        unique[name] = None
    return list(unique)
