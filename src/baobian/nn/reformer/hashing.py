"""Angular locality-sensitive hashing: vectors that point the same way tend to share a bucket."""

import torch
from torch import Tensor

from baobian.nn.reformer.shared_qk import at_least_float32

_BLOCK_SIZE = 2**18  # projections at a time on a CPU, so that they stay in its cache


def hash_buckets(vectors: Tensor, rotations: Tensor, n_directions: Tensor) -> Tensor:
    """The argmax over `[xR, -xR]`, where each token uses only the first `n_directions` columns of `R`.

    vectors: (heads, tokens, head_width); rotations: (rounds, head_width, directions); n_directions: (tokens,).
    """
    if torch.onnx.is_in_onnx_export() or not vectors.is_cpu:
        return _hash(vectors, rotations, n_directions)
    # Directions grow with a text's length, so all of its projections at once would take quadratic memory.
    n_tokens = max(1, _BLOCK_SIZE // (rotations.size(0) * vectors.size(0) * rotations.size(2)))
    blocks = zip(vectors.split(n_tokens, dim=1), n_directions.split(n_tokens), strict=True)  # type: ignore[no-untyped-call]
    return torch.cat([_hash(block, rotations, counts) for block, counts in blocks], dim=2)


def _hash(vectors: Tensor, rotations: Tensor, n_directions: Tensor) -> Tensor:
    with torch.autocast(vectors.device.type, enabled=False):  # half precision would make ties common
        vectors = at_least_float32(vectors.detach())
        rotated = vectors @ rotations[:, None].to(vectors.dtype)  # (rounds, heads, tokens, directions)
    in_use = torch.arange(rotations.size(2), device=vectors.device) < n_directions[:, None]
    nearest = _argmax(rotated.abs() * in_use.to(rotated.dtype))
    is_negative = rotated.gather(3, nearest) < 0
    return (nearest + is_negative.long() * n_directions[:, None]).squeeze(3)  # (rounds, heads, tokens)


def _argmax(x: Tensor) -> Tensor:
    if x.is_cpu and not torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
        return torch.from_numpy(x.numpy().argmax(axis=3, keepdims=True))  # NumPy's is vectorised, and torch's is not
    return x.argmax(dim=3, keepdim=True)
