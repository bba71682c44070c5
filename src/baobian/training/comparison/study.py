"""Which runs a comparison needs, and which of them its folder already holds."""

import hashlib
import logging
import multiprocessing
import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from baobian.errors import BaobianError
from baobian.files import atomic_write
from baobian.reviews import LabelledTexts
from baobian.training.comparison.runs import Result, Split, run
from baobian.training.examples import Indices
from baobian.training.plan import TrainConfig
from baobian.training.prepare import Resources
from baobian.training.recipe import load_recipe, with_settings
from baobian.training.splits import assign_folds, select, split_off_dev

logger = logging.getLogger(__name__)

TFIDF = "TF-IDF"
_RUNS = "runs"
_SPLIT_SEED = 0  # seeds vary the training alone


@dataclass(frozen=True)
class Fold:
    """A split, and which of the comparison's test rows it answers for."""

    split: Split
    rows: Indices


@dataclass(frozen=True)
class Entry:
    """A row of the table. `results[seed][fold]` is one run; `predicted` is (seeds, test rows)."""

    name: str
    results: list[list[Result]]
    predicted: Indices


def name_plans(base: TrainConfig, architectures: Sequence[str], recipes: Sequence[str]) -> dict[str, TrainConfig]:
    plans = {name: replace(base, architecture=name) for name in architectures}
    for recipe in dict.fromkeys(recipes):
        if (name := Path(recipe).stem) in (*plans, TFIDF):
            raise BaobianError(f'Two rows would be called "{name}".\nRename {recipe}, or leave one out.')
        plans[name] = replace(base, recipe=recipe)
    return {name: _with_own_inputs(plan) for name, plan in plans.items()}


def _with_own_inputs(plan: TrainConfig) -> TrainConfig:
    """A pretrained encoder brings its own words, and the others start from nothing."""
    if load_recipe(plan.recipe, architecture=plan.architecture).architecture == "pretrained":
        return replace(plan, inputs=Resources())
    return replace(plan, source=None)


def hold_out(train: LabelledTexts, dev: LabelledTexts | None, test: LabelledTexts) -> list[Fold]:
    train, dev = (train, dev) if dev else split_off_dev(train, _SPLIT_SEED)
    return [Fold(Split(train, dev, test), np.arange(len(test.texts)))]


def cross_validation(data: LabelledTexts, dev: LabelledTexts | None, n_folds: int) -> list[Fold]:
    numbers, folds = assign_folds(data, n_folds, _SPLIT_SEED), []
    if len(np.unique(numbers)) < n_folds:
        raise BaobianError(f"The file has fewer than {n_folds} different texts.\nAsk for fewer --folds.")
    for number in range(n_folds):
        rows = np.flatnonzero(numbers == number)
        (fold,) = hold_out(select(data, np.flatnonzero(numbers != number)), dev, select(data, rows))
        folds.append(replace(fold, rows=rows))
    return folds


def run_study(
    plans: Mapping[str, TrainConfig], folds: Sequence[Fold], n_seeds: int, folder: Path, *, force: bool
) -> list[Entry]:
    """Runs are named by all that shapes them, so a finished one is never repeated, and a stale one never reused."""
    keys = {name: _key(plan, folds) for name, plan in plans.items()}  # every recipe is checked before any trains
    keys[TFIDF] = _key(None, folds)
    _claim(folder, keys, force=force)
    entries = []
    for name, plan in {TFIDF: None, **plans}.items():
        seeded = [replace(plan, seed=seed) for seed in range(n_seeds)] if plan else [None]
        results = [list(_results(each, folds, folder / _RUNS / f"{name}-{keys[name]}")) for each in seeded]
        predicted = np.empty((len(results), sum(len(fold.rows) for fold in folds)), np.int64)
        for seed, by_fold in enumerate(results):
            for fold, result in zip(folds, by_fold, strict=True):
                predicted[seed, fold.rows] = result.predicted
        entries.append(Entry(name, results, predicted))
    return entries


def model_folders(name: str, plan: TrainConfig, folds: Sequence[Fold], folder: Path) -> list[Path]:
    """The models that a study has finished for one row."""
    return [kept.with_suffix("") for kept in sorted((folder / _RUNS / f"{name}-{_key(plan, folds)}").glob("*.json"))]


def _key(plan: TrainConfig | None, folds: Sequence[Fold]) -> str:
    digest = hashlib.sha256()
    if plan:
        recipe = with_settings(load_recipe(plan.recipe, architecture=plan.architecture), plan.settings)
        sources = [source and _identity(source) for source in (plan.source, *astuple(plan.inputs))]
        digest.update(repr((recipe, sources)).encode())
    for fold in folds:
        for part in (fold.split.train, fold.split.dev, fold.split.test):
            digest.update(repr((part.texts, part.targets.tolist(), part.labels)).encode())
    return digest.hexdigest()[:8]


def _identity(source: str | Path) -> str:
    """A file is known by its contents, and a folder by its place, however their paths are spelt."""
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
        raise BaobianError(f"{folder} already exists and holds no comparison.\nChoose another name, or add --force.")
    if any(folder.glob("results.*")) and not earlier <= {f"{name}-{key}" for name, key in keys.items()}:
        raise BaobianError(
            f"{folder} holds a comparison with other data, settings or rows.\n"
            "Choose another name with -o, or add --force to replace its tables."
        )


def _results(plan: TrainConfig | None, folds: Sequence[Fold], folder: Path) -> Iterator[Result]:
    for number, fold in enumerate(folds, start=1):
        name = f"seed{plan.seed if plan else 0}" + (f"-fold{number}" if len(folds) > 1 else "")
        kept = folder / f"{name}.json"
        if not kept.exists():
            logger.info("Running %s, %s.", folder.name.rpartition("-")[0], name)
            result = _run_apart(plan, fold.split, folder / name)
            with atomic_write(kept, force=False) as draft:
                draft.write_bytes(msgspec.json.encode(result))
        yield msgspec.json.decode(kept.read_bytes(), type=Result)


def _run_apart(plan: TrainConfig | None, split: Split, folder: Path) -> Result:
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker) as process:
            return process.submit(run, plan, split, folder).result()
    except BrokenExecutor as error:
        raise BaobianError(
            f"The run {folder} was killed, perhaps for lack of memory.\nRepeat the command to go on."
        ) from error


def _start_worker() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("baobian").setLevel(logging.INFO)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """Or the worker of a killed comparison would train on, in the folder of the command that resumes it."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
