"""A comparison's figures, as Markdown for reading and as CSV for further work."""

import csv
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import numpy as np

from baobian.files import atomic_write
from baobian.formatting import escape, markdown_table
from baobian.metrics import holm, measure
from baobian.reviews import LabelledTexts
from baobian.tables.cells import Cell
from baobian.tables.formulas import guarded
from baobian.training.comparison.significance import paired_p_value
from baobian.training.comparison.study import Entry, Fold

_NOTES = """\
Means over runs, ± their standard deviation. Training time counts the optimiser's steps, not parsing, word2vec or
dev checks. Peak memory is the training process's, libraries included. Speed is from raw text to label.

Each gap is tested on the same rows, by flipping the signs of their differences, averaged over seeds.
That covers the luck of the test rows; the spread above shows that of the seeds."""


class Summary(NamedTuple):
    model: str
    runs: int
    accuracy: float
    accuracy_spread: float | None
    macro_f1: float
    macro_f1_spread: float | None
    training_seconds: float
    peak_megabytes: float | None
    parameters: int
    texts_per_second: float


class Gap(NamedTuple):
    better: str
    worse: str
    accuracy_gap: float
    p: float
    p_holm: float


def write_tables(entries: Sequence[Entry], folds: Sequence[Fold], test: LabelledTexts, folder: Path) -> str:
    """Write the results, the gaps and each row's predictions. Returns the Markdown."""
    summaries, gaps = [_summarise(entry, folds) for entry in entries], _gaps(entries, test)
    _write_csv(folder / "results.csv", Summary._fields, summaries)
    _write_csv(folder / "gaps.csv", Gap._fields, gaps)
    names = [*test.labels.names, None]  # -1, for a text that was not scored, indexes the last
    runs = {f"{entry.name} seed {seed}": row for entry in entries for seed, row in enumerate(entry.predicted)}
    labels = [[names[index] for index in column] for column in (test.targets, *runs.values())]
    _write_csv(folder / "predictions.csv", ["text", "label", *runs], zip(test.texts, *labels, strict=True))
    markdown = "\n\n".join([_results_table(summaries), _gaps_table(gaps), _NOTES]) + "\n"
    with atomic_write(folder / "results.md", force=True) as draft:
        draft.write_text(markdown, encoding="utf-8")
    return markdown


def _summarise(entry: Entry, folds: Sequence[Fold]) -> Summary:
    results = [result for by_fold in entry.results for result in by_fold]
    # A text that was not scored answers with an extra label, which is never right.
    one_hot = np.eye(len(folds[0].split.test.labels.names) + 1)
    scores = [
        measure(one_hot[predicted[fold.rows]], fold.split.test.targets)
        for predicted in entry.predicted
        for fold in folds
    ]
    peaks = [result.peak_megabytes for result in results if result.peak_megabytes]
    return Summary(
        entry.name,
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


def _gaps(entries: Sequence[Entry], test: LabelledTexts) -> list[Gap]:
    right = {entry.name: (entry.predicted == test.targets).mean(axis=0) for entry in entries}
    pairs = list(combinations(sorted(right, key=lambda name: -right[name].mean()), 2))
    differences = [right[better] - right[worse] for better, worse in pairs]
    p_values = [paired_p_value(difference) for difference in differences]
    return [
        Gap(*pair, float(difference.mean()), p, corrected)
        for pair, difference, p, corrected in zip(pairs, differences, p_values, holm(p_values), strict=True)
    ]


def _results_table(summaries: Sequence[Summary]) -> str:
    def percent(mean: float, spread: float | None) -> str:
        return f"{100 * mean:.1f}" + ("" if spread is None else f" ± {100 * spread:.1f}")

    header = ["Model", "Runs", "Accuracy", "Macro F1", "Training, s", "Peak memory, MB", "Parameters", "Texts a second"]
    rows = [
        [
            escape(row.model),
            str(row.runs),
            percent(row.accuracy, row.accuracy_spread),
            percent(row.macro_f1, row.macro_f1_spread),
            *("" if figure is None else f"{figure:,.0f}" for figure in row[6:]),
        ]
        for row in summaries
    ]
    return markdown_table(header, rows)


def _gaps_table(gaps: Sequence[Gap]) -> str:
    rows = [
        [
            f"{escape(gap.better)} over {escape(gap.worse)}",
            f"{100 * gap.accuracy_gap:.1f}",
            *("< 0.001" if p < 0.001 else f"{p:.3f}" for p in (gap.p, gap.p_holm)),
        ]
        for gap in gaps
    ]
    return markdown_table(["Gap", "Points of accuracy", "p", "p, Holm-corrected"], rows)


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    with atomic_write(path, force=True) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(guarded, row) for row in (header, *rows))
