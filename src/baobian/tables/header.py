"""Find the header among a table's first rows: there may be a title above it, more headers below it, or none.

A header taken for a review costs one odd row, and a review taken for a header is lost, so doubt makes a review.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from baobian.tables.cells import is_figure, normalize_name
from baobian.tables.contents import Grid, are_codes, column_of, count_words, is_code, is_token, wordiest_column
from baobian.tables.names import hints_at_text, is_known, is_text_heading, names_text
from baobian.tables.spellings import is_unrated

_MAX_TITLE_ROWS = 30
_MAX_TITLE_LINES = 3  # in one column, where nothing else tells a title from a review
_MAX_NAME_WORDS = 3
_COMPARED_ROWS = 100
_FIELD_NAME = re.compile(
    r"(?i)[a-z]\w*_\w+|[a-z]|(?:q|question|answer|col|column|field|问题|問題|列) ?\d{1,3}|第\d{1,3}[题題]"
    r"|q\d{1,3}[.、:)] ?\D.*|\d{1,3}[.、:)] ?\D.*[?？:：]"
)
_QUESTION = re.compile(r"(?i)(?:(?:what|how|any|do you have|is there|please)\b.*\byour?\b|.*[您请請]).*[?？:：]")
_SURVEY_MARKS = ('{"ImportId"', "{'ImportId'", "Open-Ended Response")


def find_header(rows: Grid, wanted: Collection[str] = ()) -> tuple[int, bool]:
    """The index of the table's first row, and whether it is a header. `wanted` are names that the user gave."""
    filled = list(map(_count_filled, rows))
    usual = _usual(filled)
    start = _named_header(rows, filled, usual, wanted)
    if start is None:
        start = next((index for index, count in enumerate(filled) if count > usual / 2), 0)
        is_header = _differs_from_data(rows[start], rows[start + 1 :][:_COMPARED_ROWS])
    else:
        is_header = True
    if is_header and _are_titles(rows[:start], rows[start + 1 :][:_COMPARED_ROWS], usual):
        return start, True
    return next((index for index, count in enumerate(filled) if count), 0), False


def count_subheaders(header: Sequence[str], rows: Grid) -> int:
    """How many rows under the header are a survey tool's further headers, such as Qualtrics' questions and ids."""
    count = 0
    for index, row in enumerate(rows[:2]):
        echoes = [
            (a, b)
            for a, b in zip(header, row, strict=False)
            if normalize_name(a) and normalize_name(a) == normalize_name(b)
        ]
        respelled = any(a.strip("\ufeff ") != b.strip("\ufeff ") for a, b in echoes)  # StartDate, then Start Date
        wordy = len(row) > 1 and not any(map(is_code, row))
        if any(cell.startswith(_SURVEY_MARKS) for cell in row) or (index == 0 and respelled and wordy):
            count = index + 1
    return count


def _count_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _usual(counts: Sequence[int]) -> int:
    tally = Counter(filter(None, counts))
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _named_header(rows: Grid, filled: Sequence[int], usual: int, wanted: Collection[str]) -> int | None:
    """The first row that holds columns' usual names, or one that the user gave."""
    asked = {normalize_name(name) for name in wanted if not name.strip().isdigit()} - {""}
    for index, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        alone = filled[index] == 1 and usual > 1 and bool(row[0].strip())  # a title such as "Reviews"
        # Under full rows, one cell that says "review" is a value.
        on_top = index == 0 or not filled[index - 1] or max(filled[:index]) < usual or index == usual == 1
        sure = sum(map(is_known, row)) > 1 or not asked.isdisjoint(map(normalize_name, row))
        likely = on_top and any(map(names_text, row)) and not any(map(is_figure, row))
        if not alone and (sure or likely):
            return index
    return None


def _are_titles(above: Grid, below: Grid, usual: int) -> bool:
    """Whether the rows above a header are unlike the reviews below it. A sorted file has its header among them."""
    above = [row for row in above if _count_filled(row)]
    if not above:
        return True
    width = max(map(len, below), default=1)
    if width == 1:
        return len(above) <= _MAX_TITLE_LINES
    coded = [index for index in range(width) if are_codes(column_of(below, index))]

    def is_review(row: Sequence[str]) -> bool:
        fits = _count_filled(row) >= usual and all(index < len(row) and is_code(row[index]) for index in coded)
        return fits and bool(coded) and (usual > 2 or max(map(count_words, row)) > 2)  # "Total reviews,120" is none

    return not any(map(is_review, above))


def _differs_from_data(first: Sequence[str], rows: Grid) -> bool:
    """Whether a row with no usual name in it is a header all the same."""
    votes = 0
    for index, cell in enumerate(first):
        column = column_of(rows, index)
        if not cell.strip():
            continue
        if are_codes(column):
            votes += -1 if is_code(cell) or is_unrated(cell) else 1
        elif cell in column or is_code(cell):
            votes -= 1
        elif column and all(map(is_token, column)) and not is_token(cell):
            votes += 1
    if votes < 0 or votes > 1 or not first:
        return votes > 1
    index = wordiest_column(rows or [first], len(first))
    above_text = first[index].strip()
    if len(first) == 1:
        is_name = _is_field_name(above_text) or (_is_question(above_text) and hints_at_text(above_text))
    else:
        is_name = _is_field_name(above_text) or _is_question(above_text) or any(map(is_known, first))
    if votes:
        return is_name or count_words(above_text) <= _MAX_NAME_WORDS or above_text.endswith(("?", "？", ":", "："))
    return is_name and not any(_is_field_name(cell.strip()) for cell in column_of(rows[:1], index))


def _is_field_name(cell: str) -> bool:
    return len(cell) <= 200 and (is_known(cell) or is_text_heading(cell) or _FIELD_NAME.fullmatch(cell) is not None)


def _is_question(cell: str) -> bool:
    """Whether a cell asks for the reader's view, as a form does."""
    return len(cell) <= 200 and _QUESTION.fullmatch(cell) is not None
