"""Read a column of ratings as stars out of five."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from baobian.errors import BaobianError, Parameter
from baobian.formatting import quoted
from baobian.tables.names import STARS, name_key
from baobian.tables.spellings import NO_LABEL, as_number, as_stars, label_key
from baobian.tables.table import Table

_OUT_OF_TEN = re.compile(r"(\d\d?(?:[.,]\d)?) ?(?:/ ?10|out of 10(?: stars)?)")
_UNRATED = NO_LABEL | {"0", "-", "none", "sml str0", "allstar0", "未评分", "无", "无评分"}
_SAMPLE = 200
_LEAST_READ = 0.9  # of the filled cells


@dataclass(frozen=True, slots=True)
class StarReading:
    """Each rated spelling as one to five whole stars, and the top of the column's own scale."""

    stars: dict[str, int]
    top: int


def star_columns(table: Table) -> list[int]:
    """The columns that spell stars out, or are named like them. A "score" that is often zero counts votes."""
    places = []
    for place, values in enumerate(table.sample):
        keys = [label_key(value) for value in values[:_SAMPLE]]
        named = name_key(table.columns[place]) in STARS and keys.count("0") < len(keys) / 3
        if named or sum(as_stars(key) is not None for key in keys) > _LEAST_READ * len(keys):
            places.append(place)
    return places


def read_stars(counts: Mapping[str, int], where: str) -> StarReading:
    """Read a column's spellings, given with their counts. Zero or blank is unrated. `where` is for a message."""
    keys = {spelling: key for spelling in counts if (key := label_key(spelling)) not in _UNRATED}
    keys = {spelling: key for spelling, key in keys.items() if as_stars(key) != 0}
    ratings = {spelling: rating for spelling, key in keys.items() if (rating := _rating(key))}
    filled = Counter({spelling: counts[spelling] for spelling in keys})
    unread = sum(count for spelling, count in filled.items() if spelling not in ratings)
    if not ratings or unread > max(1, (1 - _LEAST_READ) * filled.total()):  # one may be a row of totals
        odd = next((f": it has {quoted(s)}" for s, _ in filled.most_common() if s not in ratings), "")
        raise BaobianError(
            f"{where} does not hold stars out of five or ten{odd}.\nName the right column with ",
            Parameter("stars"),
            ".",
        )

    # One slip of the finger must not halve every other rating.
    above_five = sum(filled[spelling] for spelling, (value, top) in ratings.items() if value > 5 or top == 10)
    usual_top = 10 if above_five > (1 - _LEAST_READ) / 2 * filled.total() else 5
    fifths = {spelling: 5 * value / (top or usual_top) for spelling, (value, top) in ratings.items()}
    return StarReading({spelling: int(value + 0.5) for spelling, value in fifths.items() if value <= 5}, usual_top)


def _rating(key: str) -> tuple[float, int | None] | None:
    """A value, and the top of its scale if it says so itself."""
    if stars := as_stars(key):
        return stars, 5
    of_ten = _OUT_OF_TEN.fullmatch(key)
    value = as_number(of_ten[1] if of_ten else key.removesuffix("分").strip())
    return (value, 10 if of_ten else None) if value is not None and 1 <= value <= 10 else None
