"""Attention in which a token's key is its own query at unit length, and its exact form for short texts."""

from collections.abc import Sequence
from typing import Protocol

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from baobian.nn.layers.packing import PackedTexts, range_to_largest, true_indices

# A token's best match is always itself, so it may look there only when every other key is hidden.
SELF_PENALTY = -1e4  # fits in float16
HIDDEN = float("-inf")


def at_least_float32(x: Tensor) -> Tensor:
    return x if x.dtype == torch.float64 else x.float()


def keys_of(queries: Tensor) -> Tensor:
    """Unit-length keys. The score `q·k / |k|` then needs no division by the root of the head's width."""
    squared_norms = at_least_float32(queries).square().sum(dim=-1, keepdim=True)
    return (queries * (squared_norms + 1e-12).rsqrt()).to(queries.dtype)


def score_bias(is_self: Tensor, visible: Tensor) -> Tensor:
    """What to add to the scores, given two masks that broadcast to (..., queries, keys)."""
    return torch.where(visible, is_self.float() * SELF_PENALTY, HIDDEN)


class AttentionPath(Protocol):
    """One way to attend, bound to the texts that take it."""

    @property
    def texts(self) -> PackedTexts: ...

    def __call__(self, projected: Tensor) -> Tensor:
        """From queries joined with values, (tokens, heads, 2 * head_width), to (tokens, heads, head_width)."""


class DensePath:
    """Exact attention over each whole text, in torch's fused kernel."""

    def __init__(self, texts: PackedTexts, *, causal: bool) -> None:
        positions = range_to_largest(texts.lengths)
        slots, real = texts.fill(torch.arange(texts.lengths.size(0), device=positions.device), positions)
        visible = real[:, None, None, :]
        if causal:
            visible = visible & (positions <= positions[:, None])
        self.texts = texts
        self.slots = slots.flatten()  # (texts * length,)
        self.real_slots = true_indices(real)  # (tokens,)
        self.bias = score_bias(positions == positions[:, None], visible)  # (texts, 1, length, length)
        self.is_padded = torch.onnx.is_in_onnx_export() or not real.all()

    def __call__(self, projected: Tensor) -> Tensor:
        heads, head_width = projected.size(1), projected.size(2) // 2
        padded = projected.index_select(0, self.slots) if self.is_padded else projected
        halves = padded.view(-1, self.bias.size(3), heads, 2 * head_width).chunk(2, dim=3)
        queries, values = (half.transpose(1, 2) for half in halves)  # (texts, heads, length, head_width)
        bias = self.bias.to(queries.dtype)
        if queries.is_cpu and queries.dtype == torch.bfloat16:  # there the fused kernel is several times slower
            outputs = (queries @ keys_of(queries).transpose(2, 3) + bias).softmax(dim=3) @ values
        else:
            outputs = scaled_dot_product_attention(queries, keys_of(queries), values, bias, scale=1.0)
        outputs = outputs.transpose(1, 2).reshape(-1, heads, head_width)
        return outputs.index_select(0, self.real_slots) if self.is_padded else outputs


class SharedQKAttention(nn.Module):
    """A block's pre-norm attention branch. Every path uses the same weights."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.norm = nn.LayerNorm(width)
        self.query_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(self, x: Tensor, *paths: AttentionPath) -> Tensor:
        """`x`, (tokens, width), holds the first path's texts, then the next one's."""
        projected = self.query_value(self.norm(x)).view(-1, self.heads, 2 * self.width // self.heads)
        if len(paths) == 1:  # the usual case, which saves two copies
            attended = paths[0](projected)
        else:
            parts: Sequence[Tensor] = projected.split_with_sizes([path.texts.tokens.size(0) for path in paths])
            attended = torch.cat([path(part) for path, part in zip(paths, parts, strict=True)])
        update: Tensor = self.output(attended.reshape(-1, self.width))
        return update
