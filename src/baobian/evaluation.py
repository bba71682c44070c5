"""Measure a model against a labelled table, and write the rows that it got wrong."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from baobian.analyzer import Analyzer
from baobian.errors import BaobianError
from baobian.formatting import listed, pluralize
from baobian.metrics import ClassScores, Probabilities, among_present, measure
from baobian.progress import Progress
from baobian.reviews import LabelSet, Reviews, TableOptions, find_labelled
from baobian.tables.cells import unique_names
from baobian.tables.table import Table
from baobian.tables.writing import write_table

_BATCH_ROWS = 1024

log = logging.getLogger(__name__)


class Mistake(NamedTuple):
    """A row's label, the model's other one, and its confidence in that."""

    expected: str
    predicted: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """How well a model agrees with a table's labels. Figures are fractions.

    Attributes:
        rows: How many rows were judged.
        accuracy: The share of them that the model got right.
        macro_f1: The mean of the labels' F1.
        macro_recall: The mean of the labels' recall.
        ece: The expected calibration error of the top label, in 15 bins of equal width.
        labels: The labels that the model chose among, in its own order.
        classes: Each label's `precision`, `recall`, `f1` and `rows`.
        confusion: `confusion[true][predicted]` counts rows, in the order of `labels`.
        errors: Each wrong row's `expected`, `predicted` and `confidence`, by the row's number. A file's rows are
            numbered as in a spreadsheet, and a frame's from 1.
    """

    rows: int
    accuracy: float
    macro_f1: float
    macro_recall: float
    ece: float
    labels: tuple[str, ...]
    classes: dict[str, ClassScores] = field(repr=False)
    confusion: tuple[tuple[int, ...], ...]
    errors: dict[int, Mistake] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        """The figures in JSON's own types, as the command prints them. The wrong rows are left out."""
        return {
            "rows": self.rows,
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "macro_recall": self.macro_recall,
            "ece": self.ece,
            "classes": {label: asdict(scores) for label, scores in self.classes.items()},
            "confusion": list(map(list, self.confusion)),
            "labels": list(self.labels),
        }


def evaluate_reviews(
    reviews: Reviews, options: TableOptions, analyzer: Analyzer, progress: Progress | None = None
) -> Evaluation:
    """Score the rows that have a text and a label."""
    labelled, row_numbers = find_labelled(reviews, options, known=LabelSet(analyzer.labels, analyzer.polarities))
    probabilities = _predict(labelled.texts, analyzer, progress)
    scored = probabilities.any(axis=1)
    probabilities, targets, numbers = probabilities[scored], labelled.targets[scored], np.array(row_numbers)[scored]

    present, expected = np.unique(targets, return_inverse=True)
    labels = tuple(analyzer.labels[target] for target in present)
    if not labels:
        raise BaobianError(
            f"The model gave no verdict on any row of {reviews.table}.\n"
            "Check that the right column was read, and that the model knows its language."
        )
    if len(labels) == 1:  # choosing among one label is always right
        raise BaobianError(
            f"{reviews.table} has only one label to judge the model by: {listed(labels)}.\n"
            "Add rows with another label, or score the table to count the verdicts on these."
        )
    if absent := [label for label in analyzer.labels if label not in labels]:
        log.info("No row is labelled %s, so the model chooses among %s.", listed(absent), listed(labels))
    probabilities = among_present(probabilities, targets)[:, present]

    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    scores = measure(probabilities, expected)
    return Evaluation(
        rows=scores.rows,
        accuracy=scores.accuracy,
        macro_f1=scores.macro_f1,
        macro_recall=scores.macro_recall,
        ece=scores.ece,
        labels=labels,
        classes=dict(zip(labels, scores.classes, strict=True)),
        confusion=scores.confusion,
        errors={
            int(numbers[row]): Mistake(labels[expected[row]], labels[predicted[row]], round(float(confidence[row]), 6))
            for row in np.flatnonzero(predicted != expected)
        },
    )


def write_errors(table: Table, evaluation: Evaluation, output: Path, *, force: bool, guard_formulas: bool) -> None:
    """Write the wrong rows whole, each with its number in the table and both labels."""
    errors = evaluation.errors
    names = unique_names([*table.columns, "row", *Mistake._fields])[len(table.columns) :]
    rows = ((row, (row.number, *errors[row.number])) for row in table.rows() if row.number in errors)
    write_table(table, output, names, rows, force=force, guard_formulas=guard_formulas, excerpt=True)


def _predict(texts: Sequence[str], analyzer: Analyzer, progress: Progress | None) -> Probabilities:
    """A text that gets no verdict has a row of zeros."""
    probabilities = np.zeros((len(texts), len(analyzer.labels)))
    unscored: Counter[str] = Counter()
    for start in range(0, len(texts), _BATCH_ROWS):
        predictions = analyzer.predict_many(texts[start : start + _BATCH_ROWS])
        for index, prediction in enumerate(predictions, start):
            if prediction.label is None:
                unscored[prediction.flags[0]] += 1
            else:
                probabilities[index] = [prediction.probabilities[label] for label in analyzer.labels]
        if progress is not None:
            progress(start + len(predictions), len(texts))
    if unscored:
        reasons = ", ".join(f"{count:,} {flag}" for flag, count in unscored.most_common())
        log.info("Left out %s with no verdict: %s.", pluralize(unscored.total(), "row"), reasons)
    return probabilities
