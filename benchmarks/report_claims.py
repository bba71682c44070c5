"""How often does the report claim a change or a difference that is not there?

    python -m benchmarks.report_claims EXPORT --by COLUMN [--model balanced] [--runs 100]

The export is annotated once. Each run shuffles its dates and its groups, so that every such claim is false, and
aggregates it again. It also compares a random half of the rows with the other.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.reporting.aggregate import aggregate
from baobian.reporting.annotated import Annotated
from baobian.reporting.selection import Filter, Selection
from benchmarks.inputs import show
from benchmarks.report import annotated


def false_claims(rows: Annotated, by: str, draw: np.random.Generator) -> dict[str, bool]:
    """Whether one shuffle gives any claim of each family."""
    export, order = rows.export, draw.permutation(len(rows))
    groups = {by: export.columns[by].take(draw.permutation(len(rows)))}
    export = replace(export, day=export.day[order], month_only=export.month_only[order], columns=groups)
    summary = aggregate(replace(rows, export=export), by=by)
    half = draw.random(len(rows)) < 0.5
    against = aggregate(rows, Selection(Filter(), half, ~half, "the other half")).against
    overall = summary.trend.negative
    changes = [group.trend.negative for group in summary.groups if group.trend and group.trend.negative]
    return {
        "It is getting worse": bool(overall and overall.kind == "worse"),
        "Any change overall, or a spike": bool(overall and overall.real),
        "A complaint is rising": bool(summary.trend.rising),
        "A group does worse or better": any(group.standing for group in summary.groups),
        "A group stands out for a complaint": any(group.stands_out_for for group in summary.groups),
        "A group is getting worse": any(change.kind == "worse" for change in changes),
        "Worse or better than those compared": against.standing is not None,
        "A complaint differs from theirs": any(each.standing for each in against.complaints),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("export", type=Path, metavar="EXPORT", help="a table of reviews with dates")
    parser.add_argument("--by", required=True, metavar="COLUMN")
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--runs", type=int, default=100)
    arguments = parser.parse_args()

    rows = annotated(arguments.export, Analyzer.load(arguments.model), arguments.by)
    if np.isnat(rows.export.day).all():
        parser.error(f"{arguments.export} has no dates")
    draw, claims = np.random.default_rng(0), Counter[str]()
    for _ in range(arguments.runs):
        claims.update({name: int(made) for name, made in false_claims(rows, arguments.by, draw).items()})
    print(f"| False claim, on {len(rows):,} reviews | Runs, of {arguments.runs} |\n| --- | --: |")
    for name, runs in claims.items():
        show(name, str(runs))


if __name__ == "__main__":
    main()
