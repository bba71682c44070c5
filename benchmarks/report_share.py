"""How near is the report's estimated negative share to the true one?

    python -m benchmarks.report_share DATA [--model balanced] [--split test] [--rows 2000] [--sets zh/hotel ...]

Each two-label set is thinned at random to 5%, 20% and 50% negative, ten times each, and reported without its labels.
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian import Analyzer
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotated import Annotated
from benchmarks.commands import write_rows
from benchmarks.inputs import common_options, read_split
from benchmarks.report import annotated

SETS = [
    *("zh/shopping", "zh/hotel", "zh/waimai", "zh/douban_books"),
    *("en/android_apps", "en/blitzer_amazon", "en/sst2", "en/imdb"),
]
SHARES = (0.05, 0.2, 0.5)
DRAWS = 10


class Trial(NamedTuple):
    true: float
    counted: float
    estimated: float
    low: float
    high: float


def trials(rows: Annotated, share: float) -> Iterator[Trial]:
    """Each keeps as many rows as the share allows."""
    is_negative = rows.export.columns["label"].is_in(["negative"])
    negative, others = np.flatnonzero(rows.scored & is_negative), np.flatnonzero(rows.scored & ~is_negative)
    size = int(min(len(negative) / share, len(others) / (1 - share)))
    draw = np.random.default_rng(0)
    for _ in range(DRAWS):
        kept = np.zeros(len(rows), bool)
        kept[draw.permutation(negative)[: round(size * share)]] = True
        kept[draw.permutation(others)[: size - round(size * share)]] = True
        whole = aggregate(rows.take(kept)).whole
        estimate = whole.estimated_negative
        yield Trial(is_negative[kept].mean(), whole.negative.share, estimate.share, estimate.low, estimate.high)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=2000, help="the most rows to score of each set")
    parser.add_argument("--sets", nargs="+", default=SETS, metavar="SET")
    arguments = parser.parse_args()

    analyzer, by_language = Analyzer.load(arguments.model), dict[str, list[Trial]]()
    print("| Counted → estimated, in % |", " | ".join(f"{share:.0%} negative" for share in SHARES), "|")
    print("| --- |" + " --: |" * len(SHARES))
    for name in arguments.sets:
        corpus = read_split(arguments.data / name, arguments.split)
        sample = random.Random(0).sample(corpus, min(arguments.rows, len(corpus)))
        with tempfile.TemporaryDirectory() as folder:
            path = write_rows(Path(folder) / "set.csv", [{"text": it["text"], "label": it["label"]} for it in sample])
            rows = annotated(path, analyzer, "label")
        cells = []
        for share in SHARES:
            found = list(trials(rows, share))
            by_language.setdefault(name.partition("/")[0], []).extend(found)
            mean = Trial(*100 * np.mean(found, axis=0))
            cells.append(f"{mean.counted:.1f} → {mean.estimated:.1f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print("\n| Language | Mean error, counted | Mean error, estimated | Interval holds the truth | Its mean width |")
    print("| --- | --: | --: | --: | --: |")
    for language, found in by_language.items():
        true, counted, estimated, low, high = 100 * np.array(found).T
        errors = " | ".join(f"{abs(each - true).mean():.1f} points" for each in (counted, estimated))
        covered = ((low <= true) & (true <= high)).mean()
        print(f"| {language} | {errors} | {covered:.0%} | {(high - low).mean():.0f} points |")


if __name__ == "__main__":
    main()
