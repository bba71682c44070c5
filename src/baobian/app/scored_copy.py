"""An uploaded file again, with the project's verdicts and corrections beside its rows. No model is run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from baobian.app.files import File
from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.read.tables import writable
from baobian.reviews import Reviews, TableOptions, open_reviews
from baobian.scoring import DECIMALS, VERDICT_COLUMNS
from baobian.tables.cells import Cell
from baobian.tables.reading import format_suffix
from baobian.tables.table import Extended, Table
from baobian.tables.writing import write_table

COLUMNS = (*VERDICT_COLUMNS, "complaints", "praise")


def write_scored_copy(
    file: File, rows: Annotated, polarities: Sequence[float] | None, language: str, folder: Path
) -> Path:
    """Write it in `folder`, in the file's own format or the nearest that baobian writes."""
    cells, source = _Cells(rows, polarities, language), file.path
    # A file whose rows all repeat earlier ones has origins too, though no review points at them.
    origins = [(index, origin) for index, origin in enumerate(rows.export.origins) if origin.file == file.name]
    with file.named_in_errors():
        for index, origin in origins:  # each sheet is added to the copy that has the sheets before
            choices = file.choices
            options = TableOptions.of(text=choices.text, sheet=origin.sheet or choices.sheet, encoding=choices.encoding)
            reviews = open_reviews(source, options)
            source = folder / f"scored-{index}{_suffix(reviews.table, file.path)}"
            write_table(reviews.table, source, _free_names(reviews.table), cells.beside(reviews, index))
    return source


class _Cells:
    def __init__(self, rows: Annotated, polarities: Sequence[float] | None, language: str) -> None:
        self._rows, self._labels = rows, rows.labels.names
        self._scores = None
        if polarities:
            own = np.array(polarities)[rows.label]
            self._scores = np.where(rows.is_corrected, own, rows.probabilities @ polarities)
        self._first_with = {text.strip(): review for review, text in reversed(list(enumerate(rows.export.text)))}
        self._themes: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        counted = rows.counted
        for review, topic, side in np.column_stack([counted.review, counted.topic, counted.side]).tolist():
            self._themes[review, side].append(rows.topics[topic].name(language))

    def beside(self, reviews: Reviews, origin: int) -> Iterator[Extended]:
        """A row that was left out as a repeat takes the verdict of the review that it repeats."""
        held = np.flatnonzero(self._rows.export.origin == origin)
        by_number = dict(zip(self._rows.export.row[held].tolist(), held.tolist(), strict=True))
        for row, text in reviews:
            review = None if text is None else by_number.get(row.number, self._first_with.get(writable(text).strip()))
            yield row, [None] * len(COLUMNS) if review is None else self._of(review, repeat=row.number not in by_number)

    def _of(self, review: int, *, repeat: bool) -> list[Cell]:
        rows = self._rows
        flags = ["corrected"] if rows.is_corrected[review] else rows.flags[review].split(",")
        flags += ["damaged"] * bool(rows.export.damaged[review]) + ["duplicate"] * repeat
        verdict: list[Cell] = [None, None, None]
        if rows.scored[review]:
            score = None if self._scores is None else round(float(self._scores[review]), DECIMALS)
            verdict = [self._labels[rows.label[review]], round(float(rows.confidence[review]), DECIMALS), score]
        themes = ("; ".join(self._themes.get((review, side), ())) for side in (Side.NEGATIVE, Side.POSITIVE))
        return [*verdict, ",".join(dict.fromkeys(filter(None, flags))), *themes]


def _free_names(table: Table) -> list[str]:
    """With a prefix where the file was scored before."""
    names, taken = list(COLUMNS), set(map(str.strip, table.columns))
    while not taken.isdisjoint(names):
        names = [f"new_{name}" for name in names]
    return names


def _suffix(table: Table, path: Path) -> str:
    suffix = format_suffix(path)
    if table.source.sheet is not None:
        return ".xlsm" if suffix == ".xlsm" else ".xlsx"
    return {".tsv": ".tsv", ".json": ".jsonl", ".jsonl": ".jsonl", ".ndjson": ".jsonl"}.get(suffix, ".csv")
