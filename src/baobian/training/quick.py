"""Quick training: a linear probe on a frozen encoder, in seconds and without torch."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from msgspec.structs import replace

import baobian
from baobian.analyzer import Analyzer
from baobian.errors import BaobianError, Parameter
from baobian.formatting import pluralize
from baobian.metrics import headline
from baobian.model.cascade import Figures
from baobian.model.folder import load_model, read_file, with_checksums
from baobian.model.hardware import RUNTIME_VERSION
from baobian.model.manifest import Manifest, Provenance
from baobian.model.probe import Probe, Vectors, load_probe, stack
from baobian.progress import Progress
from baobian.reviews import LabelledTexts
from baobian.tables.labels import LabelSet
from baobian.training.calibration import fit_priors, uncertainty_threshold
from baobian.training.probing import MIN_ANSWERS, N_FOLDS, Fit, fit_probe, label_weights
from baobian.training.splits import assign_folds, duplicate_key, select

logger = logging.getLogger(__name__)

BEFORE, AFTER = "before", "with the correction, cross-validated"  # the card's rows; projects store them, so they stay
_PROBE = "probe.json"
_BATCH_ROWS = 256


@dataclass(frozen=True)
class ProbeModel:
    """An encoder's own files, so that the model outlives the bundled weights, and any probe on it."""

    manifest: Manifest
    files: dict[str, bytes]

    @classmethod
    def load(cls, source: str | Path) -> Self:
        files, manifest = load_model(source)
        name = next((name for name, each in manifest.networks.items() if {"features", "tags"} <= each.heads.keys()), "")
        if not name:
            raise BaobianError(
                Parameter("quick", True),
                f" needs the bundled encoder, or a folder that holds it, and {source} does not.\nLeave out ",
                Parameter("from_"),
                ".",
            )
        unused = {file for file in manifest.checksums if file.endswith(".onnx")} - {manifest.networks[name].graph}
        return cls(manifest.only(name), {file: read_file(files, file) for file in manifest.checksums.keys() - unused})

    def with_probe(
        self, probe: Probe, labels: LabelSet, priors: tuple[float, ...] | None, scores: Figures, note: str, seed: int
    ) -> Self:
        """`note` says on the card what the probe learnt from."""
        files, data = self.files | {_PROBE: msgspec.json.encode(probe)}, [note, *self.manifest.provenance.data]
        libraries = {"baobian": baobian.__version__, "onnxruntime": RUNTIME_VERSION, "numpy": np.__version__}
        manifest = replace(
            self.manifest,
            labels=labels.names,
            polarities=labels.polarities,
            priors=priors,
            networks={name: replace(network, scores=scores) for name, network in self.manifest.networks.items()},
            probe=_PROBE,
            uncertain_below=uncertainty_threshold(len(labels.names)),
            provenance=Provenance(data=data, seed=seed, libraries=libraries),
        )
        return type(self)(with_checksums(manifest, files), files)


def train_quickly(
    data: LabelledTexts,
    source: str | Path,
    *,
    file_name: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: Progress | None = None,
) -> ProbeModel:
    """If the correction gains nothing, the model answers as `source` does, in the labels of `data`."""
    model = ProbeModel.load(source)
    manifest = model.manifest
    data, vectors = _read(data, Analyzer(model.files, manifest, threads=threads), progress)
    own = load_probe(model.files, manifest) or Probe.identity(vectors.shape[1], len(manifest.labels))
    mapping = label_weights(LabelSet(manifest.labels, manifest.polarities), data.labels)
    start = Probe.of(own.weights @ mapping, own.bias @ mapping)
    # With labels that are all new there is no verdict to beat, but for always giving the commonest.
    present = None if mapping.any() else np.tile(np.bincount(data.targets) / len(vectors), (len(vectors), 1))
    fit = fit_probe(start, vectors, data.targets, assign_folds(data, N_FOLDS, seed), present=present)

    rows = pluralize(len(data.texts), "row") + (f" of {file_name}" if file_name else "")
    if mapping.any(axis=0).all() and fit.before.accuracy < 0.5 / len(data.labels.names):
        raise BaobianError(
            f"The model is right on only {fit.before.accuracy:.0%} of {rows}, which would teach it that it is always "
            "wrong.\nAdd rows that it got right. If the labels were misread, say which is which with ",
            Parameter("label_map"),
            ".",
        )
    priors: tuple[float, ...] | None
    if fit.gained:
        probe, priors = fit.probe, fit.priors
        note = f"A linear probe was fitted to {rows}, on the encoder described below."
    elif mapping.any(axis=0).all():
        probe = start
        priors = manifest.priors if start == own else fit_priors([(start.probabilities(vectors), data.targets)])
        note = f"A correction fitted to {rows} gained nothing, and was not applied."
        logger.warning("The correction gained nothing, so it is not applied. Label more rows.")
    else:
        raise BaobianError(
            f"Nothing was learnt from {rows}: in cross-validation, accuracy was {fit.after.accuracy:.1%}, and "
            f"{fit.before.accuracy:.1%} without learning.\nLabel more rows, or leave out ",
            Parameter("quick", True),
            " to fine-tune.",
        )
    return model.with_probe(probe, data.labels, priors, figures(fit), note, seed)


def figures(fit: Fit) -> Figures:
    return {BEFORE: headline(fit.before), AFTER: headline(fit.after)}


def _read(data: LabelledTexts, analyzer: Analyzer, progress: Progress | None) -> tuple[LabelledTexts, Vectors]:
    """The rows that the encoder can read, and their vectors."""
    vectors: list[Vectors | None] = []
    for first in range(0, len(data.texts), _BATCH_ROWS):
        if progress:
            progress(first, len(data.texts))
        vectors += (reading.vector for reading in analyzer.reader.read(data.texts[first : first + _BATCH_ROWS]))
    if progress:
        progress(len(data.texts), len(data.texts))
    read = np.flatnonzero([vector is not None for vector in vectors])
    if unread := len(vectors) - len(read):
        logger.info("Left out %s in another language, or with no words of their own.", pluralize(unread, "row"))
    data = select(data, read)
    if (distinct := len(set(map(duplicate_key, data.texts)))) < MIN_ANSWERS:
        raise BaobianError(
            f"There are {pluralize(distinct, 'different text')} to learn from, and it takes {MIN_ANSWERS}.\n"
            "Label more rows, in Chinese or English."
        )
    if len(set(data.targets.tolist())) < len(data.labels.names):
        raise BaobianError(
            "One of the labels has no text that the encoder can read.\nLabel more rows, or leave that label out with ",
            Parameter("label_map"),
            ".",
        )
    return data, stack(vectors)[read]
