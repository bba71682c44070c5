"""The recurrent baselines, after Hochreiter and Schmidhuber, "Long Short-Term Memory" (1997)."""

from collections.abc import Iterable
from typing import ClassVar

from torch import Tensor, nn

from baobian.nn.classifier import Architecture, Classifier, Count, Rate
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.pooling import Pooling, make_pool
from baobian.nn.layers.recurrent import BiLstm, OneWayLstm


class _Recurrent(Architecture, frozen=True):
    directions: ClassVar[int]

    hidden: Count = 128  # units in each direction
    depth: Count = 1
    pooling: Pooling = "max"
    input_dropout: Rate = 0.2
    dropout: Rate = 0.3

    def build(self, embedding: TokenEmbedding, n_labels: int) -> Classifier:
        layer, width = BiLstm if self.directions == 2 else OneWayLstm, self.directions * self.hidden
        layers = [layer(width if level else embedding.width, self.hidden) for level in range(self.depth)]
        encode, pool = _Stack(layers, self.input_dropout), make_pool(self.pooling, width)
        return Classifier(embedding, encode, pool, width=width, n_labels=n_labels, dropout=self.dropout)


class Lstm(_Recurrent, frozen=True, tag="lstm"):
    """Reads from left to right."""

    directions = 1


class BidirectionalLstm(_Recurrent, frozen=True, tag="bilstm"):
    """Reads both ways."""

    directions = 2


class _Stack(nn.Module):
    """Layers that take a mask, with dropout before each."""

    def __init__(self, layers: Iterable[nn.Module], dropout: float) -> None:
        super().__init__()
        self.layers, self.dropout = nn.ModuleList(layers), nn.Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        for layer in self.layers:
            x = layer(self.dropout(x), mask)
        return x
