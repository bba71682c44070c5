"""What training and export ask of an architecture, and the shape that most of them share."""

from typing import Annotated

from msgspec import Meta, Struct
from torch import Tensor, nn

from baobian.nn.layers.embedding import TokenEmbedding

Count = Annotated[int, Meta(ge=1)]
Rate = Annotated[float, Meta(ge=0, lt=1)]


class TextNetwork(nn.Module):
    """Maps `tokens`, (batch, length, features), and `mask`, (batch, length), to logits, (batch, labels).

    The mask is True on real tokens. Every text has at least one, and padding follows them.
    """

    embed: TokenEmbedding
    classify: nn.Linear

    def outputs(self, tokens: Tensor, mask: Tensor) -> dict[str, Tensor]:
        """The exported graph's outputs: `logits`, then any others."""
        return {"logits": self(tokens, mask)}


class Architecture(Struct, frozen=True, forbid_unknown_fields=True, tag_field="architecture"):
    """A recipe's `[network]` table. Each subclass is tagged with its architecture's name."""

    def build(self, embedding: TokenEmbedding, n_labels: int) -> TextNetwork:
        raise NotImplementedError


class Classifier(TextNetwork):
    """Embed, encode, pool, classify. `encode` and `pool` take states and the mask; `pool` gives `width` numbers."""

    def __init__(
        self, embed: TokenEmbedding, encode: nn.Module, pool: nn.Module, *, width: int, n_labels: int, dropout: float
    ) -> None:
        super().__init__()
        self.embed, self.encode, self.pool = embed, encode, pool
        self.dropout = nn.Dropout(dropout)
        self.classify = nn.Linear(width, n_labels)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        states = self.encode(self.embed(tokens), mask)  # (batch, length, any width)
        logits: Tensor = self.classify(self.dropout(self.pool(states, mask)))
        return logits
