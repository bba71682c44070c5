"""What does the model gain from 200 answers in the app's queue?

    python -m benchmarks.teaching DATA [--model balanced] [--split test] [--rows 1000] [--answers 200]

The answers are the corpus's own labels, and accuracy is measured on the rows that were not asked about. A split of
under `--rows` is filled up with training rows, where the bundled models saw none of them. Each figure is the mean over
five draws of the queue. The last column is the gain from only 30 answers, beside 60 mistakes marked in the report.
"""

import random
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import Integers
from baobian.reporting.teaching import learn, taught
from baobian.tables.labels import LabelSet, read_labels
from baobian.training.queue import rank_by_doubt
from benchmarks.commands import write_rows
from benchmarks.inputs import common_options, read_split
from benchmarks.report import annotated

UNSEEN = ("zh/amazon", "zh/bank_comments", "en/github_comments", "en/yelp_stars")
SEEN = ("zh/waimai", "en/sst2")
DRAWS, FEW_ANSWERS, MISTAKES = 5, 30, 60


def read(data: Path, name: str, split: str, size: int, analyzer: Analyzer) -> tuple[Annotated, Integers]:
    """The scored rows, which know nothing of their labels, and each one's true label."""
    sample = []
    for part in (split, "train") if name in UNSEEN else (split,):
        corpus = read_split(data / name, part)
        sample += random.Random(0).sample(corpus, min(size - len(sample), len(corpus)))
    with tempfile.TemporaryDirectory() as folder:
        path = write_rows(Path(folder) / "set.csv", [{"text": it["text"], "truth": it["label"]} for it in sample])
        rows = annotated(path, analyzer, "truth")
    rows = rows.take(rows.scored)
    truth = rows.export.columns["truth"]
    targets = read_labels(truth.counts(), known=LabelSet(analyzer.labels, analyzer.polarities)).targets
    return rows, np.array([targets[cell] for cell in truth.cells()])


def trial(rows: Annotated, truth: Integers, asked: Integers, marked: Iterable[int] = ()) -> list[float]:
    """Before and after: the accuracy on the other rows, and the error in the report's estimated negative share."""
    before = after = rows.corrected(
        {int(rows.id[index]): rows.labels.names[truth[index]] for index in [*asked, *marked]}
    )
    if (fit := learn(before, np.isin(np.arange(len(rows)), asked))) and fit.gained:
        after = taught(before, fit.probe, fit.priors)
    others, share = ~before.is_corrected, (rows.labels.sides_of(truth) < 0).mean()
    accuracies = [(each.label == truth)[others].mean() for each in (before, after)]
    return accuracies + [abs(aggregate(each).whole.estimated_negative.share - share) for each in (before, after)]


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=1000, help="the most rows to score of each set")
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--sets", nargs="+", default=UNSEEN + SEEN, metavar="SET")
    arguments = parser.parse_args()

    analyzer, gains = Analyzer.load(arguments.model), {}
    print("| Set | Rows | Accuracy, % | Gain | Error in the negative share | Gain from few answers and many mistakes |")
    print("| --- |" + " --: |" * 5)
    for name in arguments.sets:
        rows, truth = read(arguments.data, name, arguments.split, arguments.rows, analyzer)
        queues = [rank_by_doubt(rows.probabilities, seed=seed)[: arguments.answers] for seed in range(DRAWS)]
        before, after, *errors = 100 * np.mean([trial(rows, truth, asked) for asked in queues], axis=0)
        marked = np.flatnonzero(rows.label != truth)[:MISTAKES]
        unaided, aided, *_ = 100 * np.mean(
            [trial(rows, truth, asked[:FEW_ANSWERS], marked) for asked in queues], axis=0
        )
        gains[name] = after - before
        cells = f"{before:.1f} → {after:.1f} | {gains[name]:+.1f} | {errors[0]:.1f} → {errors[1]:.1f}"
        print(f"| `{name}` | {len(rows):,} | {cells} | {aided - unaided:+.1f} |", flush=True)
    if gains.keys() >= set(UNSEEN):
        print(f"\nMean gain on the sets that the models never saw: {np.mean([gains[name] for name in UNSEEN]):+.1f}")


if __name__ == "__main__":
    main()
