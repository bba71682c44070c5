"""A linear probe: a small head that gives the verdict from a frozen encoder's vectors."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from baobian.errors import BaobianError
from baobian.model.batching import overlapping_windows
from baobian.model.folder import read_file
from baobian.model.manifest import Manifest, ModelFiles, Network
from baobian.model.runtime import Matrix, Runtime, softmax
from baobian.text.tokeniser import TokenIds

Vectors = NDArray[np.floating[Any]]  # (texts, width)

OUTPUTS = ("logits", "features")
_BATCH_ROWS = 2048  # stored vectors are float16, and all at once would take four times their size


class Probe(msgspec.Struct, frozen=True):
    """Calibrated logits are `vectors @ weights + bias`."""

    weights: tuple[tuple[float, ...], ...]
    bias: tuple[float, ...]

    def __post_init__(self) -> None:
        if set(map(len, self.weights)) != {len(self.bias)}:
            raise ValueError("each row of its weights needs one number for each label")

    @classmethod
    def of(cls, weights: Matrix, bias: Matrix) -> Self:
        return cls(tuple(map(tuple, weights.round(7).tolist())), tuple(bias.round(7).tolist()))

    @classmethod
    def identity(cls, width: int, n_labels: int) -> Self:
        """The probe that repeats the encoder's own verdict."""
        return cls.of(np.eye(width, n_labels), np.zeros(n_labels))

    def logits(self, vectors: Vectors) -> Matrix:
        weights, batches = np.array(self.weights), np.split(vectors, range(_BATCH_ROWS, len(vectors), _BATCH_ROWS))
        return np.concatenate([batch.astype(np.float64) @ weights + self.bias for batch in batches])

    def probabilities(self, vectors: Vectors) -> Matrix:
        return softmax(self.logits(vectors))


def join_outputs(outputs: Mapping[str, Vectors], network: Network) -> Vectors:
    """What a probe reads of a window: the encoder's calibrated logits, and then its features."""
    return np.concatenate([outputs["logits"] / network.temperature, outputs["features"]], axis=-1)


def load_probe(files: ModelFiles, manifest: Manifest) -> Probe | None:
    if manifest.probe is None:
        return None
    try:
        probe = msgspec.json.decode(read_file(files, manifest.probe), type=Probe)
        if len(probe.bias) != len(manifest.labels):
            raise ValueError("it has other labels than the manifest")
    except (OSError, KeyError, ValueError, msgspec.DecodeError) as error:
        raise BaobianError(
            f"The model is damaged: its probe can't be read ({error}).\nCopy it again, or train it again."
        ) from error
    return probe


def stack(vectors: Sequence[Vectors | None]) -> Vectors:
    """Texts' vectors as they are stored, in float16. A text that has none gets zeros."""
    width = max((len(vector) for vector in vectors if vector is not None), default=0)
    rows = [np.zeros(width) if vector is None else vector for vector in vectors]
    return np.array(rows, np.float16).reshape(len(rows), width)


class ProbeRuntime(Runtime):
    """One encoder, with a probe in place of its own verdict."""

    def __init__(self, files: ModelFiles, manifest: Manifest, probe: Probe, device: str = "cpu") -> None:
        super().__init__(files, manifest, device)
        self._probe = probe

    def probabilities(
        self, texts: Sequence[TokenIds], threads: int | None = None, known: Mapping[int, ArrayLike] | None = None
    ) -> Matrix:
        """`known` holds, by a text's index, a vector that the encoder has already given it."""
        vectors = dict(known or {})
        if unknown := [index for index in range(len(texts)) if index not in vectors]:
            vectors.update(zip(unknown, self._vectors([texts[index] for index in unknown], threads), strict=True))
        return self._probe.probabilities(np.array([vectors[index] for index in range(len(texts))]))

    def _vectors(self, texts: Sequence[TokenIds], threads: int | None) -> list[Vectors]:
        """The mean over the windows in which opinions are read, so that a report's one pass gives the same vector."""
        (graph,) = self.graphs.values()
        by_text = [
            [ids[start:end] for start, end, _ in overlapping_windows(len(ids), graph.network.window)] for ids in texts
        ]
        outputs = graph.pooled([window for windows in by_text for window in windows], OUTPUTS, threads)
        ends = np.cumsum([len(windows) for windows in by_text])
        return [own.mean(axis=0) for own in np.split(join_outputs(outputs, graph.network), ends[:-1])]
