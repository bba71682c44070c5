"""Time and memory at ten times the rows, and at ten times a text's length; and what `score` adds to `predict_many`.

    python -m benchmarks.growth DATA [--model balanced] [--rows 2000] [--repeats 3] [--only score]

It reads the training split of zh/shopping. A command's start, measured on one short text, is taken off its time before
the ratio. The sizes take turns, and each figure is a median.
"""

import random
import tempfile
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from timeit import timeit

from baobian import Analyzer
from baobian.formatting import markdown_table
from benchmarks.commands import Cost, run_command, write_rows
from benchmarks.inputs import common_options, machine, read_split, spread

TIMES = 10
LONG_TEXTS, LENGTH = 100, 1000  # characters
COMMANDS = ("score", "report", "explain")
SHORT = "说不上好，也不是不能用吧"


def cost(command: str, texts: Sequence[str], model: str) -> Cost:
    if command == "explain":
        return run_command(command, texts[0], "--model", model)
    with tempfile.TemporaryDirectory() as folder:
        source = write_rows(Path(folder, "reviews.csv"), [{"text": text} for text in texts])
        output = Path(folder, "report.html" if command == "report" else "scored.csv")
        return run_command(command, source, "-o", output, "--model", model)


def in_turns(command: str, sizes: Sequence[Sequence[str]], model: str, repeats: int) -> list[Cost]:
    turns = [[cost(command, texts, model) for texts in sizes] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*turns, strict=True)]


def share_of_library_speed(texts: Sequence[str], model: str) -> float:
    """Both sides load the model, and `score` also starts Python."""
    seconds = timeit(lambda: Analyzer.load(model).predict_many(texts), number=1)
    return seconds / cost("score", texts, model).seconds


def main() -> None:
    parser = common_options(__doc__, split=False)
    parser.add_argument("--rows", type=int, default=2000, help="the smaller size")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=COMMANDS, help="measure this command at ten times the length, and stop")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(row["text"] for row in read_split(arguments.data / "zh" / "shopping", "train")))
    random.Random(0).shuffle(texts)
    many, joined, step = texts[: TIMES * arguments.rows], "。".join(texts), TIMES * LENGTH
    long = [joined[start : start + step] for start in range(0, LONG_TEXTS * step, step)]
    sizes = {"rows": (many[: arguments.rows], many), "length": ([text[:LENGTH] for text in long], long)}

    rows = []
    for command in [arguments.only] if arguments.only else COMMANDS:
        for grown in ["length"] if arguments.only or command == "explain" else sizes:
            start, small, large = in_turns(command, [[SHORT], *sizes[grown]], arguments.model, arguments.repeats)
            cells = [f"{each.seconds:.1f} s, {each.peak_bytes / 1e6:.0f} MB" for each in (small, large)]
            ratio = (large.seconds - start.seconds) / (small.seconds - start.seconds)
            rows.append([f"`{command}`", grown, *cells, f"{ratio:.1f}×"])
    print(f"{machine()}\n\n{markdown_table(['Command', 'Grown', 'Small', 'Ten times', 'Time'], rows)}\n")
    if not arguments.only:
        shares = [share_of_library_speed(many, arguments.model) for _ in range(arguments.repeats)]
        print(f"On {len(many):,} rows, `score` has {spread(shares, 2)} of the speed of `predict_many`.")


if __name__ == "__main__":
    main()
