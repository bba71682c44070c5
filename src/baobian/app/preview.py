"""What the confirmation screen shows of a file: its first rows, and what the user has still to answer."""

from dataclasses import dataclass, field
from datetime import date
from itertools import islice

import numpy as np

from baobian.app.files import File, column_names
from baobian.errors import BaobianError, Parameter
from baobian.tables.cells import cell_text
from baobian.tables.sheets import visible_sheets
from baobian.tables.table import Kind

_ROWS = 6
_CELL_LENGTH = 160
# The reader's errors name the parameter that would mend them. These have a control on the screen.
_QUESTIONS = {name: name for name in ("sheet", "encoding", "text", "date", "date_order", "as_of", "stars")}
_QUESTIONS["by"] = "group"


@dataclass
class Preview:
    """A file can be scored when it has neither `questions` nor an `error`.

    Attributes:
        columns: Each column as `Choices` names it, with its header.
        questions: The fields of `Choices` that need an answer.
        orders: The ways to read its dates that the user has to choose from.
    """

    file: File
    columns: dict[str, str] = field(default_factory=dict)
    rows: list[list[str]] = field(default_factory=list)
    sheets: dict[str, str] = field(default_factory=dict)
    questions: list[str] = field(default_factory=list)
    orders: list[str] = field(default_factory=lambda: ["dmy", "mdy", "ymd"])
    error: BaobianError | None = None
    reviews: int = 0
    dates: tuple[date, date] | None = None

    @property
    def ready(self) -> bool:
        return not (self.questions or self.error)


def preview_file(file: File) -> Preview:
    """The whole file is read, so that no question is left for the run to meet."""
    preview = Preview(file)
    try:
        _show_rows(preview)
        preview.questions = file.choices.open_questions
        if not preview.questions:
            export = file.read()
            days = export.day[~np.isnat(export.day)]
            preview.reviews, preview.dates = len(export), (days.min().item(), days.max().item()) if len(days) else None
    except BaobianError as error:
        preview.error = error
        if question := _QUESTIONS.get(error.parameter or ""):
            preview.questions = [question]
        if question == "date_order":
            preview.orders = [str(part.value) for part in error.args if isinstance(part, Parameter)]
    return preview


def _show_rows(preview: Preview) -> None:
    table = preview.file.open()
    preview.columns = {name: table.name(index) for index, name in enumerate(column_names(table))}
    rows = islice((row for row in table.rows() if row.kind is Kind.DATA), _ROWS)
    preview.rows = [[cell_text(cell)[:_CELL_LENGTH] for cell in row.cells] for row in rows]
    if table.source.sheet is not None:
        names = [str(source.sheet) for source in visible_sheets(preview.file.path, table.source)]
        preview.sheets = dict(zip(names, names, strict=True))
