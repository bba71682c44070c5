"""How quickly does the app answer on a large project, and in how much memory? It is driven over HTTP, as a page does.

    python -m benchmarks.app DATA [--rows 50000] [--fake]

This reads zh/shopping, and invents dates and stars. A click's time runs until its page has arrived, and leaves out
the browser's drawing. With --fake, the tests' keyword analyzer builds the project, so only the clicks mean anything.
Memory is measured on Linux and macOS.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import httpx

from baobian.app.workspace import Workspace
from benchmarks.commands import write_rows
from benchmarks.inputs import common_options, machine, read_split, show, spread

REPEATS = 5
FILTERS: dict[str, Callable[[int], dict[str, object]]] = {  # a new view each time, so that none is cached
    "dates": lambda turn: {"since": f"2025-0{turn + 2}-01"},
    "group": lambda turn: {"group": turn},
    "words": lambda turn: {"words": ["质量", "不错", "物流", "房间", "的"][turn]},
    "the period before": lambda turn: {"since": f"2025-07-0{turn + 1}", "against": "previous"},
}


@contextmanager
def running_app(folder: Path, purpose: str) -> Iterator[httpx.Client]:
    command = [sys.executable, "-m", "baobian", "app", "--no-browser", "--data", folder]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        address = httpx.URL(process.stdout.readline().split()[-1])
        hooks = {"response": [lambda reply: reply.is_error and reply.raise_for_status()]}
        with httpx.Client(base_url=address.copy_with(query=None), timeout=None, event_hooks=hooks) as client:
            client.get(address)
            yield client
    finally:
        process.terminate()
        _, _, usage = os.wait4(process.pid, 0)
    show(f"Peak memory, {purpose}", f"{usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB")


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def first_run(source: Path, folder: Path) -> float:
    with running_app(folder, "in the first run") as client:
        project = client.post("/files", params={"name": source.name}, content=source.read_bytes()).json()["project"]
        started = time.perf_counter()
        client.post(f"/projects/{project}/run")
        while client.get(f"/projects/{project}/run").json()["running"]:
            time.sleep(0.4)
        if client.get(f"/projects/{project}").is_redirect:
            raise SystemExit("The run stored no reviews.")
        taken = time.perf_counter() - started
        show("First run", f"{taken:,.0f} s")
    return taken


def build_without_model(source: Path, folder: Path) -> None:
    from tests.fakes import KeywordAnalyzer

    workspace = Workspace(folder)
    workspace.analyzer = lambda name: KeywordAnalyzer()
    workspace.run(workspace.copy_file(source)).wait()


def clicks(client: httpx.Client, project: str) -> Iterator[tuple[str, list[float]]]:
    def correct(review: int, then: str) -> None:
        edit = {"type": "verdict", "review": review, "label": "neutral"}
        client.post(f"{project}/edits", json={"edit": edit, "after": 0})
        client.get(then)

    turns = range(REPEATS)
    yield "Reopening", [seconds(partial(client.get, project))]
    for name, view in FILTERS.items():
        yield f"A filter: {name}", [seconds(partial(client.get, project, params=view(turn))) for turn in turns]
    yield "A correction, with every figure", [seconds(partial(correct, turn, project)) for turn in turns]
    yield "A figure's reviews", [seconds(partial(client.get, f"{project}/reviews?show=negative")) for _ in turns]
    yield "An answer in the queue", [seconds(partial(correct, REPEATS + turn, f"{project}/queue")) for turn in turns]


def main() -> None:
    parser = common_options(__doc__, model=False, split=False)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--fake", action="store_true")
    arguments = parser.parse_args()

    draw = random.Random(0)
    rows = [
        {"text": row["text"], "category": row["category"], "date": str(day), "stars": str(draw.randint(1, 5))}
        for row in read_split(arguments.data / "zh" / "shopping", "train")[: arguments.rows]
        for day in [date(2025, 1, 1) + timedelta(draw.randrange(365))]
    ]
    print(f"{len(rows):,} reviews. {machine()}\n\n| Figure | Measured |\n| --- | --: |")
    with tempfile.TemporaryDirectory() as scratch:
        source, folder = write_rows(Path(scratch, "reviews.csv"), rows), Path(scratch, "projects")
        run = build_without_model(source, folder) if arguments.fake else first_run(source, folder)
        with running_app(folder, "reopened") as client:
            for name, times in clicks(client, f"/projects/{next(folder.iterdir()).name}"):
                share = f"; {median(times) / run:.2%} of the first run" if run else ""
                show(name, f"{spread([1000 * each for each in times])} ms{share}")


if __name__ == "__main__":
    main()
