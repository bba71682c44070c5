"""Calibrate each network and choose their blend, on dev splits, with every set counting alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from baobian.metrics import Scores, among_present, measure
from baobian.model.manifest import Blend
from baobian.model.runtime import Matrix, blend_weights, blended
from baobian.training.calibration import fit_temperature
from baobian.training.examples import Indices
from bundling.corpora import LABELS, read_set
from bundling.mix import UNSEEN, WITH_DEV, as_examples, shuffled
from bundling.stages import TrainedModel

_DEV_ROWS = 1000
_DEV_CHARACTERS = 400_000
_MAX_CONSULTED = {"zh/shopping": 1 / 6, "en/sst2": 1 / 3}  # the share of their tokens that may reach `accurate`
_LONGEST_CONSULTED = 2048  # tokens, which take `accurate` about a second


@dataclass(frozen=True)
class DevSet:
    targets: Indices
    lengths: Indices
    logits: dict[str, Matrix]  # by network

    def scores(self, probabilities: Matrix) -> Scores:
        return measure(among_present(probabilities, self.targets), self.targets)

    def blended(self, fast: Matrix, accurate: Matrix, blend: Blend) -> Matrix:
        return blended(fast, accurate, self.lengths, blend)

    def consulted(self, fast: Matrix, blend: Blend) -> float:
        return np.average(blend_weights(fast, self.lengths, blend) > 0, weights=self.lengths)


def run_dev_sets(data: Path, stages: Mapping[str, TrainedModel]) -> dict[str, DevSet]:
    runners, sets = {name: stage.runner() for name, stage in stages.items()}, {}
    for name in WITH_DEV + UNSEEN:
        rows = shuffled(read_set(data, name, "dev"))[:_DEV_ROWS]
        rows = rows[: np.searchsorted(np.cumsum([len(row.text) for row in rows]), _DEV_CHARACTERS)]
        examples = as_examples(rows, stages["accurate"].tokeniser)
        logits = {network: runner.logits(examples.ids) for network, runner in runners.items()}
        sets[name] = DevSet(examples.targets.argmax(axis=1), np.array([len(ids) for ids in examples.ids]), logits)
    return sets


def choose_temperature(sets: Mapping[str, DevSet], network: str) -> float:
    seen = [sets[name] for name in WITH_DEV]
    present = [np.bincount(dev.targets, minlength=len(LABELS.names)) > 0 for dev in seen]
    logits = [np.where(labels, dev.logits[network], -np.inf) for dev, labels in zip(seen, present, strict=True)]
    weights = [np.full(len(dev.targets), 1 / len(dev.targets)) for dev in seen]
    return fit_temperature(
        np.concatenate(logits), np.concatenate([dev.targets for dev in seen]), np.concatenate(weights)
    )


def choose_blend(sets: Mapping[str, DevSet], fast: Mapping[str, Matrix], accurate: Mapping[str, Matrix]) -> Blend:
    """The most accurate blend of those that are fast enough."""
    grid = product(range(40, 90, 2), (0.05, 0.1), (0.5, 0.6, 0.7, 0.8), (0, 24, 32, 40, 48))
    blends = [
        Blend(
            first="fast",
            second="accurate",
            sure=sure / 100,
            unsure=round(sure / 100 - ramp, 2),
            share=share,
            short=short,
            longest=_LONGEST_CONSULTED,
        )
        for sure, ramp, share, short in grid
    ]

    def is_affordable(blend: Blend) -> bool:
        return all(sets[name].consulted(fast[name], blend) <= most for name, most in _MAX_CONSULTED.items())

    def accuracy(blend: Blend) -> float:
        return sum(dev.scores(dev.blended(fast[name], accurate[name], blend)).accuracy for name, dev in sets.items())

    return max(filter(is_affordable, blends), key=accuracy)
