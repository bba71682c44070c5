"""`baobian.evaluate`: how well a model agrees with a table's labels."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from baobian.analyzer import Analyzer, as_analyzer
from baobian.evaluation import Evaluation, evaluate_reviews, write_errors
from baobian.files import check_not_input
from baobian.formatting import pluralize
from baobian.progress import Progress
from baobian.reviews import Column, LabelMap, TableLike, TableOptions, open_reviews
from baobian.tables.writing import check_output

log = logging.getLogger(__name__)


def evaluate(
    table: TableLike,
    *,
    text: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    label_map: LabelMap | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    model: str | os.PathLike[str] | Analyzer = "balanced",
    parser: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
    errors: str | os.PathLike[str] | None = None,
    guard_formulas: bool = True,
    force: bool = False,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure a model against the rows of a table that have both a text and a label.

    When the table has only some of the model's labels, the model chooses among those.

    Args:
        table: A file's path, or a pandas or polars frame.
        text: The column of texts, by name or by number from 1, or several to join. By default it is found.
        label: The column of labels or stars. By default it is found.
        label_map: New names for labels, as in `{0: "negative", 1: "positive"}`. None leaves a label's rows out.
        sheet: A workbook's sheet, by name or by number from 1.
        encoding: A text file's encoding. By default it is detected.
        model: A bundled model's name, a model folder, or a loaded `Analyzer`.
        parser: A spaCy pipeline's name or folder, for a model that reads syntax.
        threads: By default, one for each core.
        device: "cpu" or "cuda".
        errors: A .csv, .tsv, .jsonl or .xlsx file for the rows that the model got wrong.
        guard_formulas: In CSV and TSV, put an apostrophe before cells that a spreadsheet would run.
        force: Replace `errors` if it exists, unless it is the table itself.
        progress: Called with the rows done and the total. It may raise `Cancelled`, and then nothing is written.

    Returns:
        The figures, such as `accuracy` and `macro_f1`, and the wrong rows.
    """
    options = TableOptions.of(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    if errors is not None:
        check_not_input(Path(errors), [table])
        check_output(Path(errors), force=force)
    model = as_analyzer(model, parser, threads, device)
    reviews = open_reviews(table, options)
    evaluation = evaluate_reviews(reviews, options, model, progress)
    if errors is not None:
        write_errors(reviews.table, evaluation, Path(errors), force=force, guard_formulas=guard_formulas)
        log.info("Wrote %s to %s.", pluralize(len(evaluation.errors), "wrong row"), errors)
    return evaluation
