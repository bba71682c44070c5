"""How long `baobian predict` takes from a cold start, and the memory that `baobian score` needs for a large file.

    python -m benchmarks.footprint [--rows 1000000] [--model balanced]

Linux or macOS. Run nothing else meanwhile.
"""

import argparse
import compileall
import csv
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import baobian
from benchmarks.commands import run_command
from benchmarks.inputs import machine, spread

TEXTS = {
    "a plain text": "外卖很快，味道也很好，非常满意，下次还会再来",
    "a text that needs both networks": "说不上好，也不是不能用吧",
}
SHORT = ["味道很好，很满意", "质量太差了，垃圾", "Great, love it", "Awful, very poor"]
STARTS = 7


def import_seconds() -> float:
    script = "from time import perf_counter as now; started = now(); import baobian; print(now() - started)"
    return float(subprocess.check_output([sys.executable, "-c", script]))


def write_rows(path: Path, count: int) -> None:
    """Every text is different, so none is spared by another. Some wake the second network."""
    texts = cycle([*SHORT * 25, *TEXTS.values()])
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows((number, f"{next(texts)} {number}") for number in range(count))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=1_000_000, help="0 measures the cold start alone")
    parser.add_argument("--starts", type=int, default=STARTS, help="0 measures the memory alone")
    parser.add_argument("--model", default="balanced")
    arguments = parser.parse_args()
    compileall.compile_dir(baobian.__path__[0], quiet=1)  # as pip does, except in an editable install
    print(machine())
    if arguments.starts:
        print(f"import baobian: {spread([import_seconds() for _ in range(arguments.starts)], 3)} s")
    for name, text in TEXTS.items() if arguments.starts else ():
        seconds = [run_command("predict", text, "--model", arguments.model).seconds for _ in range(arguments.starts)]
        print(f"Cold start, {name}: {spread(seconds, 2)} s")
    if arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            write_rows(rows := Path(folder, "rows.csv"), arguments.rows)
            _, peak = run_command("score", rows, "-o", Path(folder, "scored.csv"), "--model", arguments.model)
        print(f"Peak memory for {arguments.rows:,} rows: {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
