"""One training step of the Reformer encoder, beside the public ones and exact attention.

    python -m benchmarks.encoder [--lengths 128 2048 8192] [--encoders NAME ...] [--repeats 7] [--plot FILE]

A step reads 4,096 tokens, or one longer sequence. It needs Linux with glibc, and the [train] and [bench] extras.
"""

import argparse
import ctypes
import multiprocessing
import re
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from statistics import median
from typing import NamedTuple

import torch
from matplotlib.figure import Figure

from baobian.formatting import markdown_table
from benchmarks.encoders import ENCODERS, EXACT, OURS, PUBLIC_REFORMERS, REVERSIBLE, WIDTH
from benchmarks.inputs import machine, spread

STEP_TOKENS, DEPTH, LONG, VERY_LONG = 4096, 6, 8192, 32_768
M_MMAP_THRESHOLD = -3
PROCESSES = multiprocessing.get_context("forkserver")


class Cost(NamedTuple):
    seconds: list[float]
    megabytes: float

    def __str__(self) -> str:
        return f"{spread(self.seconds, 2)} s, {self.megabytes:,.0f} MB"


@cache
def prepared(name: str, length: int, depth: int) -> tuple[torch.nn.Module, torch.Tensor]:
    encoder = ENCODERS[name](depth, length).train()
    x = torch.randn(max(1, STEP_TOKENS // length), length, WIDTH, requires_grad=True)
    # A first step warms it up, and makes the gradients. Exact attention would take minutes over all of a long one.
    encoder(x[:, :STEP_TOKENS] if name == EXACT else x).square().mean().backward()
    return encoder, x


def step_seconds(name: str, length: int, depth: int = DEPTH) -> float:
    encoder, x = prepared(name, length, depth)
    started = time.perf_counter()
    encoder(x).square().mean().backward()
    return time.perf_counter() - started


def step_megabytes(name: str, length: int, depth: int = DEPTH) -> float:
    """It needs a new process, in which freed tensors go back to the system, so resident memory is what is alive."""
    ctypes.CDLL("libc.so.6").mallopt(M_MMAP_THRESHOLD, 1 << 16)
    prepared(name, length, depth)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = peak_megabytes()
    step_seconds(name, length, depth)
    return peak_megabytes() - before


def memory_apart(name: str, length: int, depth: int = DEPTH) -> float:
    with PROCESSES.Pool(1) as process:
        return process.apply(step_megabytes, (name, length, depth))


def measure(names: list[str], length: int, repeats: int) -> dict[str, Cost]:
    """Each encoder has its own process. They take turns, so that a machine's moods fall on all alike."""
    with ExitStack() as stack:
        processes = {name: stack.enter_context(PROCESSES.Pool(1)) for name in names}
        turns = [{name: processes[name].apply(step_seconds, (name, length)) for name in names} for _ in range(repeats)]
    return {name: Cost([turn[name] for turn in turns], memory_apart(name, length)) for name in names}


def lead(row: dict[str, Cost]) -> str:
    public = [median(row[name].seconds) for name in PUBLIC_REFORMERS if name in row]
    return f"{min(public) / median(row[OURS].seconds):.1f}×" if public and OURS in row else ""


def peak_megabytes() -> float:
    return int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e6


def plot(costs: dict[int, dict[str, Cost]], file: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    views = {"Seconds a step": lambda cost: median(cost.seconds), "Peak memory, MB": lambda cost: cost.megabytes}
    for axes, (title, view) in zip(figure.subplots(1, 2), views.items(), strict=True):
        for name in next(iter(costs.values())):
            axes.loglog(list(costs), [view(row[name]) for row in costs.values()], "o-", label=name)
        axes.set(title=title, xlabel="Tokens in a sequence")
        axes.set_xticks(list(costs), [f"{length:,}" for length in costs])
        axes.tick_params(axis="x", which="minor", bottom=False, labelbottom=False)
    axes.legend()
    figure.savefig(file, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lengths", type=int, nargs="+", default=[128, 512, 2048, LONG, VERY_LONG])
    parser.add_argument("--encoders", nargs="+", choices=ENCODERS, default=list(ENCODERS))
    parser.add_argument("--repeats", type=int, default=7, help="beyond 8,192 tokens, one step is timed")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    names = arguments.encoders

    PROCESSES.set_forkserver_preload(["torch", "matplotlib.figure", "transformers.models.reformer.modeling_reformer"])
    costs = {length: measure(names, length, 1 if length > LONG else arguments.repeats) for length in arguments.lengths}

    rows = [[f"{length:,}", *map(str, row.values()), lead(row)] for length, row in costs.items()]
    print(f"{machine()}\n\n{markdown_table(['Tokens', *names, 'Ours against the faster Reformer'], rows)}\n")
    if LONG in costs and VERY_LONG in costs:
        for name in names:
            growth = median(costs[VERY_LONG][name].seconds) / median(costs[LONG][name].seconds)
            print(f"{name}: {VERY_LONG:,} tokens take {growth:.1f} times as long as {LONG:,}.")
    if LONG in costs and REVERSIBLE in names:
        shallow, deep = (memory_apart(REVERSIBLE, LONG, depth) for depth in (2, 12))
        print(f"{REVERSIBLE}: at {LONG:,} tokens, twelve layers take {deep / shallow:.2f} times the memory of two.")
    if arguments.plot:
        plot(costs, arguments.plot)


if __name__ == "__main__":
    main()
