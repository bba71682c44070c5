"""One epoch of each architecture on a sample of a corpus: its time, and the peak memory of the whole run.

    python -m benchmarks.encoder_training DATA/zh/shopping --arch reformer transformer [--rows 10000] [--set KEY=VALUE]

Each run has its own process, and includes checkpoints and the export. It needs the [train] extra.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from baobian.cli.train import parse_settings
from baobian.formatting import markdown_table
from baobian.reviews import LabelledTexts, read_labelled
from baobian.training.comparison.runs import Split
from baobian.training.comparison.worker import run_in_subprocess
from baobian.training.config import TrainConfig
from baobian.training.prepare import Resources
from baobian.training.recipe import load_recipe
from baobian.training.splits import select
from benchmarks.inputs import machine


def sample(data: LabelledTexts, n_rows: int) -> LabelledTexts:
    return select(data, np.random.default_rng(0).permutation(len(data.texts))[:n_rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with train.csv.gz and dev.csv.gz")
    parser.add_argument("--arch", nargs="+", default=["reformer", "transformer"], help="bundled recipes")
    parser.add_argument("--rows", type=int, default=10_000, help="dev gets a tenth as many")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--vectors")
    parser.add_argument("--parser")
    parser.add_argument("--stopwords", help="for the recipes that need a stop list")
    arguments = parser.parse_args()

    train = sample(read_labelled(arguments.corpus / "train.csv.gz"), arguments.rows)
    dev = sample(read_labelled(arguments.corpus / "dev.csv.gz", known=train.labels), arguments.rows // 10)
    settings = {"epochs": 1, "word2vec": "none"} | parse_settings(arguments.set)
    rows = []
    for name in arguments.arch:
        stopwords = arguments.stopwords if load_recipe(name).needs_stopwords else None
        resources = Resources(stopwords, vectors=arguments.vectors, parser=arguments.parser)
        with TemporaryDirectory() as folder:
            config = TrainConfig(recipe=name, settings=settings, resources=resources)
            result = run_in_subprocess(config, Split(train, dev, dev), Path(folder, "model"), lambda: None)
        accuracy = np.mean(result.predicted == dev.targets)
        rows.append([name, f"{result.seconds:.1f}", f"{result.peak_megabytes or 0:,.0f}", f"{accuracy:.1%}"])
    print(f"{machine()}\n\n{markdown_table(['Architecture', 'Training, s', 'Peak memory, MB', 'Dev'], rows)}")


if __name__ == "__main__":
    main()
