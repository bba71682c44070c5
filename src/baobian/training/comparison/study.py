"""Which runs a comparison needs, and which of them its folder already holds."""

import hashlib
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from itertools import product
from pathlib import Path

import msgspec
import numpy as np

from baobian.errors import BaobianError, Parameter
from baobian.files import atomic_write
from baobian.progress import Progress
from baobian.reviews import LabelledTexts
from baobian.training.comparison.runs import TFIDF, RunResult, Split
from baobian.training.comparison.worker import run_in_subprocess
from baobian.training.config import TrainConfig
from baobian.training.devices import choose_device
from baobian.training.examples import Indices
from baobian.training.prepare import Resources
from baobian.training.recipe import load_recipe, with_settings
from baobian.training.splits import assign_folds, select, split_off_dev

logger = logging.getLogger(__name__)

_RUNS = "runs"
_SPLIT_SEED = 0  # seeds vary the training alone


@dataclass(frozen=True)
class Fold:
    """A split, and which of the comparison's test rows it covers."""

    split: Split
    rows: Indices


@dataclass(frozen=True)
class ModelRuns:
    """A row of the table. `results[seed][fold]` is one run; `predicted` is (seeds, test rows)."""

    name: str
    results: list[list[RunResult]]
    predicted: Indices


def name_configs(base: TrainConfig, architectures: Sequence[str], recipes: Sequence[str]) -> dict[str, TrainConfig]:
    configs = {name: replace(base, architecture=name) for name in architectures}
    for recipe in dict.fromkeys(recipes):
        if (name := Path(recipe).stem) in (*configs, TFIDF):
            raise BaobianError(f'Two rows would be called "{name}".\nRename {recipe}, or leave one out.')
        configs[name] = replace(base, recipe=recipe)
    return {name: _without_unused(config) for name, config in configs.items()}


def _without_unused(config: TrainConfig) -> TrainConfig:
    """A pretrained encoder brings its own words, and the others start from nothing."""
    if load_recipe(config.recipe, architecture=config.architecture).architecture == "pretrained":
        return replace(config, resources=Resources())
    return replace(config, source=None)


def hold_out(train: LabelledTexts, dev: LabelledTexts | None, test: LabelledTexts) -> list[Fold]:
    train, dev = (train, dev) if dev else split_off_dev(train, _SPLIT_SEED)
    return [Fold(Split(train, dev, test), np.arange(len(test.texts)))]


def cross_validation(data: LabelledTexts, dev: LabelledTexts | None, n_folds: int) -> list[Fold]:
    numbers, folds = assign_folds(data, n_folds, _SPLIT_SEED), []
    if len(np.unique(numbers)) < n_folds:
        raise BaobianError(
            f"The table has fewer than {n_folds} different texts.\nAsk for fewer ", Parameter("folds"), "."
        )
    for number in range(n_folds):
        rows = np.flatnonzero(numbers == number)
        (fold,) = hold_out(select(data, np.flatnonzero(numbers != number)), dev, select(data, rows))
        folds.append(replace(fold, rows=rows))
    return folds


def run_study(
    configs: Mapping[str, TrainConfig],
    folds: Sequence[Fold],
    n_seeds: int,
    folder: Path,
    *,
    force: bool,
    progress: Progress | None = None,
) -> list[ModelRuns]:
    """Runs are named by all that shapes them, so a finished one is never repeated, and a stale one never reused."""
    for config in configs.values():
        choose_device(config.device)
    configs = {TFIDF: TrainConfig(TFIDF, threads=next(iter(configs.values())).threads), **configs}
    keys = {name: _key(config, folds) for name, config in configs.items()}  # every recipe is checked before any trains
    _claim(folder, keys, force=force)
    finished, total = 0, len(folds) * (1 + n_seeds * (len(configs) - 1))

    def report() -> None:
        if progress:
            progress(finished, total)

    models = []
    for name, config in configs.items():
        results: list[list[RunResult]] = [[] for _ in range(1 if name == TFIDF else n_seeds)]
        predicted = np.empty((len(results), sum(len(fold.rows) for fold in folds)), np.int64)
        for seed, (number, fold) in product(range(len(results)), enumerate(folds, start=1)):
            run_name = f"seed{seed}" + (f"-fold{number}" if len(folds) > 1 else "")
            run_folder = folder / _RUNS / f"{name}-{keys[name]}" / run_name
            result = _cached_run(replace(config, seed=seed), fold.split, run_folder, report)
            results[seed].append(result)
            predicted[seed, fold.rows] = result.predicted
            finished += 1
            report()
        models.append(ModelRuns(name, results, predicted))
    return models


def model_folders(name: str, config: TrainConfig, folds: Sequence[Fold], folder: Path) -> list[Path]:
    """The models that a study has finished for one row."""
    return [kept.with_suffix("") for kept in sorted((folder / _RUNS / f"{name}-{_key(config, folds)}").glob("*.json"))]


def _key(config: TrainConfig, folds: Sequence[Fold]) -> str:
    digest = hashlib.sha256()
    if config.device or config.threads:  # they change the times
        digest.update(repr((config.device, config.threads)).encode())
    if config.architecture != TFIDF:
        recipe = with_settings(load_recipe(config.recipe, architecture=config.architecture), config.settings)
        sources = [source and _identity(source) for source in (config.source, *astuple(config.resources))]
        digest.update(repr((recipe, sources)).encode())
    for fold in folds:
        for part in (fold.split.train, fold.split.dev, fold.split.test):
            digest.update(repr((part.texts, part.targets.tolist(), part.labels)).encode())
    return digest.hexdigest()[:8]


def _identity(source: str) -> str:
    """A file is known by its contents, and a folder by its path, however their paths are spelt."""
    path = Path(source).expanduser()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return str(path.resolve() if path.is_dir() else source)


def _claim(folder: Path, keys: Mapping[str, str], *, force: bool) -> None:
    """Tables are rewritten as a comparison grows, but those of another comparison are not lost unasked."""
    if force or not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    earlier = {path.name for path in (folder / _RUNS).glob("*")}
    if not earlier:
        raise BaobianError(
            f"{folder} already exists and holds no comparison.\nChoose another name, or add ",
            Parameter("force", True),
            ".",
        )
    if any(folder.glob("results.*")) and not earlier <= {f"{name}-{key}" for name, key in keys.items()}:
        raise BaobianError(
            f"{folder} holds a comparison with other data, settings or rows.\nChoose another name, or add ",
            Parameter("force", True),
            " to replace its tables.",
        )


def _cached_run(config: TrainConfig, split: Split, folder: Path, on_step: Callable[[], object]) -> RunResult:
    cached = folder.with_suffix(".json")
    if not cached.exists():
        logger.info("Running %s, %s.", folder.parent.name.rpartition("-")[0], folder.name)
        result = run_in_subprocess(config, split, folder, on_step)
        with atomic_write(cached, force=False) as draft:
            draft.write_bytes(msgspec.json.encode(result))
    return msgspec.json.decode(cached.read_bytes(), type=RunResult)
