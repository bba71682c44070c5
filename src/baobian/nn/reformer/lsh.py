"""Attention by locality-sensitive hashing (Kitaev, Kaiser and Levskaya, 2020, section 2).

Each text's tokens are sorted by hash bucket, which brings similar ones together, and cut into chunks. A chunk
attends to its window: the chunk before it, and itself. Several rounds with different hashes make up for bad luck.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from baobian.nn.layers.packing import PackedTexts, enumerate_runs, range_to_largest, true_indices
from baobian.nn.reformer.hashing import hash_buckets
from baobian.nn.reformer.shared_qk import HIDDEN, at_least_float32, keys_of, score_bias

MAX_BUCKETS = 512  # a derived count stops growing here, since the stored rotations have a fixed size
_GROUP_SLOTS = 2**14  # on a CPU, heads attend in groups of about this many sorted tokens, which stay in its cache

# The kernels behind `scaled_dot_product_attention`, which does not return their logsumexp.
_attend = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
_attend_backward = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu_backward


def merge_rounds(outputs: Tensor, log_norms: Tensor) -> Tensor:
    """Combine hash rounds as if one softmax had run over all their keys.

    A plain mean would give a round that found poor keys the same weight as one that found good ones.
    """
    weights = log_norms.softmax(dim=0)  # (rounds, tokens, heads, 1)
    return (weights * outputs).sum(dim=0).to(outputs.dtype)  # (tokens, heads, head_width)


def softmax_with_log_norm(scores: Tensor) -> tuple[Tensor, Tensor]:
    """Softmax and logsumexp over the last axis. Computed separately, they would exponentiate every score twice."""
    weights = scores.softmax(dim=-1)
    return weights, scores.amax(dim=-1, keepdim=True) - weights.amax(dim=-1, keepdim=True).log()


class Sorting(NamedTuple):
    """Both permutations move whole rows of a flat table, which is much faster than an element-wise gather."""

    slot_tokens: Tensor  # (rounds, heads, slots)
    sort_rows: Tensor  # (rounds * heads * slots,), into (tokens * heads,)
    unsort_rows: Tensor  # (rounds * tokens * heads,), into (rounds * heads * slots,)
    rounds: int
    heads: int

    def sort(self, by_token: Tensor) -> Tensor:
        """From (tokens, heads, n) to (rounds * heads * slots, n)."""
        return by_token.reshape(-1, by_token.size(2)).index_select(0, self.sort_rows)

    def unsort(self, chunked: Tensor) -> Tensor:
        """From (rounds * heads, chunks, chunk_length, n) to (rounds, tokens, heads, n)."""
        n = chunked.size(3)
        return chunked.reshape(-1, n).index_select(0, self.unsort_rows).view(self.rounds, -1, self.heads, n)


class Windows(NamedTuple):
    """Each chunk of sorted queries, with the keys and values that it attends to."""

    queries: Tensor  # (rounds * heads, chunks, chunk_length, head_width)
    keys: Tensor  # (rounds * heads, chunks, 2 * chunk_length, head_width)
    values: Tensor  # as the keys
    bias: Tensor  # (1 or rounds * heads, chunks, chunk_length, 2 * chunk_length)


class _FusedRounds(torch.autograd.Function):
    """All rounds through torch's fused CPU kernel. Neither the scores nor the windows are kept for the backward pass.

    Merged rounds are one softmax over all their keys. So each round's gradient is the kernel's own, if it is given
    the merged output and logsumexp in place of that round's.
    """

    @staticmethod
    def forward(ctx: Any, projected: Tensor, path: "HashedPath", buckets: Tensor) -> Tensor:
        sorting = path.chunks.sorting(buckets)
        queries, keys, values, bias = path.windows(projected, buckets, sorting)
        outputs, log_norms = _attend(queries, keys, values, attn_mask=bias.to(queries.dtype), scale=1.0)
        log_norms = sorting.unsort(log_norms[..., None])
        merged = merge_rounds(sorting.unsort(outputs), log_norms)
        ctx.path, ctx.sorting = path, sorting
        ctx.save_for_backward(projected, buckets, merged, log_norms.logsumexp(dim=0))
        return merged

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, merged_grad: Tensor) -> tuple[Tensor | None, ...]:
        projected, buckets, merged, log_norm = ctx.saved_tensors
        projected, sorting = projected.detach().requires_grad_(), ctx.sorting
        with torch.enable_grad():
            *inputs, bias = ctx.path.windows(projected, buckets, sorting)
        grad, output = (sorting.sort(each).view_as(inputs[0]) for each in (merged_grad, merged))
        log_norms = log_norm.new_full(grad.shape[:3], torch.inf)  # which gives a padding slot no weight
        log_norms.view(-1)[sorting.unsort_rows] = log_norm.flatten().repeat(sorting.rounds)
        grads = _attend_backward(grad, *inputs, output, log_norms, 0.0, False, attn_mask=bias.to(grad.dtype), scale=1.0)
        return *torch.autograd.grad(inputs, projected, grads), None, None


def _can_fuse(projected: Tensor) -> bool:
    """The kernel does not export, is slow in half precision, and crashes on an empty batch."""
    exporting = torch.onnx.is_in_onnx_export()
    return not exporting and projected.is_cpu and projected.element_size() >= 4 and projected.numel() > 0


class Chunks:
    """How sorted texts fall into chunks and windows. That follows from their lengths, so all blocks share it."""

    def __init__(self, texts: PackedTexts, chunk_length: int, n_buckets: int | None) -> None:
        n_chunks = (texts.lengths + chunk_length - 1) // chunk_length  # (texts,)
        text, rank = enumerate_runs(n_chunks)  # (chunks,)
        own = torch.arange(text.size(0), device=text.device)
        previous = own - 1 + (rank == 0).long() * n_chunks[text]  # a text's first chunk looks back at its last
        offsets = torch.arange(chunk_length, device=text.device)
        slots, real = texts.fill(text, rank[:, None] * chunk_length + offsets)  # (chunks, chunk_length)

        self.texts, self.length = texts, chunk_length
        self.slots = slots.flatten()  # padding slots come after a text's last bucket
        self.real_slots = true_indices(real)  # (tokens,)
        self.windows = torch.stack([previous, own], dim=1).flatten()  # (chunks * 2,)

        has_previous = (previous != own)[:, None]
        visible = torch.cat([real[previous] & has_previous, real], dim=1)[:, None]
        is_self = torch.arange(-chunk_length, chunk_length, device=text.device) == offsets[:, None]
        self.bias = score_bias(is_self, visible)  # (chunks, chunk_length, 2 * chunk_length)

        if n_buckets is None:  # about one bucket a chunk
            n_directions = ((n_chunks + 1) // 2).clamp(max=MAX_BUCKETS // 2)
        else:
            n_directions = torch.full_like(n_chunks, n_buckets // 2)
        token_text, _ = enumerate_runs(texts.lengths)
        self.directions = range_to_largest(n_directions)
        self.n_directions = n_directions[token_text]  # (tokens,)
        self.first_bucket = token_text * 2 * self.directions.size(0)  # numbered on, one sort serves all texts

    def sorting(self, buckets: Tensor) -> Sorting:
        """Order each text by bucket, (rounds, heads, tokens), then by position, in every round and head."""
        rounds, heads, n_tokens = buckets.size(0), buckets.size(1), buckets.size(2)
        positions = torch.arange(n_tokens, device=buckets.device)
        order = ((self.first_bucket + buckets.long()) * n_tokens + positions).argsort(dim=2)  # unique keys: no ties
        slot_tokens = order.index_select(2, self.slots)  # (rounds, heads, slots)
        token_slots = order.scatter(2, order, self.real_slots.expand_as(order))  # (rounds, heads, tokens)

        sorts = torch.arange(rounds * heads, device=buckets.device).view(rounds, heads, 1)
        sort_rows = (slot_tokens * heads + sorts % heads).flatten()
        unsort_rows = (sorts * slot_tokens.size(2) + token_slots).transpose(1, 2).flatten()
        return Sorting(slot_tokens, sort_rows, unsort_rows, rounds, heads)

    def floats_kept(self, packed: Tensor, rounds: int, heads: int) -> int:
        """About how much a block's hashed attention keeps for the backward pass. `packed` is the encoder's stream."""
        width, indices = packed.size(1), 6 * rounds * heads
        if _can_fuse(packed) and not torch.is_autocast_enabled(packed.device.type):
            return len(self.slots) * (3 * width + indices)  # queries, values and outputs
        return len(self.slots) * (rounds * (7 * width + 4 * heads * self.length) + indices)  # windows and scores

    def look_back(self, chunked: Tensor) -> Tensor:
        """From chunks, (sorts, chunks, chunk_length, n), to windows, (sorts, chunks, 2 * chunk_length, n)."""
        return chunked.index_select(1, self.windows).view(chunked.size(0), -1, 2 * self.length, chunked.size(3))


class HashedPath:
    """One block's LSH attention in one forward pass.

    It hashes on its first call only. A reversible backward pass calls it again with inputs that are equal only up
    to rounding, which would be enough to move a token to another bucket.
    """

    def __init__(self, chunks: Chunks, rotations: Tensor, *, causal: bool, same_bucket_only: bool) -> None:
        self.texts, self.chunks, self.rotations = chunks.texts, chunks, rotations
        self.causal, self.same_bucket_only = causal, same_bucket_only
        self.buckets: Tensor | None = None  # (rounds, heads, tokens)

    def __call__(self, projected: Tensor) -> Tensor:
        if self.buckets is None:
            vectors = projected[:, :, : projected.size(2) // 2].transpose(0, 1)
            self.buckets = hash_buckets(vectors, self.rotations, self.chunks.n_directions).short()
        if _can_fuse(projected):
            return self._attend_fused(projected, self.buckets)
        sorting = self.chunks.sorting(self.buckets)
        queries, keys, values, bias = self.windows(projected, self.buckets, sorting)
        weights, log_norms = softmax_with_log_norm(at_least_float32(queries @ keys.transpose(2, 3)) + bias)
        return merge_rounds(sorting.unsort(weights.to(values.dtype) @ values), sorting.unsort(log_norms))

    def windows(self, projected: Tensor, buckets: Tensor, sorting: Sorting) -> Windows:
        chunks = self.chunks
        chunked = sorting.sort(projected).view(sorting.rounds * sorting.heads, -1, chunks.length, projected.size(2))
        queries, values = chunked.chunk(2, dim=3)
        bias = chunks.bias[None]
        if self.causal:
            query_positions, key_positions = self._pair_up(sorting.slot_tokens)
            bias = torch.where(key_positions > query_positions, HIDDEN, bias)
        if self.same_bucket_only:
            query_buckets, key_buckets = self._pair_up(buckets.long().gather(2, sorting.slot_tokens))
            bias = torch.where(key_buckets != query_buckets, HIDDEN, bias)
        return Windows(queries, chunks.look_back(keys_of(queries)), chunks.look_back(values), bias)

    def _attend_fused(self, projected: Tensor, buckets: Tensor) -> Tensor:
        n_heads = max(1, _GROUP_SLOTS // (len(buckets) * len(self.chunks.slots)))
        groups = zip(projected.split(n_heads, dim=1), buckets.split(n_heads, dim=1), strict=True)  # type: ignore[no-untyped-call]
        return torch.cat([_FusedRounds.apply(heads, self, own) for heads, own in groups], dim=1)  # type: ignore[no-untyped-call]

    def _pair_up(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """The slots' labels, (rounds, heads, slots), as those of each score's query and of its key."""
        chunked = labels.reshape(labels.size(0) * labels.size(1), -1, self.chunks.length, 1)
        return chunked, self.chunks.look_back(chunked).transpose(2, 3)
