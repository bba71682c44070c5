"""Texts a second, beside the peers, on distinct texts of zh/shopping and en/sst2.

    python -m benchmarks.speed DATA [--split test] [--threads N] [--repeats 5]

The tools take turns, so that a machine's moods fall on all alike. It needs the [train] and [bench] extras.
"""

import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

import torch

from baobian import Analyzer
from baobian.formatting import markdown_table
from baobian.model.hardware import thread_count
from benchmarks import peers
from benchmarks.inputs import common_options, machine, read_split, spread

# A slow peer reads an even sample of the texts.
PEERS = {
    "zh/shopping": {"SnowNLP": (peers.snownlp, 15)},
    "en/sst2": {"VADER": (peers.vader, 1), "DistilBERT-SST2": (peers.distilbert, 4)},
}
OURS = ("fast", "balanced")
ALONE = "{}, on one thread"


def rate(score: Callable[[Sequence[str]], object], texts: Sequence[str]) -> float:
    started = time.perf_counter()
    score(texts)
    return len(texts) / (time.perf_counter() - started)


def main() -> None:
    parser = common_options(__doc__, model=False)
    parser.add_argument("--threads", type=int, help="for baobian and torch; SnowNLP and VADER can use only one")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    torch.set_num_threads(threads := thread_count(arguments.threads))

    rows = []
    for corpus, rivals in PEERS.items():
        texts = list(dict.fromkeys(row["text"] for row in read_split(arguments.data / corpus, arguments.split)))
        runs = {name: (Analyzer.load(name, threads=threads).predict_many, texts) for name in OURS}
        runs |= {ALONE.format(name): (Analyzer.load(name, threads=1).predict_many, texts) for name in OURS}
        runs |= {name: (partial(peer, neutral=False), texts[::step]) for name, (peer, step) in rivals.items()}
        for score, own in runs.values():
            score(own[:: len(own) // 50])  # loads what it needs
        turns = [{name: rate(*run) for name, run in runs.items()} for _ in range(arguments.repeats)]
        for name in (*OURS, *rivals):
            others = {rival: rival for rival in rivals} | {"one thread": ALONE.format(name)} if name in OURS else {}
            ratios = (
                f"{median(turn[name] / turn[run] for turn in turns):.3g}× {other}" for other, run in others.items()
            )
            rows.append([corpus, name, spread([turn[name] for turn in turns]), ", ".join(ratios)])
    print(f"{machine()}; threads: {threads}\n\n{markdown_table(['Set', 'Tool', 'Texts a second', 'Ratio'], rows)}")


if __name__ == "__main__":
    main()
