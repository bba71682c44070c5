"""Measure a model against a labelled table, and write the rows that it got wrong."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian.analyzer import Analyzer
from baobian.errors import BaobianError
from baobian.formatting import listed, pluralize
from baobian.metrics import Probabilities, Scores, among_present, measure
from baobian.reviews import LabelSet, Reviews, TableOptions, find_labelled
from baobian.tables.cells import unique_names
from baobian.tables.writing import write_table

_BATCH_ROWS = 4096

log = logging.getLogger(__name__)


class Mistake(NamedTuple):
    expected: str
    predicted: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Evaluation:
    """`scores` are over `labels`, those that the model chose among. `errors` are by row number."""

    labels: tuple[str, ...]
    scores: Scores
    errors: dict[int, Mistake]


def evaluate_table(
    reviews: Reviews, options: TableOptions, analyzer: Analyzer, *, advance: Callable[[int], None] = lambda rows: None
) -> Evaluation:
    """Score the rows that have a text and a label. `advance` hears of each batch's size."""
    labelled, row_numbers = find_labelled(reviews, options, known=LabelSet(analyzer.labels, analyzer.polarities))
    probabilities: Probabilities = np.zeros((len(labelled.texts), len(analyzer.labels)))
    for start in range(0, len(labelled.texts), _BATCH_ROWS):
        predictions = analyzer.predict_many(labelled.texts[start : start + _BATCH_ROWS])
        for place, prediction in enumerate(predictions, start):
            probabilities[place] = [prediction.probabilities.get(label, 0) for label in analyzer.labels]
        advance(len(predictions))

    scored = probabilities.any(axis=1)
    if unscored := int((~scored).sum()):
        log.info("Left out %s with nothing but links, names or quoted words.", pluralize(unscored, "row"))
    probabilities, targets, numbers = probabilities[scored], labelled.targets[scored], np.array(row_numbers)[scored]

    present, places = np.unique(targets, return_inverse=True)
    labels = tuple(analyzer.labels[target] for target in present)
    if len(labels) < 2:  # choosing among one label is always right
        raise BaobianError(
            f"{reviews.table} has only one label to judge the model by: {listed(labels) or 'none'}.\n"
            "Add rows with another label, or run baobian score to count the verdicts on these."
        )
    if len(labels) < len(analyzer.labels):
        absent = [label for label in analyzer.labels if label not in labels]
        log.info("No row is labelled %s, so the model chooses among %s.", listed(absent), listed(labels))
    probabilities = among_present(probabilities, targets)[:, present]

    predicted = probabilities.argmax(axis=1)
    errors = {
        int(numbers[row]): Mistake(
            labels[places[row]], labels[predicted[row]], round(float(probabilities[row].max()), 6)
        )
        for row in np.flatnonzero(predicted != places)
    }
    return Evaluation(labels, measure(probabilities, places), errors)


def write_errors(
    reviews: Reviews, evaluation: Evaluation, output: Path, *, force: bool = False, guard_formulas: bool = True
) -> None:
    """Write the wrong rows whole, each with its number in the file and both labels."""
    table, errors = reviews.table, evaluation.errors
    names = unique_names([*table.columns, "row", *Mistake._fields])[len(table.columns) :]
    rows = ((row, (row.number, *errors[row.number])) for row in table.rows() if row.number in errors)
    write_table(table, output, names, rows, force=force, guard_formulas=guard_formulas, excerpt=True)
