"""Time and memory at ten times the rows, and at ten times a text's length; and what `score` adds to `predict_many`.

    python -m benchmarks.growth DATA [--model balanced] [--split test] [--rows 500]

It reads zh/shopping. A command's start, measured on one short text, is taken off its time before the ratio.
"""

import random
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from baobian import Analyzer
from baobian.model.card import markdown_table
from benchmarks.commands import Cost, run_command, write_rows
from benchmarks.inputs import common_options, machine, read_split

TIMES = 10
LONG_TEXTS, LENGTH = 40, 1000  # characters


def cost(command: str, texts: Sequence[str], model: str) -> Cost:
    if command == "explain":
        return run_command(command, texts[0], "--model", model)
    with tempfile.TemporaryDirectory() as folder:
        source = write_rows(Path(folder, "reviews.csv"), [{"text": text} for text in texts])
        output = Path(folder, "report.html" if command == "report" else "scored.csv")
        return run_command(command, source, "-o", output, "--model", model)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=500, help="the smaller size")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(row["text"] for row in read_split(arguments.data / "zh" / "shopping", arguments.split)))
    random.Random(0).shuffle(texts)
    many, joined = texts[: TIMES * arguments.rows], "。".join(texts)
    step = len(joined) // LONG_TEXTS
    long = [(joined * 2)[start : start + TIMES * LENGTH] for start in range(0, LONG_TEXTS * step, step)]
    sizes = {"rows": (many[: arguments.rows], many), "length": ([text[:LENGTH] for text in long], long)}

    rows, net_seconds = [], {}
    for command in ("score", "report", "explain"):
        start = cost(command, ["说不上好，也不是不能用吧"], arguments.model).seconds
        for grown in ["length"] if command == "explain" else sizes:
            small, large = (cost(command, each, arguments.model) for each in sizes[grown])
            net_seconds[command, grown] = large.seconds - start
            cells = [f"{each.seconds:.1f} s, {each.peak_bytes / 1e6:.0f} MB" for each in (small, large)]
            rows.append([f"`{command}`", grown, *cells, f"{(large.seconds - start) / (small.seconds - start):.1f}×"])
    print(f"{machine()}\n\n{markdown_table(['Command', 'Grown', 'Small', 'Ten times', 'Time'], rows)}\n")

    analyzer = Analyzer.load(arguments.model)
    analyzer.predict_many(texts[-100:])
    started = time.perf_counter()
    analyzer.predict_many(many)
    share = (time.perf_counter() - started) / net_seconds["score", "rows"]
    print(f"On {len(many):,} rows, `score` has {share:.2f} of the speed of `predict_many`.")


if __name__ == "__main__":
    main()
