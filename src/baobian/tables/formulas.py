"""Keep a spreadsheet from running a CSV file's text as formulas."""

import re

from baobian.tables.cells import Cell, cell_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_HARMLESS = re.compile(r"[-+][$€£¥]?[\d.,]+(?:[eE][-+]?\d+|%)?|-+")  # a signed number, or dashes for a blank


def guarded(cell: Cell) -> str:
    """The cell's text, behind an apostrophe if a spreadsheet would run it."""
    text = cell_text(cell)
    return f"'{text}" if _would_run(text) else text


def unguarded(cell: Cell) -> str:
    """The cell's text without that apostrophe, so that a guarded file reads as its original did."""
    text = cell_text(cell)
    return text[1:] if text.startswith("'") and _would_run(text[1:]) else text


def _would_run(text: str) -> bool:
    return _FORMULA.match(text) is not None and _HARMLESS.fullmatch(text) is None
