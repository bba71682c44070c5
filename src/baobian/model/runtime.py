"""Token ids in, probabilities out, through ONNX Runtime."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baobian.model.hardware import Session, open_session, parallel_map, thread_count
from baobian.model.manifest import Blend, Manifest, ModelFiles, Network
from baobian.text.tokeniser import TokenIds

Matrix = NDArray[np.float64]  # (texts, labels)

_BATCH_TOKENS = {"cpu": 4096, "cuda": 16_384}  # on a CPU, larger batches fall out of the cache and run slower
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
        self._source, self._network, self._device = source, network, device
        self._session: Session | None = None
        self._opening = threading.Lock()

    @property
    def session(self) -> Session:
        with self._opening:
            if self._session is None:
                self._session = open_session(self._source, self._device, self._external_data)
        return self._session

    def logits(self, texts: Sequence[TokenIds], threads: int | None = None) -> Matrix:
        """Uncalibrated. A long text gets the mean of its windows, so length alone adds no confidence."""
        by_text = [split_windows(ids, self._network.window) for ids in texts]
        windows = [window for text in by_text for window in text]
        counts = np.array([len(text) for text in by_text])
        sums = np.add.reduceat(self._run(windows, thread_count(threads)), counts.cumsum() - counts)
        return np.asarray(sums / counts[:, None])

    def probabilities(self, texts: Sequence[TokenIds], threads: int | None = None) -> Matrix:
        return softmax(self.logits(texts, threads) / self._network.temperature)

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels in its `attention` output. Only SAMF networks have one."""
        settings = self._network.recipe.get("network", {})
        return tuple(settings.get("channels", ())) if settings.get("attention") is True else ()

    def attention(self, text: TokenIds) -> dict[str, list[float]]:
        """Each channel's weight on each token, summing to one over the text."""
        windows = split_windows(text, self._network.window)
        weights = np.concatenate([self._output("attention", [window])[0] for window in windows]) / len(windows)
        return dict(zip(self.channels, weights.T.tolist(), strict=True))

    def _output(self, name: str, windows: Sequence[TokenIds]) -> NDArray[np.float32]:
        lengths = np.array([len(window) for window in windows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        tokens = np.zeros((*mask.shape, windows[0].shape[1]), np.int64)
        tokens[mask] = np.concatenate(windows)
        return np.asarray(self.session.run([name], {"tokens": tokens, "mask": mask})[0])

    def _run(self, windows: Sequence[TokenIds], threads: int) -> Matrix:
        def run(batch: list[int]) -> NDArray[np.float32]:
            return self._output("logits", [windows[index] for index in batch])

        budget = _BATCH_TOKENS[self._device] if self._network.batched else 0
        batches = list(batch_by_length([len(window) for window in windows], budget))
        logits = np.concatenate(parallel_map(run, batches, threads), dtype=np.float64)
        return logits[np.concatenate(batches).argsort()]


class Runtime:
    """A folder's networks, and their blend if it has one."""

    def __init__(self, files: ModelFiles, manifest: Manifest, device: str = "cpu") -> None:
        self.graphs = {
            name: Graph(files / network.graph, network, device)
            if isinstance(files, Path)
            else Graph(files[network.graph], network, device, files)
            for name, network in manifest.networks.items()
        }
        self._blend = manifest.blend

    def probabilities(self, texts: Sequence[TokenIds], threads: int | None = None) -> Matrix:
        if self._blend is None:
            (graph,) = self.graphs.values()
            return graph.probabilities(texts, threads)
        probabilities = self.graphs[self._blend.first].probabilities(texts, threads)
        weights = blend_weights(probabilities, [len(ids) for ids in texts], self._blend)
        if (unsure := np.flatnonzero(weights)).size:
            second = self.graphs[self._blend.second].probabilities([texts[row] for row in unsure.tolist()], threads)
            probabilities[unsure] += weights[unsure, None] * (second - probabilities[unsure])
        return probabilities


def blend_weights(first: Matrix, lengths: ArrayLike, blend: Blend) -> NDArray[np.float64]:
    """The second network's say in each text. It rises from zero without a step, so rounding can't flip a result."""
    confidence = 1 - (1 - first.max(axis=1)) * np.maximum(1, blend.short / np.asarray(lengths))
    ramp = (blend.sure - confidence) / (blend.sure - blend.unsure)
    return np.where(np.greater(lengths, blend.longest or np.inf), 0, blend.share * ramp.clip(0, 1))


def blended(first: Matrix, second: Matrix, lengths: ArrayLike, blend: Blend) -> Matrix:
    return first + blend_weights(first, lengths, blend)[:, None] * (second - first)


def batch_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices of like lengths, the longest first. A batch of several fits `budget` tokens, with its padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[batch[0]] if batch else 0
        if (len(batch) + 1) * longest > budget or lengths[index] < (1 - _MAX_PADDING) * longest:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def split_windows(ids: TokenIds, window: int) -> list[TokenIds]:
    """Near-equal parts, so that no window is a scrap without context."""
    return [ids] if len(ids) <= window else np.array_split(ids, -(-len(ids) // window))


def softmax(logits: Matrix) -> Matrix:
    exponentials = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(exponentials / exponentials.sum(axis=1, keepdims=True))
