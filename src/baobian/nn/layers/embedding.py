"""Token ids to vectors."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from baobian.text.vocabulary import UNKNOWN

_INITIAL_STD = 0.1  # torch's default of 1 drowns what a rare word learns from its few examples


class TokenEmbedding(nn.Module):
    """A token's word vector, plus its bigram's where the tokeniser gives one. Other features are left to the caller.

    Args:
        sizes: Each feature's number of ids, in the order of the tokens' last axis.
        token_dropout: The share of training tokens read as unknown, which also trains the unknown token's vector.
    """

    def __init__(self, sizes: Mapping[str, int], width: int, token_dropout: float = 0.0) -> None:
        super().__init__()
        self.sizes, self.width, self.token_dropout = dict(sizes), width, token_dropout
        self.words = _table(sizes["words"], width)
        self.bigrams = _table(sizes["bigrams"], width) if "bigrams" in sizes else None

    def forward(self, tokens: Tensor) -> Tensor:
        vectors: Tensor = self.words(self._thinned(self.feature(tokens, "words")))
        if self.bigrams is not None:
            vectors = vectors + self.bigrams(self._thinned(self.feature(tokens, "bigrams")))
        return vectors  # (batch, length, width)

    def feature(self, tokens: Tensor, name: str) -> Tensor:
        """One feature's ids, (batch, length), out of `tokens`, (batch, length, features)."""
        return tokens[:, :, list(self.sizes).index(name)]

    def add_words(self, vectors: Tensor) -> None:
        """Give `vectors`, (words, width), the next ids."""
        table = self.words.weight
        rows = torch.cat([table.detach(), vectors.to(table)])
        self.words = nn.Embedding(len(rows), self.width, _weight=rows, _freeze=not table.requires_grad)
        self.sizes["words"] = len(rows)

    def _thinned(self, ids: Tensor) -> Tensor:
        if not (self.training and self.token_dropout):
            return ids
        return ids.masked_fill(torch.rand(ids.shape, device=ids.device) < self.token_dropout, UNKNOWN)


def _table(size: int, width: int) -> nn.Embedding:
    return nn.Embedding(size, width, _weight=torch.randn(size, width) * _INITIAL_STD)
