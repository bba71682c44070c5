"""The bundled models beside their peers, on test splits.

    python -m benchmarks.accuracy DATA [--only NAME]... [--rows N] [--folder MODELS]

It needs the [bench] extra. Each result is kept in runs/accuracy, so a stopped run goes on.
"""

import argparse
import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np

from baobian import Analyzer
from baobian.formatting import markdown_table
from baobian.metrics import among_present, headline, measure
from baobian.model.folder import BUNDLED, open_folder
from benchmarks import peers
from bundling.corpora import LABELS, NEUTRAL, Row, read_set
from bundling.mix import TRAINED_ON, UNSEEN
from bundling.prepare import shuffled

SETS = (
    *("zh/shopping", "zh/waimai", "zh/smp_weibo", "zh/nlpcc_weibo", "teaching/zh"),
    *("zh/amazon", "zh/smp_virus", "zh/bank_comments"),
    *("en/sst2", "en/imdb", "en/dynasent", "en/tweets", "en/sentfin", "teaching/en"),
    *("en/yelp_stars", "en/yelp_stars, without three stars", "en/github_comments", "en/sentihood"),
)
OURS = ("balanced", "fast", "accurate")
# Each peer's language, its function, and the sets that it trained on, in whole or in part.
PEERS = {
    "SnowNLP": ("zh", peers.snownlp, {"zh/shopping"}),
    "VADER": ("en", peers.vader, set()),
    "DistilBERT-SST2": ("en", peers.distilbert, {"en/sst2"}),
}
KEPT = Path("runs/accuracy")

Figures = dict[str, float]


def test_rows(data: Path, name: str, limit: int | None) -> list[Row]:
    rows = read_set(data, name.partition(",")[0], "test")
    if name.endswith("without three stars"):
        rows = [row for row in rows if row.target != NEUTRAL]
    return shuffled(rows)[:limit]


def measure_ours(folder: Path, model: str, rows: Sequence[Row]) -> Figures:
    """It chooses among the labels that the set has. A text that it does not score counts as wrong."""
    predictions = _analyzer(folder, model).predict_many(row.text for row in rows)
    targets = np.array([row.target for row in rows])
    shares = np.array([[each.probabilities.get(label, 0) for label in LABELS.names] for each in predictions])
    unscored = ~shares.any(axis=1, keepdims=True)
    return headline(measure(np.hstack([among_present(shares, targets) * ~unscored, unscored]), targets))


def measure_peer(peer: Callable[[Sequence[str], bool], np.ndarray], rows: Sequence[Row]) -> Figures:
    targets = np.array([row.target for row in rows])
    return headline(measure(np.eye(len(LABELS.names))[peer([row.text for row in rows], NEUTRAL in targets)], targets))


@cache
def _analyzer(folder: Path, model: str) -> Analyzer:
    manifest = open_folder(folder)[1]
    return Analyzer(folder, manifest if model == "balanced" else manifest.only(model))


def kept_or_measured(system: str, rows: Sequence[Row], folder: Path) -> Figures:
    identity = (system, rows, _analyzer(folder, system)._manifest if system in OURS else None)
    file = KEPT / f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.json"
    if not file.exists():
        figures = measure_ours(folder, system, rows) if system in OURS else measure_peer(PEERS[system][1], rows)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(figures))
    return json.loads(file.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=[*OURS, *PEERS])
    parser.add_argument("--rows", type=int, help="a seeded sample of each set")
    parser.add_argument("--folder", type=Path, default=BUNDLED, help="another build, such as runs/bundling/float")
    arguments = parser.parse_args()
    systems = arguments.only or [*OURS, *PEERS]

    table, ours = [], {system: {} for system in systems if system in OURS}
    for name in SETS:
        rows = test_rows(arguments.data, name, arguments.rows)
        metric = "macro_recall" if name == "en/tweets" else "accuracy"
        cells = [
            name + ", macro recall" * (metric != "accuracy"),
            str(len({row.target for row in rows})),
            f"{len(rows):,}",
        ]
        for system in systems:
            language, _, trained_on = PEERS.get(system, ("", None, TRAINED_ON))
            if language and language not in name.split("/"):
                cells.append("")
                continue
            figures = kept_or_measured(system, rows, arguments.folder)
            ours.get(system, {})[name] = figures
            cells.append(f"{100 * figures[metric]:.1f}" + "†" * (name in trained_on))
        table.append(cells)
    print(markdown_table(["Set", "Labels", "Rows", *systems], table))
    for system, by_set in ours.items():
        accuracy = fmean(figures["accuracy"] for figures in by_set.values())
        error = fmean(figures["ece"] for name, figures in by_set.items() if name in TRAINED_ON)
        print(f"{system}: mean accuracy {100 * accuracy:.2f}; mean calibration error on the † sets {error:.3f}")
        for language in ("zh", "en"):
            unseen = fmean(by_set[name]["accuracy"] for name in UNSEEN if name.startswith(language))
            print(f"{system}: mean accuracy on the unseen {language} sets {100 * unseen:.1f}")


if __name__ == "__main__":
    main()
