"""The convolutional baseline."""

from collections.abc import Sequence
from typing import Annotated

import torch
from msgspec import Meta
from torch import Tensor, nn

from baobian.nn.classifier import Architecture, Classifier, Count, Rate
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.pooling import Pooling, make_pool


class Cnn(Architecture, frozen=True, tag="cnn"):
    """After Kim, "Convolutional Neural Networks for Sentence Classification" (EMNLP 2014)."""

    kernel_widths: Annotated[tuple[Count, ...], Meta(min_length=1)] = (2, 3, 5)
    filters: Count = 100  # of each width
    pooling: Pooling = "max"
    input_dropout: Rate = 0.2
    dropout: Rate = 0.5

    def build(self, embedding: TokenEmbedding, n_labels: int) -> Classifier:
        encode = Convolutions(embedding.width, self.filters, self.kernel_widths, dropout=self.input_dropout)
        width = self.filters * len(self.kernel_widths)
        pool = make_pool(self.pooling, width)
        return Classifier(embedding, encode, pool, width=width, n_labels=n_labels, dropout=self.dropout)


class Convolutions(nn.Module):
    """Filters of several widths, centred on each token. They see zeros beyond a text's ends, however short it is."""

    def __init__(self, in_width: int, filters: int, kernel_widths: Sequence[int], *, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.banks = nn.ModuleList(nn.Conv1d(in_width, filters, width, padding=width // 2) for width in kernel_widths)

    def forward(self, vectors: Tensor, mask: Tensor) -> Tensor:
        x = self.dropout(vectors).masked_fill(~mask[:, :, None], 0).transpose(1, 2)  # (batch, in_width, length)
        features = [bank(x)[:, :, : x.size(2)] for bank in self.banks]  # an even width gives one window too many
        return torch.cat(features, dim=1).relu_().transpose(1, 2)  # (batch, length, filters * widths)
