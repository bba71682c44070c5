"""The Transformer baseline. It shares the Reformer's input, feed-forward layer, dropout and pooling."""

from collections.abc import Callable

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from baobian.nn.classifier import Architecture, Classifier, Count, Rate
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.layers.feed_forward import FeedForward
from baobian.nn.layers.packing import true_indices
from baobian.nn.layers.pooling import Pooling, make_pool
from baobian.nn.layers.positions import Positions, WithPositions
from baobian.nn.layers.seeded_dropout import SeededDropout
from baobian.nn.reformer.shared_qk import at_least_float32

# From queries, keys and values, each (batch, heads, length, head_width), and the mask, to the values' shape.
Attend = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


class Transformer(Architecture, frozen=True, tag="transformer"):
    """After Vaswani et al., "Attention Is All You Need" (2017), with the normalisation before each branch."""

    width: Count = 128
    depth: Count = 2
    heads: Count = 4
    ff_width: Count = 256
    positions: Positions = "convolution"
    pooling: Pooling = "max"
    dropout: Rate = 0.1

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise ValueError(f"width must be a multiple of heads, and {self.width} is not a multiple of {self.heads}")

    @staticmethod
    def attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor) -> Tensor:
        return scaled_dot_product_attention(queries, keys, values, mask[:, None, None, :])

    def build(self, embedding: TokenEmbedding, n_labels: int) -> Classifier:
        blocks = TransformerEncoder(
            self.attend,
            width=self.width,
            depth=self.depth,
            heads=self.heads,
            ff_width=self.ff_width,
            dropout=self.dropout,
        )
        encode = WithPositions(
            blocks, in_width=embedding.width, width=self.width, positions=self.positions, dropout=self.dropout
        )
        pool = make_pool(self.pooling, self.width)
        return Classifier(embedding, encode, pool, width=self.width, n_labels=n_labels, dropout=self.dropout)


class TransformerEncoder(nn.Module):
    """Pre-norm blocks. Only attention sees padding, so timing this beside the Reformer compares the methods."""

    def __init__(self, attend: Attend, *, width: int, depth: int, heads: int, ff_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.attentions = nn.ModuleList(_SelfAttention(attend, width, heads) for _ in range(depth))
        self.feed_forwards = nn.ModuleList(FeedForward(width, ff_width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """Encode `x`, (batch, length, width). The states at padding mean nothing."""
        real_slots = true_indices(mask)  # (tokens,)
        slots = mask.flatten().long().cumsum(dim=0) - 1  # each slot's token; padding repeats its text's last
        stream = at_least_float32(x.flatten(0, 1).index_select(0, real_slots))  # (tokens, width)
        for attention, feed_forward in zip(self.attentions, self.feed_forwards, strict=True):
            stream = self._add(stream, attention(stream, mask, slots, real_slots))
            stream = self._add(stream, feed_forward(stream))
        states: Tensor = self.norm(stream)
        return states.index_select(0, slots).view_as(x)

    def _add(self, stream: Tensor, update: Tensor) -> Tensor:
        if self.training and self.dropout:
            return stream.addcmul(update, SeededDropout(self.dropout).noise(stream))
        return stream + update


class _SelfAttention(nn.Module):
    def __init__(self, attend: Attend, width: int, heads: int) -> None:
        super().__init__()
        self.attend, self.width, self.heads = attend, width, heads
        self.norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, mask: Tensor, slots: Tensor, real_slots: Tensor) -> Tensor:
        padded = self.query_key_value(self.norm(x)).index_select(0, slots)
        padded = padded.view(mask.size(0), mask.size(1), 3, self.heads, self.width // self.heads)
        queries, keys, values = padded.permute(2, 0, 3, 1, 4).unbind()
        attended = self.attend(queries, keys, values, mask).transpose(1, 2).reshape(-1, self.width)
        update: Tensor = self.output(attended.index_select(0, real_slots))  # (tokens, width)
        return update
