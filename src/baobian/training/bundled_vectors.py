"""Word vectors made from the bundled encoder's embeddings, which cover Chinese and English."""

import re

import numpy as np
import onnx
from numpy.typing import NDArray

from baobian.model.folder import open_folder, read_file
from baobian.text.subwords import SubwordTokeniser
from baobian.training.quantise import read_weights

_ENCODER, _TABLE = "accurate", "network.embed.words.weight"
_WORD_START = "▁"
_MEANINGLESS = re.compile(rf"{_WORD_START}|</?\w+>")  # a bare space, or a special token such as <unk>


class BundledVectors:
    """The encoder's table, reduced to at most `width` of its principal components."""

    def __init__(self, width: int) -> None:
        folder, manifest = open_folder(_ENCODER)
        self._tokeniser = SubwordTokeniser.load(lambda name: read_file(folder, name), manifest.text)
        self._pieces = self._tokeniser.pieces
        self._is_meaningful = np.array([not _MEANINGLESS.fullmatch(piece) for piece in self._pieces])
        table = read_weights(onnx.load(folder / manifest.networks[_ENCODER].graph))[_TABLE]
        self._table = _principal_components(table, width)

    @property
    def words(self) -> list[str]:
        """Its pieces as words, the commonest first."""
        return [piece.removeprefix(_WORD_START) for piece in self._pieces if not _MEANINGLESS.fullmatch(piece)]

    def of(self, words: list[str]) -> dict[str, NDArray[np.float32]]:
        """A word's vector is the sum of its pieces', at unit length. A word with no known piece has none."""
        vectors = {}
        for word, ids in zip(words, self._tokeniser.encode(words), strict=True):
            if (known := ids[self._is_meaningful[ids]]).size:
                vectors[word] = _unit(self._table[known].sum(axis=0))
        return vectors


def _principal_components(table: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    centred = _unit(table - table.mean(axis=0))
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    return np.asarray(centred @ directions, np.float32)


def _unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12))
