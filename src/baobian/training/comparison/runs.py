"""One run of a comparison: train one model on one split, and measure it."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec import Struct

from baobian.analyzer import Analyzer
from baobian.model.folder import write_folder
from baobian.reviews import LabelledTexts
from baobian.training.checkpoint import EvalResult
from baobian.training.config import TrainConfig
from baobian.training.devices import limit_threads
from baobian.training.tfidf import Tfidf
from baobian.training.train import train_model

TFIDF = "TF-IDF"
UNSCORED = -1


@dataclass(frozen=True)
class Split:
    train: LabelledTexts
    dev: LabelledTexts
    test: LabelledTexts


class RunResult(Struct, frozen=True):
    """`predicted` holds a label's index, or `UNSCORED`, for each test row."""

    predicted: list[int]
    checks: list[EvalResult]
    seconds: float
    peak_megabytes: float | None
    parameters: int
    texts_per_second: float


def run(config: TrainConfig, split: Split, folder: Path, on_step: Callable[[], object]) -> RunResult:
    """Train and measure a network, which is kept in `folder`, or the TF-IDF baseline."""
    if config.architecture == TFIDF:
        with limit_threads(config.threads):
            return _run_tfidf(split)
    return _run_network(config, split, folder, on_step)


def _run_tfidf(split: Split) -> RunResult:
    started = time.perf_counter()
    model = Tfidf(split.train)
    seconds, peak = time.perf_counter() - started, _peak_megabytes()
    predicted, speed = _timed(lambda texts: model.probabilities(texts).argmax(axis=1).tolist(), split.test.texts)
    accuracy = float(np.mean(model.probabilities(split.dev.texts).argmax(axis=1) == split.dev.targets))
    return RunResult(predicted, [EvalResult(0, seconds, 0, accuracy)], seconds, peak, model.n_parameters, speed)


def _run_network(config: TrainConfig, split: Split, folder: Path, on_step: Callable[[], object]) -> RunResult:
    checkpoint = Path(f"{folder}.checkpoint")
    trained = train_model(config, split.train, split.dev, checkpoint=checkpoint, progress=lambda *_: on_step())
    peak = _peak_megabytes()
    on_step()
    write_folder(folder, trained.manifest, trained.files, force=True)
    checkpoint.unlink()
    analyzer = Analyzer.load(folder, threads=config.threads)
    indices: dict[str | None, int] = {label: index for index, label in enumerate(analyzer.labels)}
    predicted, speed = _timed(
        lambda texts: [indices.get(each.label, UNSCORED) for each in analyzer.predict_many(texts)], split.test.texts
    )
    return RunResult(predicted, trained.checks, trained.checks[-1].seconds, peak, trained.n_parameters, speed)


def _timed(predict: Callable[[list[str]], list[int]], texts: list[str]) -> tuple[list[int], float]:
    predict(texts[:1])  # loads what is loaded on first use
    started = time.perf_counter()
    predicted = predict(texts)
    return predicted, len(texts) / (time.perf_counter() - started)


def _peak_megabytes() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6  # bytes there, KiB on Linux
