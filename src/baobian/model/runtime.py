"""Token ids in, probabilities out, through ONNX Runtime."""

import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baobian.model.batching import batch_by_length, split_windows
from baobian.model.hardware import Session, open_session, parallel_map, thread_count
from baobian.model.manifest import Manifest, ModelFiles, Network
from baobian.text.tokeniser import TokenIds

Result = TypeVar("Result")
Float = TypeVar("Float", np.float32, np.float64)
Matrix = NDArray[np.float64]  # (texts, labels)

_BATCH_TOKENS = {"cpu": 1536, "cuda": 16_384}  # on a CPU, larger batches fall out of the cache and run slower
_MAX_PADDING = 0.2  # of a row


class Graph:
    """One network. Its session opens on first use, so a model that is never consulted costs nothing."""

    def __init__(
        self,
        source: Path | bytes,
        network: Network,
        device: str = "cpu",
        external_data: Mapping[str, bytes] | None = None,
    ) -> None:
        self._external_data = external_data
        self._source, self.network, self._device = source, network, device
        self._session: Session | None = None
        self._opening = threading.Lock()

    @property
    def session(self) -> Session:
        with self._opening:
            if self._session is None:
                self._session = open_session(self._source, self._device, self._external_data)
        return self._session

    def logits(self, texts: Sequence[TokenIds], threads: int | None = None) -> Matrix:
        """Uncalibrated."""
        return self.pooled(texts, ["logits"], threads)["logits"]

    def pooled(self, texts: Sequence[TokenIds], names: Sequence[str], threads: int | None = None) -> dict[str, Matrix]:
        """Outputs with one row a text. A long text gets the mean of its windows, so length adds no confidence."""
        by_text = [split_windows(ids, self.network.window) for ids in texts]
        windows = [window for text in by_text for window in text]
        batches = self._batches(windows)
        outputs = parallel_map(lambda own: self._run([windows[i] for i in own], names), batches, thread_count(threads))
        order, counts = np.concatenate(batches).argsort(), np.array([len(text) for text in by_text])
        joined = (np.concatenate(parts, dtype=np.float64)[order] for parts in zip(*outputs, strict=True))
        means = (np.add.reduceat(rows, counts.cumsum() - counts) / counts[:, None] for rows in joined)
        return dict(zip(names, means, strict=True))

    def map(
        self,
        windows: Sequence[TokenIds],
        names: Sequence[str],
        work: Callable[[int, Mapping[str, NDArray[np.float32]]], Result],
        threads: int,
    ) -> list[Result]:
        """Give `work` each window's index and its outputs, which are too large to keep for all."""

        def run(batch: list[int]) -> dict[int, Result]:
            outputs = dict(zip(names, self._run([windows[index] for index in batch], names), strict=True))
            return {
                index: work(
                    index, {name: _unpadded(name, own[row], len(windows[index])) for name, own in outputs.items()}
                )
                for row, index in enumerate(batch)
            }

        results = {
            index: own for part in parallel_map(run, self._batches(windows), threads) for index, own in part.items()
        }
        return [results[index] for index in range(len(windows))]

    def probabilities(self, texts: Sequence[TokenIds], threads: int | None = None) -> Matrix:
        return self.calibrated(self.logits(texts, threads))

    def calibrated(self, logits: Matrix) -> Matrix:
        return softmax(logits / self.network.temperature)

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels in its `attention` output. Only SAMF networks have one."""
        settings = self.network.recipe.get("network", {})
        return tuple(settings.get("channels", ())) if settings.get("attention") is True else ()

    def attention(self, text: TokenIds) -> dict[str, list[float]]:
        """Each channel's weight on each token, summing to one over the text."""
        windows = split_windows(text, self.network.window)
        weights = np.concatenate([self._run([window], ["attention"])[0][0] for window in windows]) / len(windows)
        return dict(zip(self.channels, weights.T.tolist(), strict=True))

    def _run(self, windows: Sequence[TokenIds], names: Sequence[str]) -> list[NDArray[np.float32]]:
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros((*mask.shape, windows[0].shape[1]), np.int64)
        tokens[mask] = np.concatenate(windows)
        return list(self.session.run(names, {"tokens": tokens, "mask": mask}))

    def _batches(self, windows: Sequence[TokenIds]) -> list[list[int]]:
        dequantised = self._device == "cuda"  # only rounding to integers makes a text depend on its batch
        budget = _BATCH_TOKENS[self._device] if self.network.batched or dequantised else 0
        padding = _MAX_PADDING if self.network.padded or dequantised else 0
        return list(batch_by_length([len(window) for window in windows], budget, padding))


class Runtime:
    """A folder's networks, and their cascade if it has one."""

    def __init__(self, files: ModelFiles, manifest: Manifest, device: str = "cpu") -> None:
        self.graphs = {
            name: Graph(files / network.graph, network, device)
            if isinstance(files, Path)
            else Graph(files[network.graph], network, device, files)
            for name, network in manifest.networks.items()
        }
        self._cascade = manifest.cascade

    def probabilities(
        self, texts: Sequence[TokenIds], threads: int | None = None, known: Mapping[int, ArrayLike] | None = None
    ) -> Matrix:
        """`known` holds, by a text's index, logits that the last network has already given it."""
        if self._cascade is None:
            (graph,) = self.graphs.values()
            return _consult(graph, texts, range(len(texts)), threads, known or {})
        first, learned = self.graphs[self._cascade.first], self._cascade.learned
        outputs = first.pooled(texts, ["logits", "deferral"] if learned else ["logits"], threads)
        probabilities = first.calibrated(outputs["logits"])
        doubt = sigmoid(outputs["deferral"][:, 0]) if learned else 1 - probabilities.max(axis=1)
        weights = self._cascade.weights(doubt, [len(ids) for ids in texts])
        if deferred := np.flatnonzero(weights).tolist():
            second = _consult(self.graphs[self._cascade.second], texts, deferred, threads, known or {})
            probabilities[deferred] += weights[deferred, None] * (second - probabilities[deferred])
        return probabilities


def _consult(
    graph: Graph, texts: Sequence[TokenIds], rows: Sequence[int], threads: int | None, known: Mapping[int, ArrayLike]
) -> Matrix:
    if not known:
        return graph.probabilities([texts[row] for row in rows], threads)
    if unknown := [row for row in rows if row not in known]:
        known = {**known, **dict(zip(unknown, graph.logits([texts[row] for row in unknown], threads), strict=True))}
    return graph.calibrated(np.array([known[row] for row in rows], np.float64))


def _unpadded(name: str, output: NDArray[np.float32], length: int) -> NDArray[np.float32]:
    if output.ndim == 1:
        return output
    return output[:length, :length] if name == "links" else output[:length]


def sigmoid(logits: NDArray[Float]) -> NDArray[Float]:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)  # this form can't overflow


def softmax(logits: Matrix) -> Matrix:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))
