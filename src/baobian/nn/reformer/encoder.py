"""The Reformer encoder: LSH attention, reversible residuals and a chunked feed-forward layer."""

from collections.abc import Iterator
from numbers import Integral, Real
from typing import Literal

import torch
from torch import Tensor, nn

from baobian.nn.layers.feed_forward import FeedForward
from baobian.nn.layers.packing import PackedTexts
from baobian.nn.layers.seeded_dropout import SeededDropout
from baobian.nn.reformer.lsh import MAX_BUCKETS, Chunks, HashedPath
from baobian.nn.reformer.reversible import Step, run_steps
from baobian.nn.reformer.shared_qk import AttentionPath, DensePath, SharedQKAttention, at_least_float32

ACTIVATION_MEGABYTES = 256


class ReformerEncoder(nn.Module):
    """The encoder of Kitaev, Kaiser and Levskaya, "Reformer: The Efficient Transformer" (ICLR 2020).

    It adds no position information: add your own to `x`. Padding is dropped on the way in, so a text's states
    depend on its own real tokens alone. Training hashes with new rotations on every call; evaluation uses the
    buffer `rotations`, which is saved with the weights.

    Args:
        width: The size of a token's vector, a multiple of `heads`.
        depth: The number of blocks.
        heads: The number of attention heads.
        ff_width: The size of the feed-forward layer's hidden vector.
        n_hashes: Hash rounds. More of them miss fewer similar tokens.
        chunk_length: Sorted tokens attend to their own chunk of this length, and to the one before it.
        dropout: The rate on each branch's output.
        n_buckets: An even count for every text. By default a text gets about one bucket a chunk, up to 512.
        causal: Hide later tokens. They still take part in the sort, so they can change which keys a hashed text's
            earlier tokens meet.
        same_bucket_only: In a hashed text, hide the window's tokens from other buckets.
        dense_short_texts: Give exact attention to a text of at most two chunks. If False, every text is hashed.
        ff_chunk_length: How many of a batch's tokens the feed-forward layer takes at once, or None for all.
        reversible: Which blocks rebuild their activations in the backward pass, in place of keeping them: all, none,
            or with "auto" those that don't fit `activation_megabytes`. The function and its gradients are the same.
        activation_megabytes: With "auto", about how much memory one forward pass may keep for its backward pass.
    """

    rotations: Tensor  # (n_hashes, head_width, n_buckets / 2)

    def __init__(
        self,
        *,
        width: int = 128,
        depth: int = 6,
        heads: int = 4,
        ff_width: int = 512,
        n_hashes: int = 2,
        chunk_length: int = 64,
        dropout: float = 0.1,
        n_buckets: int | None = None,
        causal: bool = False,
        same_bucket_only: bool = False,
        dense_short_texts: bool = True,
        ff_chunk_length: int | None = 1024,
        reversible: bool | Literal["auto"] = "auto",
        activation_megabytes: int = ACTIVATION_MEGABYTES,
    ) -> None:
        super().__init__()
        _require_counts(width=width, depth=depth, heads=heads, ff_width=ff_width)
        _require_counts(n_hashes=n_hashes, chunk_length=chunk_length, activation_megabytes=activation_megabytes)
        if ff_chunk_length is not None:
            _require_counts(ff_chunk_length=ff_chunk_length)
        if n_buckets is not None:
            _require_counts(n_buckets=n_buckets)
            if n_buckets % 2 or n_buckets > 2**15:  # buckets come in opposite pairs, and are kept as int16
                raise ValueError(f"n_buckets must be even and at most {2**15}, not {n_buckets}.")
        if width % heads:
            raise ValueError(f"width must be a multiple of heads, and {width} is not a multiple of {heads}.")
        if not (isinstance(dropout, float | Real) and 0 <= dropout < 1):
            raise ValueError(f"dropout must be at least 0 and less than 1, not {dropout!r}.")
        if reversible not in (True, False, "auto"):
            raise ValueError(f'reversible must be True, False or "auto", not {reversible!r}.')

        self.width, self.heads, self.ff_width, self.dropout = width, heads, ff_width, dropout
        self.chunk_length, self.n_buckets = chunk_length, n_buckets
        self.causal, self.same_bucket_only, self.dense_short_texts = causal, same_bucket_only, dense_short_texts
        self.ff_chunk_length, self.reversible = ff_chunk_length, reversible
        self.activation_megabytes: float = activation_megabytes
        self.attentions = nn.ModuleList(SharedQKAttention(width, heads) for _ in range(depth))
        self.feed_forwards = nn.ModuleList(FeedForward(width, ff_width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.register_buffer("rotations", torch.randn(n_hashes, width // heads, (n_buckets or MAX_BUCKETS) // 2))

    def forward(self, x: Tensor, mask: Tensor | None = None) -> Tensor:
        """Encode `x`, (batch, length, width), into states of the same shape, which are zero at padding.

        `mask`, (batch, length), is True on real tokens. Padding may lie anywhere and hold anything.
        """
        exporting = torch.onnx.is_in_onnx_export()
        if not exporting:
            self._check_input(x, mask)
        mask = x.new_ones(x.shape[:2], dtype=torch.bool) if mask is None else mask.bool()
        dense, chunks = self._route(mask, keep_unused=exporting)
        tokens = torch.cat([route.texts.tokens for route in (dense, chunks) if route is not None])

        flat = x.reshape(-1, self.width)
        # Undoing a step subtracts what it added, which half precision would round away.
        packed = at_least_float32(flat.index_select(0, tokens))  # (tokens, width)
        steps = list(self._steps(dense, chunks, ff_chunk_length=None if exporting else self.ff_chunk_length))
        n_recomputed = 0 if exporting else self._recomputed_blocks(packed, dense, chunks)
        y1, y2 = run_steps(packed, steps, 2 * n_recomputed)
        states: Tensor = self.norm((y1 + y2).to(self.norm.weight.dtype))
        return states.new_zeros(flat.shape).index_put((tokens,), states).view_as(x)

    def _route(self, mask: Tensor, *, keep_unused: bool) -> tuple[DensePath | None, Chunks | None]:
        """Send each text down the dense or the hashed path by its own length.

        An exported graph has to hold both. There, a path that no text takes runs on empty tensors.
        """
        lengths = mask.sum(dim=1)
        if not self.dense_short_texts:
            return None, Chunks(PackedTexts(mask, lengths > 0), self.chunk_length, self.n_buckets)
        is_long = lengths > 2 * self.chunk_length
        is_short = (lengths > 0) & ~is_long
        dense = chunks = None
        if keep_unused or is_long.any():
            chunks = Chunks(PackedTexts(mask, is_long), self.chunk_length, self.n_buckets)
        if keep_unused or is_short.any() or chunks is None:
            dense = DensePath(PackedTexts(mask, is_short), causal=self.causal)
        return dense, chunks

    def _recomputed_blocks(self, packed: Tensor, dense: DensePath | None, chunks: Chunks | None) -> int:
        depth = len(self.attentions)
        if self.reversible != "auto":
            return depth if self.reversible else 0
        # Each branch keeps its input, the input's norm, its last layer's input, and its dropout mask.
        floats = len(packed) * (7 * self.width + self.ff_width)
        if dense is not None:
            floats += len(dense.slots) * 4 * self.width  # queries, keys, values and outputs, with their padding
        if chunks is not None:
            floats += chunks.floats_kept(packed, len(self.rotations), self.heads)
        block_megabytes = max(1, floats) * packed.element_size() / 1e6
        return max(0, depth - int(self.activation_megabytes / block_megabytes))

    def _steps(self, dense: DensePath | None, chunks: Chunks | None, ff_chunk_length: int | None) -> Iterator[Step]:
        """Plan one pass. Every random choice is made here, so that running a step twice gives the same result."""
        for attention, feed_forward in zip(self.attentions, self.feed_forwards, strict=True):
            paths: list[AttentionPath] = [] if dense is None else [dense]
            if chunks is not None:
                stored = self.rotations.index_select(2, chunks.directions)
                rotations = torch.randn_like(stored) if self.training else stored
                paths.append(HashedPath(chunks, rotations, causal=self.causal, same_bucket_only=self.same_bucket_only))
            yield Step(attention, tuple(paths), dropout=self._draw_dropout())
            yield Step(feed_forward, dropout=self._draw_dropout(), chunk_length=ff_chunk_length)

    def _draw_dropout(self) -> SeededDropout | None:
        return SeededDropout(self.dropout) if self.training and self.dropout else None

    def _check_input(self, x: Tensor, mask: Tensor | None) -> None:
        if x.dim() != 3 or x.size(2) != self.width or not x.is_floating_point():
            raise ValueError(f"x must be floats of shape (batch, length, {self.width}), not {_describe(x)}.")
        # A float mask could be the additive kind, in which zero means real.
        if mask is not None and (mask.shape != x.shape[:2] or mask.is_floating_point()):
            raise ValueError(f"mask must be booleans of shape {tuple(x.shape[:2])}, not {_describe(mask)}.")


def _require_counts(**counts: object) -> None:
    for name, count in counts.items():
        if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
            raise ValueError(f"{name} must be a positive integer, not {count!r}.")


def _describe(tensor: Tensor) -> str:
    return f"{tensor.dtype} of shape {tuple(tensor.shape)}"
