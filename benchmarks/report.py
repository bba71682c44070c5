"""Does the report give the right shares by group, and what does it cost?

    python -m benchmarks.report DATA [--model balanced] [--split test] [--rows 50000] [--against OTHER/src]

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

from baobian import Analyzer
from baobian.reporting.annotate import annotate
from baobian.reporting.annotated import Annotated
from baobian.reporting.read import ExportOptions, read_export
from baobian.reviews import LabelSet
from benchmarks.commands import Cost, run_command, source_folder, write_rows
from benchmarks.inputs import Row, common_options, read_split, show

LARGE_CATEGORY = 200
Rows = Sequence[Row]


@dataclass(frozen=True)
class Bench:
    folder: Path
    model: str
    against: Path | None

    def run(self, command: str, rows: Rows, output: str, *options: str, source: Path | None = None) -> Cost:
        files = write_rows(self.folder / "reviews.csv", rows), "-o", self.folder / output
        return run_command(command, *files, "--force", "--model", self.model, *options, source=source)

    def groups(self, rows: Rows, by: str) -> dict[str, dict[str, Any]]:
        """Each group's figures, as the report gives them."""
        self.run("report", rows, "report.html", "--by", by, "--json", str(self.folder / "report.json"))
        figures = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return {group["name"]: group["counts"] for group in figures["groups"]}


def category_shares(bench: Bench, rows: Rows) -> Iterator[tuple[str, str]]:
    groups, truths = bench.groups(rows, "category"), {}
    for category in groups:
        labels = [row["label"] for row in rows if row["category"] == category]
        if len(labels) >= LARGE_CATEGORY:
            truths[category] = labels.count("negative") / len(labels)
    for name, key in [("counted", "negative"), ("estimated", "estimated_negative")]:
        error, worst = max(
            (abs(groups[category][key]["share"] - truth), category) for category, truth in truths.items()
        )
        figure = f"Worst error in the {name} negative share, of {len(truths)} categories"
        yield figure, f"{100 * error:.1f} points ({worst})"


def costs(bench: Bench, rows: Rows) -> Iterator[tuple[str, str]]:
    """The corpus has no dates or stars. Invented ones make the report do all of its work."""
    draw = random.Random(0)
    rows = [
        row
        | {"date": str(date(2025, 1, 1) + timedelta(draw.randrange(365)))}
        | {"stars": str(draw.randint(1, 3) if row["label"] == "negative" else draw.randint(3, 5))}
        for row in rows
    ]
    score = bench.run("score", rows, "scored.csv")
    report = bench.run("report", rows, "report.html", "--by", "category")
    times = f"{report.seconds / score.seconds:.1f} ({report.seconds:.0f} s and {score.seconds:.0f} s)"
    yield f"{len(rows):,} reviews: time as a multiple of `score`", times
    yield "The same: peak memory", f"{report.peak_bytes / 1e6:,.0f} MB"
    yield "The same: page size", f"{(bench.folder / 'report.html').stat().st_size / 1e6:.1f} MB"
    if bench.against:
        other = bench.run("report", rows, "report.html", "--by", "category", source=bench.against)
        yield (
            "The same: time as a multiple of the other's",
            f"{report.seconds / other.seconds:.1f} ({other.seconds:.0f} s)",
        )
        yield "The same: the other's peak memory", f"{other.peak_bytes / 1e6:,.0f} MB"


def annotated(path: Path, analyzer: Analyzer, column: str | None) -> Annotated:
    """The report's first two stages, with one column kept."""
    options = ExportOptions(columns={column: "by"} if column else {})
    return annotate(read_export([path], options, LabelSet(analyzer.labels, analyzer.polarities)), analyzer)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=50_000, help="training reviews to measure the cost on; 0 skips it")
    parser.add_argument("--against", type=source_folder, help="the src folder of another checkout")
    arguments = parser.parse_args()

    corpus = arguments.data / "zh" / "shopping"
    labelled, many = read_split(corpus, arguments.split), read_split(corpus, "train")[: arguments.rows]
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), arguments.model, arguments.against)
        print("| Figure | Measured |\n| --- | --: |")
        for measure, rows in [(category_shares, labelled), (costs, many)]:
            for name, value in measure(bench, rows) if rows else ():
                show(name, value)


if __name__ == "__main__":
    main()
