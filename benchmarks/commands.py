"""Run a `baobian` command as a user does, and measure it. Memory is measured on Linux and macOS."""

import csv
import os
import subprocess
import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.inputs import Row


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def run_command(*arguments: str | Path, status: int = 0, source: Path | None = None) -> Cost:
    """`status` is the exit status to expect, and `source` the src folder of another checkout to run."""
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    started = time.perf_counter()
    command = [sys.executable, "-m", "baobian", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment)
    _, outcome, usage = os.wait4(process.pid, 0)  # for this one child's peak memory
    process.returncode = os.waitstatus_to_exitcode(outcome)
    if process.returncode != status:
        raise SystemExit(f"baobian {arguments[0]} ended with status {process.returncode}.")
    return Cost(time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def source_folder(name: str) -> Path:
    """For an option that names another checkout. Without this check, the installed package would be measured."""
    if not Path(name, "baobian").is_dir():
        raise ArgumentTypeError(f"{name} holds no baobian package")
    return Path(name)


def write_rows(path: Path, rows: Sequence[Row]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path
