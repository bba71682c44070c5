"""`baobian evaluate`."""

import json
from collections.abc import Sequence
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
    parse_label_map,
)
from baobian.cli.progress import progress_bar
from baobian.formatting import sanitize

if TYPE_CHECKING:
    from baobian.evaluation import Evaluation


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
    from baobian.api.evaluate import evaluate

    with progress_bar("Scoring") as progress:
        evaluation = evaluate(
            file,
            text=text,
            label=label,
            label_map=parse_label_map(label_map),
            sheet=sheet,
            encoding=encoding,
            model=model,
            parser=parser,
            threads=threads,
            device=device,
            errors=errors,
            guard_formulas=guard_formulas,
            force=force,
            progress=progress,
        )
    print(json.dumps(evaluation.to_dict(), ensure_ascii=False) if as_json else _as_tables(evaluation))


def _as_tables(evaluation: "Evaluation") -> str:
    labels = [sanitize(label) for label in evaluation.labels]
    overall = [
        ["Rows", f"{evaluation.rows:,}"],
        ["Accuracy", f"{evaluation.accuracy:.1%}"],
        ["Macro F1", f"{evaluation.macro_f1:.1%}"],
        ["Macro recall", f"{evaluation.macro_recall:.1%}"],
        ["Calibration error", f"{evaluation.ece:.1%}"],
    ]
    classes = [["Label", "Precision", "Recall", "F1", "Rows"]]
    confusion = [["Label \\ predicted", *labels]]
    for label, figures, counts in zip(labels, evaluation.classes.values(), evaluation.confusion, strict=True):
        classes.append(
            [label, *(f"{x:.1%}" for x in (figures.precision, figures.recall, figures.f1)), f"{figures.rows:,}"]
        )
        confusion.append([label, *(f"{count:,}" for count in counts)])
    return "\n\n".join(map(_aligned, (overall, classes, confusion)))


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    """Pad by width on the screen, where a Chinese character takes two columns. No figure is cut to fit."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *figures in rows:
        padded = [" " * (width - cell_len(figure)) + figure for figure, width in zip(figures, widths[1:], strict=True)]
        lines.append("  ".join([name + " " * (widths[0] - cell_len(name)), *padded]))
    return "\n".join(lines)
