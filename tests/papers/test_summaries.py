import numpy as np

from baobian.training.checkpoint import EvalResult
from baobian.training.comparison.runs import TFIDF, RunResult
from baobian.training.comparison.study import ModelRuns
from papers.summaries import pace_table, tuning_table


def cells(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]


def run(*curve):
    """From the epoch, seconds and accuracy of each check."""
    return [
        RunResult([], [EvalResult(epoch, seconds, 0, accuracy) for epoch, seconds, accuracy in curve], 0, None, 0, 0)
    ]


def test_each_network_has_one_row_with_its_best_rates_in_bold():
    right = {TFIDF: 4, "cnn at 0.001": 1, "cnn at 0.002": 3, "cnn at 0.004": 2}
    right |= {"lstm at 0.001": 2, "lstm at 0.002": 1, "lstm at 0.004": 2}
    entries = [ModelRuns(name, [], np.array([[1] * count + [0] * (4 - count)])) for name, count in right.items()]
    assert cells(tuning_table(entries, np.ones(4, int))) == [
        ["cnn", "25.0", "**75.0**", "50.0"],
        ["lstm", "**50.0**", "25.0", "**50.0**"],
    ]


def test_a_run_that_stopped_early_does_not_look_faster():
    whole = run((0.5, 5, 0.6), (1, 10, 0.7), (1.5, 15, 0.9), (2, 20, 0.8))
    stopped = run((0.5, 5, 0.85), (1, 10, 0.8))
    entries = [ModelRuns(name, [whole, stopped], np.empty(0)) for name in (TFIDF, "reformer", "cnn")]
    assert cells(pace_table(entries, {"reformer": 0.25})) == [
        ["reformer", "10.0", "75.0", "87.5", "25.0%"],
        ["cnn", "10.0", "75.0", "87.5", ""],
    ]
