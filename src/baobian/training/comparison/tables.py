"""Summarise a comparison's runs, and write its files."""

import csv
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from baobian.files import atomic_write
from baobian.metrics import holm, measure
from baobian.reviews import LabelledTexts
from baobian.tables.cells import Cell
from baobian.tables.formulas import guarded
from baobian.training.comparison.curves import draw_curves
from baobian.training.comparison.results import Comparison, Gap, ModelSummary
from baobian.training.comparison.significance import paired_p_value
from baobian.training.comparison.study import Fold, ModelRuns


def write_comparison(
    models: Sequence[ModelRuns], folds: Sequence[Fold], test: LabelledTexts, folder: Path
) -> Comparison:
    """Write the results, the gaps, each row's predictions and the curves."""
    summaries, gaps = [_summarise(model, folds) for model in models], _gaps(models, test)
    _write_csv(folder / "results.csv", ModelSummary._fields, summaries)
    _write_csv(folder / "gaps.csv", Gap._fields, gaps)
    names = [*test.labels.names, None]  # -1, for a text that was not scored, indexes the last
    runs = {f"{model.name} seed {seed}": row for model in models for seed, row in enumerate(model.predicted)}
    labels = [[names[index] for index in column] for column in (test.targets, *runs.values())]
    _write_csv(folder / "predictions.csv", ["text", "label", *runs], zip(test.texts, *labels, strict=True))
    draw_curves(models, folder)
    comparison = Comparison(summaries, gaps)
    with atomic_write(folder / "results.md", force=True) as draft:
        draft.write_text(comparison.to_markdown(), encoding="utf-8")
    return comparison


def _summarise(model: ModelRuns, folds: Sequence[Fold]) -> ModelSummary:
    results = [result for by_fold in model.results for result in by_fold]
    # A text that was not scored answers with an extra label, which is never right.
    one_hot = np.eye(len(folds[0].split.test.labels.names) + 1)
    scores = [
        measure(one_hot[predicted[fold.rows]], fold.split.test.targets)
        for predicted in model.predicted
        for fold in folds
    ]
    peaks = [result.peak_megabytes for result in results if result.peak_megabytes]
    return ModelSummary(
        model.name,
        len(results),
        *_mean_and_spread([each.accuracy for each in scores]),
        *_mean_and_spread([each.macro_f1 for each in scores]),
        fmean(result.seconds for result in results),
        max(peaks, default=None),
        round(fmean(result.parameters for result in results)),
        fmean(result.texts_per_second for result in results),
    )


def _mean_and_spread(values: Sequence[float]) -> tuple[float, float | None]:
    return fmean(values), stdev(values) if len(values) > 1 else None


def _gaps(models: Sequence[ModelRuns], test: LabelledTexts) -> list[Gap]:
    right = {model.name: (model.predicted == test.targets).mean(axis=0) for model in models}
    pairs = list(combinations(sorted(right, key=lambda name: -right[name].mean()), 2))
    differences = [right[better] - right[worse] for better, worse in pairs]
    p_values = [paired_p_value(difference) for difference in differences]
    return [
        Gap(*pair, float(difference.mean()), p, corrected)
        for pair, difference, p, corrected in zip(pairs, differences, p_values, holm(p_values), strict=True)
    ]


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with atomic_write(path, force=True) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(guarded, row) for row in (header, *rows))
