"""The options, corpora and table rows that several benchmarks share."""

import argparse
import csv
import gzip
from collections.abc import Sequence
from pathlib import Path
from statistics import median

Row = dict[str, str]


def common_options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="the corpora, as <language>/<set>/<split>.csv.gz")
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    return parser


def read_split(corpus: Path, split: str) -> list[Row]:
    with gzip.open(corpus / f"{split}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def show(figure: str, value: str) -> None:
    print(f"| {figure} | {value} |", flush=True)


def spread(values: Sequence[float]) -> str:
    return f"{median(values):,.0f} ({min(values):,.0f} to {max(values):,.0f})"
