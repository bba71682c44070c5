"""Calibrate each network and choose their cascade, on dev splits, with every set counting alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
from msgspec.structs import replace

from baobian.metrics import Scores, among_present, headline, measure
from baobian.model.cascade import Cascade, Figures
from baobian.model.heads import EMOTIONS
from baobian.model.manifest import Network
from baobian.model.runtime import Graph, Matrix, sigmoid, softmax
from baobian.training.calibration import fit_priors, fit_temperature
from baobian.training.examples import Indices
from bundling.dataset import N_LABELS, UNKNOWN, Dataset
from bundling.mix import UNSEEN

_DEV_TOKENS = 18_000  # of each set, that `accurate` reads
_MAX_DEFERRED = {"zh/shopping": 0.085, "en/sst2": 0.56}  # the share of their tokens that may reach `accurate`
_LONGEST_DEFERRED = 2048  # tokens, which take `accurate` under a second


@dataclass(frozen=True)
class DevSet:
    """`lengths` and `doubt` are of the whole set, and `targets` and `logits` of its first rows."""

    targets: Indices
    lengths: Indices
    doubt: Matrix
    logits: dict[str, Matrix]  # by network

    def scores(self, probabilities: Matrix) -> Scores:
        return measure(among_present(probabilities, self.targets), self.targets)

    def alone(self, name: str, networks: Mapping[str, Network]) -> Matrix:
        return softmax(self.logits[name] / networks[name].temperature)

    def cascaded(self, cascade: Cascade, networks: Mapping[str, Network]) -> Matrix:
        first, second = (self.alone(name, networks) for name in (cascade.first, cascade.second))
        return first + self.weights(cascade)[: len(first), None] * (second - first)

    def weights(self, cascade: Cascade) -> Matrix:
        return cascade.weights(self.doubt, self.lengths)

    def deferred(self, cascade: Cascade) -> float:
        return np.average(self.weights(cascade) > 0, weights=self.lengths)


def tune(
    networks: Mapping[str, Network], files: Mapping[str, bytes], dev: Dataset
) -> tuple[dict[str, Network], Cascade, tuple[float, ...]]:
    """The calibrated networks, their cascade, and the label shares that its probabilities assume."""
    graphs = {name: Graph(files[network.graph], network) for name, network in networks.items()}
    sets = _run_dev_sets(dev, graphs)
    networks = {name: replace(each, temperature=_temperature(sets, name)) for name, each in networks.items()}
    heads = networks["accurate"].heads | _head_temperatures(dev, graphs["accurate"])
    networks["accurate"] = replace(networks["accurate"], heads=heads)
    for name, network in networks.items():
        answers = {set_name: each.alone(name, networks) for set_name, each in sets.items()}
        networks[name] = replace(network, scores=_figures(sets, answers))
    cascade = _choose_cascade(sets, networks)
    answers = {name: each.cascaded(cascade, networks) for name, each in sets.items()}
    priors = fit_priors([(answers[name], each.targets) for name, each in sets.items() if name not in UNSEEN])
    return networks, replace(cascade, scores=_figures(sets, answers)), priors


def _run_dev_sets(dev: Dataset, graphs: Mapping[str, Graph]) -> dict[str, DevSet]:
    sets = {}
    for source in np.unique(dev.source[dev.verdict != UNKNOWN]):
        rows = np.flatnonzero(dev.source == source)
        read = rows[dev.length[rows].cumsum() <= _DEV_TOKENS]
        fast = graphs["fast"].pooled(dev.texts(rows), ["logits", "deferral"])
        logits = {"fast": fast["logits"][: len(read)], "accurate": graphs["accurate"].logits(dev.texts(read))}
        doubt = sigmoid(fast["deferral"][:, 0])
        sets[str(dev.names[source])] = DevSet(dev.verdict[read].astype(np.int64), dev.length[rows], doubt, logits)
    return sets


def _temperature(sets: Mapping[str, DevSet], network: str) -> float:
    seen = [each for name, each in sets.items() if name not in UNSEEN]
    logits = [np.where(np.bincount(each.targets, minlength=N_LABELS), each.logits[network], -np.inf) for each in seen]
    weights = [np.full(len(each.targets), 1 / len(each.targets)) for each in seen]
    return fit_temperature(*map(np.concatenate, (logits, [each.targets for each in seen], weights)))


def _head_temperatures(dev: Dataset, graph: Graph) -> dict[str, float]:
    rows = np.flatnonzero(np.isin(dev.emotions, 1 << np.arange(len(EMOTIONS))))
    rows = rows[:: max(1, len(rows) // 600)]
    emotions = graph.pooled(dev.texts(rows), ["emotion"])["emotion"]
    text, _, _, start, end, side = dev.opinions[:, :6].T
    terms = np.flatnonzero((end > 0) & (side != UNKNOWN) & (dev.length[text] <= graph.network.window))
    terms = terms[:: max(1, len(terms) // 600)]
    sides = graph.map(
        dev.texts(text[terms]), ["sides"], lambda i, own: own["sides"][start[terms[i]] : end[terms[i]]].mean(axis=0), 2
    )
    return {
        "emotion": fit_temperature(emotions, np.log2(dev.emotions[rows]).astype(np.int64)),
        "sides": fit_temperature(np.array(sides, np.float64), side[terms]),
    }


def _choose_cascade(sets: Mapping[str, DevSet], networks: Mapping[str, Network]) -> Cascade:
    """The most accurate of those that are fast enough."""
    cascades = [
        Cascade(
            first="fast",
            second="accurate",
            upper=round(1 - doubt, 3),
            lower=round(1 - 1.25 * doubt, 3),
            weight=weight,
            short=short,
            longest=_LONGEST_DEFERRED,
            learned=True,
        )
        for doubt, weight, short in product(np.geomspace(0.01, 0.7, 64).tolist(), (0.55, 0.7, 0.85, 1.0), (0, 40, 80))
    ]
    affordable = [
        each for each in cascades if all(sets[name].deferred(each) <= most for name, most in _MAX_DEFERRED.items())
    ]

    def accuracy(cascade: Cascade) -> float:
        return sum(each.scores(each.cascaded(cascade, networks)).accuracy for each in sets.values())

    return max(affordable or cascades[-1:], key=accuracy)


def _figures(sets: Mapping[str, DevSet], answers: Mapping[str, Matrix]) -> Figures:
    return {
        f"{name} dev{', unseen' * (name in UNSEEN)}": headline(each.scores(answers[name]))
        for name, each in sets.items()
    }
