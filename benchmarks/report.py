"""Does the report give the right shares, and what does it cost? Every figure comes from running the command.

    python -m benchmarks.report DATA [--model balanced] [--split test] [--rows 50000]

This reads zh/shopping, with `text`, `label` and `category`. Memory is measured on Linux and macOS.
"""

import json
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.commands import Cost, run_command, write_rows
from benchmarks.inputs import Row, common_options, read_split, show

LARGE_CATEGORY = 200
THINNED_SHARE = 0.05
Rows = Sequence[Row]


@dataclass(frozen=True)
class Bench:
    folder: Path
    model: str

    def run(self, command: str, rows: Rows, output: str, *options: str) -> Cost:
        source = write_rows(self.folder / "reviews.csv", rows)
        return run_command(command, source, "-o", self.folder / output, "--force", "--model", self.model, *options)

    def groups(self, rows: Rows, by: str) -> dict[str, dict[str, Any]]:
        """Each group's negative share, as the report gives it."""
        self.run("report", rows, "report.html", "--by", by, "--json", str(self.folder / "report.json"))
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

    corpus = arguments.data / "zh" / "shopping"
    labelled, many = read_split(corpus, arguments.split), read_split(corpus, "train")[: arguments.rows]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.model)
        print("| Figure | Measured |\n| --- | --: |")
        for measure, rows in [(category_shares, labelled), (rare_complaints, labelled), (costs, many)]:
            for name, value in measure(bench, rows) if rows else ():
                show(name, value)


if __name__ == "__main__":
    main()
