"""Time and memory of `score` from XLSX to XLSX, here and in another checkout.

    python -m benchmarks.workbooks [--rows 100000] [--repeats 3] [--against OTHER/src]

The workbook is made up, and has few distinct texts, so that reading and writing take the time and the model does not.
The checkouts take turns, and each figure is a median.
"""

import argparse
import tempfile
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from openpyxl import Workbook

from baobian.formatting import markdown_table
from benchmarks.commands import Cost, run_command, source_folder
from benchmarks.inputs import machine

SOURCE = Path(__file__).parents[1] / "src"
TEXTS = (
    "物流很快，包装也很好",
    "用了两天就坏了，客服也不理人",
    "Works well and looks lovely",
    "It broke within a week",
)


def write_reviews(path: Path, rows: int) -> None:
    book = Workbook(write_only=True)
    sheet = book.create_sheet("reviews")
    sheet.append(["order", "product", "buyer", "date", "stars", "review"])
    for n in range(rows):
        day = datetime(2026, 1, 1) + timedelta(minutes=3 * n)
        sheet.append([10**9 + n, f"Model {n % 40}", f"buyer{n}", day, n % 5 + 1, f"{TEXTS[n % 4]} {n % 25}"])
    book.save(path)


def cost(source: Path, workbook: Path) -> Cost:
    output = workbook.with_stem("scored")
    return run_command("score", workbook, "-o", output, "--model", "fast", "--force", source=source)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--against", type=source_folder, help="the src folder of another checkout")
    arguments = parser.parse_args()
    sources = {"This checkout": SOURCE} | ({"The other": arguments.against} if arguments.against else {})
    with tempfile.TemporaryDirectory() as folder:
        write_reviews(workbook := Path(folder, "reviews.xlsx"), arguments.rows)
        turns = [[cost(source, workbook) for source in sources.values()] for _ in range(arguments.repeats)]
    costs = [Cost(*map(median, zip(*runs, strict=True))) for runs in zip(*turns, strict=True)]
    rows = [
        [name, f"{c.seconds:.1f} s", f"{c.peak_bytes / 1e6:.0f} MB"] for name, c in zip(sources, costs, strict=True)
    ]
    print(f"{machine()}\n\n{markdown_table([f'{arguments.rows:,} rows', 'Time', 'Peak memory'], rows)}")


if __name__ == "__main__":
    main()
