"""The options, corpora and table rows that several benchmarks share."""

import argparse
import csv
import gzip
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from baobian.model.hardware import usable_cores

Row = dict[str, str]


def common_options(description: str | None, *, model: bool = True, split: bool = True) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA", help="the corpora, as <language>/<set>/<split>.csv.gz")
    if model:
        parser.add_argument("--model", default="balanced")
    if split:
        parser.add_argument("--split", choices=["dev", "test"], default="dev")
    return parser


def read_split(corpus: Path, split: str) -> list[Row]:
    with gzip.open(corpus / f"{split}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def show(figure: str, value: str) -> None:
    print(f"| {figure} | {value} |", flush=True)


def spread(values: Sequence[float], digits: int = 0) -> str:
    return f"{median(values):,.{digits}f} ({min(values):,.{digits}f} to {max(values):,.{digits}f})"


def machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    return f"{named[1] if named else platform.processor()}; cores: {usable_cores()}"
