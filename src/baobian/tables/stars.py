"""Read a column of ratings, for stars in a report and for labels alike."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from baobian.errors import BaobianError, Parameter
from baobian.formatting import quoted
from baobian.tables.names import STARS, name_key
from baobian.tables.spellings import Rating, as_rating, is_unrated, label_key, names_scale
from baobian.tables.table import Table

_SAMPLE = 200
_MAX_UNREAD = 0.1  # of the filled cells
_MAX_SLIPS = 0.05  # of the ratings: more above five make the scale ten


@dataclass(frozen=True)
class Ratings:
    """Each rated spelling's value and the top of its scale, and the top of the column's own scale."""

    values: dict[str, tuple[float, int]]
    top: int

    @cached_property
    def stars(self) -> dict[str, int]:
        """One to five whole stars."""
        return {spelling: int(5 * value / top + 0.5) or 1 for spelling, (value, top) in self.values.items()}

    @property
    def polarities(self) -> dict[str, float]:
        """From -1 to 1."""
        return {s: max(-1.0, (2 * value - top - 1) / (top - 1)) for s, (value, top) in self.values.items()}


def star_columns(table: Table) -> list[int]:
    """The columns that spell stars out, or are named like them. A "score" that is often zero counts votes."""
    indices = []
    for index, values in enumerate(table.sample):
        keys = [label_key(value) for value in values[:_SAMPLE]]
        named = name_key(table.columns[index]) in STARS and keys.count("0") < len(keys) / 3
        if named or sum(map(names_scale, keys)) > (1 - _MAX_UNREAD) * len(keys):
            indices.append(index)
    return indices


def read_ratings(counts: Mapping[str, int]) -> Ratings | None:
    """Read a column's spellings, given with their counts, if they are ratings out of five or ten.

    Zero and blank are unrated. So is the odd cell that is off the scale, such as a slip or a row of totals.
    """
    filled = Counter({spelling: count for spelling, count in counts.items() if not is_unrated(spelling)})
    ratings = {spelling: rating for spelling in filled if (rating := _on_some_scale(spelling))}
    rated = sum(filled[spelling] for spelling in ratings)
    if not ratings or filled.total() - rated > max(1, _MAX_UNREAD * filled.total()):
        return None
    # One slip of the finger must not halve every other rating.
    of_ten = sum(filled[spelling] for spelling, (value, top) in ratings.items() if value > 5 or top == 10)
    usual_top = 10 if of_ten > max(1, _MAX_SLIPS * rated) or 3 * of_ten >= rated else 5
    values = {spelling: (value, top or usual_top) for spelling, (value, top) in ratings.items()}
    return Ratings({spelling: (value, top) for spelling, (value, top) in values.items() if value <= top}, usual_top)


def read_stars(counts: Mapping[str, int], where: str) -> Ratings:
    """As `read_ratings`, for a column that must hold them. `where` names it in a message."""
    if (ratings := read_ratings(counts)) is None:
        others = (s for s, _ in Counter(counts).most_common() if not is_unrated(s) and not _on_some_scale(s))
        odd = next((f": it has {quoted(spelling)}" for spelling in others), "")
        raise BaobianError(
            f"{where} does not hold stars out of five or ten{odd}.\nName the right column with ",
            Parameter("stars"),
            ".",
        )
    return ratings


def _on_some_scale(spelling: str) -> Rating | None:
    rating = as_rating(label_key(spelling))
    return rating if rating and (rating.top or 1 <= rating.value <= 10) else None
