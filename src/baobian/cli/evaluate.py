"""`baobian evaluate`."""

import json
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    DeviceOption,
    EncodingOption,
    ForceOption,
    GuardFormulasOption,
    JsonOption,
    LabelMapOption,
    LabelOption,
    ModelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
    table_options,
)
from baobian.cli.progress import row_progress
from baobian.formatting import pluralize, sanitize

if TYPE_CHECKING:
    from baobian.evaluation import Evaluation

log = logging.getLogger(__name__)


def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="A table of texts and their labels.")],
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
    errors: Annotated[
        Path | None, Option(metavar="OUT", help="Write the rows that the model got wrong: .csv, .tsv, .jsonl or .xlsx.")
    ] = None,
    guard_formulas: GuardFormulasOption = True,
    force: ForceOption = False,
) -> None:
    """Measure a model against a labelled table."""
    from baobian.analyzer import Analyzer
    from baobian.evaluation import evaluate_table, write_errors
    from baobian.reviews import open_reviews
    from baobian.tables.writing import check_output

    if errors is not None:
        check_output(errors, force=force)
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    options = table_options(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    reviews = open_reviews(file, options)
    with row_progress(len(reviews.table)) as advance:
        evaluation = evaluate_table(reviews, options, analyzer, advance=advance)
    print(_as_json(evaluation) if as_json else _as_tables(evaluation))
    if errors is not None:
        write_errors(reviews, evaluation, errors, force=force, guard_formulas=guard_formulas)
        log.info("Wrote %s to %s.", pluralize(len(evaluation.errors), "wrong row"), errors)


def _as_json(evaluation: "Evaluation") -> str:
    figures = asdict(evaluation.scores)
    classes = dict(zip(evaluation.labels, figures["classes"], strict=True))
    return json.dumps(figures | {"labels": evaluation.labels, "classes": classes}, ensure_ascii=False)


def _as_tables(evaluation: "Evaluation") -> str:
    scores, labels = evaluation.scores, [sanitize(label) for label in evaluation.labels]
    overall = [
        ["Rows", f"{scores.rows:,}"],
        ["Accuracy", f"{scores.accuracy:.1%}"],
        ["Macro F1", f"{scores.macro_f1:.1%}"],
        ["Macro recall", f"{scores.macro_recall:.1%}"],
        ["Calibration error", f"{scores.ece:.1%}"],
    ]
    classes = [["Label", "Precision", "Recall", "F1", "Rows"]]
    confusion = [["Label \\ predicted", *labels]]
    for label, figures, counts in zip(labels, scores.classes, scores.confusion, strict=True):
        classes.append(
            [label, *(f"{x:.1%}" for x in (figures.precision, figures.recall, figures.f1)), f"{figures.rows:,}"]
        )
        confusion.append([label, *(f"{count:,}" for count in counts)])
    return "\n\n".join(map(_aligned, (overall, classes, confusion)))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Pad by width on the screen, where a Chinese character takes two places. No figure is cut to fit."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        padded = [" " * (width - cell_len(figure)) + figure for figure, width in zip(figures, widths[1:], strict=True)]
        lines.append("  ".join([name + " " * (widths[0] - cell_len(name)), *padded]))
    return "\n".join(lines)
