"""Find the header among a table's first rows: there may be a title above it, more headers below it, or none."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from baobian.tables.cells import is_figure, normalize_name
from baobian.tables.names import hints_at_text, is_known, names_text
from baobian.tables.spellings import is_verdict

Grid = Sequence[Sequence[str]]

_TITLE_ROWS = 30
_FIELD_NAME = re.compile(r"[A-Za-z]\w*_\w+|[^\W\d]{1,8} ?\d{1,3}|(?:Q?\d{1,3}[.、:)] ?\D.*)")
_QUESTION = re.compile(r"(?i).*(?:\byour?\b|您|请|請).*[?？:：]")
_SURVEY_MARKS = ('{"ImportId"', "{'ImportId'", "Open-Ended Response")


def find_header(rows: Grid, wanted: Collection[str] = ()) -> tuple[int, bool]:
    """The place of the table's first row, and whether it is a header. `wanted` are names that the user gave."""
    asked = {normalize_name(name) for name in wanted if not name.strip().isdigit()} - {""}
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = _usual(filled)
    for place, row in enumerate(rows[:_TITLE_ROWS]):
        alone = filled[place] == 1 and usual > 1 and bool(row[0].strip())  # a title such as "Reviews"
        # Under full rows, one cell that says "review" is a value, and taking it for a header would lose those rows.
        on_top = place == 0 or not filled[place - 1] or max(filled[:place]) < usual or place == usual == 1
        sure = sum(map(is_known, row)) > 1 or not asked.isdisjoint(map(normalize_name, row))
        likely = on_top and any(map(names_text, row)) and not any(map(is_figure, row))
        if not alone and (sure or likely):
            return place, True
    start = next((place for place, count in enumerate(filled) if count > usual / 2), 0)
    return start, _differs_from_data(rows[start], rows[start + 1 :])


def count_subheaders(header: Sequence[str], rows: Grid) -> int:
    """How many rows under the header are a survey tool's further headers, such as Qualtrics' questions and ids."""
    count = 0
    for place, row in enumerate(rows[:2]):
        echoes = [
            (a, b)
            for a, b in zip(header, row, strict=False)
            if normalize_name(a) and normalize_name(a) == normalize_name(b)
        ]
        respelled = any(a.strip("\ufeff ") != b.strip("\ufeff ") for a, b in echoes)  # StartDate, then Start Date
        wordy = len(row) > 1 and not any(map(_is_code, row))
        if any(cell.startswith(_SURVEY_MARKS) for cell in row) or (place == 0 and respelled and wordy):
            count = place + 1
    return count


def is_coded(cells: Sequence[str]) -> bool:
    """Whether a column is mostly numbers, dates or verdicts, as no header and no sentence is."""
    values = [cell for cell in cells if cell.strip()]
    return sum(map(_is_code, values)) > 0.7 * len(values)


def column_of(rows: Grid, place: int) -> list[str]:
    return [row[place] for row in rows if place < len(row)]


def _usual(counts: Sequence[int]) -> int:
    tally = Counter(filter(None, counts))
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _is_code(cell: str) -> bool:
    return is_figure(cell) or is_verdict(cell)


def _differs_from_data(first: Sequence[str], rows: Grid) -> bool:
    votes = 0
    for place, cell in enumerate(first):
        column = column_of(rows[:100], place)
        if not cell.strip():
            continue
        if is_coded(column):
            votes += -1 if _is_code(cell) else 1
        elif cell in column or _is_code(cell):
            votes -= 1
    if votes:
        return votes > 0
    # Nothing but words. A header taken for a review costs one odd row; a review taken for a header is lost.
    cells = [cell.strip() for cell in first if cell.strip()]
    below = [cell.strip() for row in rows[:1] for cell in row]
    if any(map(_is_field_name, cells)) and not any(map(_is_field_name, below)):
        return True
    return len(cells) > 1 and all(len(cell) <= 20 and cell.replace(" ", "").isalnum() for cell in cells)


def _is_field_name(cell: str) -> bool:
    if len(cell) > 200:
        return False
    brief = len(cell) <= (20 if cell.isascii() else 6) and cell.count(" ") < 2
    return is_known(cell) or (brief and hints_at_text(cell)) or any(p.fullmatch(cell) for p in (_FIELD_NAME, _QUESTION))
