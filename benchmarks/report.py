"""Does the report give the right shares, and what does it cost? Every figure comes from running the command.

    python -m benchmarks.report DATA [--model balanced] [--split test] [--rows 50000]

This reads zh/shopping, with `text`, `label` and `category`. Memory is measured on Linux and macOS.
"""

import csv
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.inputs import Row, common_options, read_split, show

LARGE_CATEGORY = 200
THINNED_SHARE = 0.05
Rows = Sequence[Row]


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Bench:
    folder: Path
    model: str

    def run(self, command: str, rows: Rows, output: str, *options: str) -> Cost:
        with (self.folder / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        arguments = [command, "reviews.csv", "-o", output, "--force", "--model", self.model, *options]
        started = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-c", "from baobian.cli import main; main()", *arguments],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)  # for this one child's peak memory
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"baobian {command} failed.")
        return Cost(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))

    def groups(self, rows: Rows, by: str) -> dict[str, dict[str, Any]]:
        """Each group's negative share, as the report gives it."""
        self.run("report", rows, "report.html", "--by", by, "--json", "report.json")
        figures = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return {group["name"]: group["counts"]["negative"] for group in figures["groups"]}


def category_shares(bench: Bench, rows: Rows) -> Iterator[tuple[str, str]]:
    errors = {}
    for category, reported in bench.groups(rows, "category").items():
        labels = [row["label"] for row in rows if row["category"] == category]
        if len(labels) >= LARGE_CATEGORY:
            errors[category] = abs(reported["share"] - labels.count("negative") / len(labels))
    worst = max(errors, key=errors.__getitem__)
    yield (
        f"Worst error in the negative share, of {len(errors)} categories",
        f"{100 * errors[worst]:.1f} points ({worst})",
    )


def rare_complaints(bench: Bench, rows: Rows) -> Iterator[tuple[str, str]]:
    """Grouped by their true label, the reviews reported as negative divide into the right and the wrong."""
    positive = [row for row in rows if row["label"] == "positive"]
    negative = [row for row in rows if row["label"] == "negative"]
    kept = random.Random(0).sample(negative, round(len(positive) * THINNED_SHARE / (1 - THINNED_SHARE)))
    groups = bench.groups(positive + kept, "label")
    called, scored = (sum(group[key] for group in groups.values()) for key in ("count", "total"))
    yield f"Thinned to {THINNED_SHARE:.0%} negative: the share reported", f"{called / scored:.1%}"
    yield "The same: precision of `negative`", f"{groups['negative']['count'] / called:.1%}"


def costs(bench: Bench, rows: Rows) -> Iterator[tuple[str, str]]:
    """The corpus has no dates or stars. Invented ones make the report do all of its work."""
    draw = random.Random(0)
    rows = [
        row | {"date": str(date(2025, 1, 1) + timedelta(draw.randrange(365))), "stars": str(draw.randint(1, 5))}
        for row in rows
    ]
    score = bench.run("score", rows, "scored.csv")
    report = bench.run("report", rows, "report.html", "--by", "category")
    times = f"{report.seconds / score.seconds:.1f} ({report.seconds:.0f} s and {score.seconds:.0f} s)"
    yield f"{len(rows):,} reviews: time as a multiple of `score`", times
    yield "The same: peak memory", f"{report.peak_bytes / 1e6:,.0f} MB"
    yield "The same: page size", f"{(bench.folder / 'report.html').stat().st_size / 1e6:.1f} MB"


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=50_000, help="training reviews to measure the cost on; 0 skips it")
    arguments = parser.parse_args()

    corpus, model = arguments.data / "zh" / "shopping", Path(arguments.model)
    labelled, many = read_split(corpus, arguments.split), read_split(corpus, "train")[: arguments.rows]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), str(model.resolve() if model.is_dir() else model))
        print("| Figure | Measured |\n| --- | --: |")
        for measure, rows in [(category_shares, labelled), (rare_complaints, labelled), (costs, many)]:
            for name, value in measure(bench, rows) if rows else ():
                show(name, value)


if __name__ == "__main__":
    main()
