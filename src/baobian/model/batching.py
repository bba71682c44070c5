"""Cut texts into windows, group windows into batches, and share texts out among threads."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from baobian.model.hardware import parallel_map
from baobian.text.intake import in_chunks
from baobian.text.tokeniser import TokenIds

Result = TypeVar("Result")

# Enough texts at a time to fill batches, and few enough to bound memory.
_CHUNK_TEXTS = 4096
_CHUNK_CHARACTERS = 1_000_000
_PART_CHARACTERS = 12_000  # what one thread takes at a time
_PARTS_A_THREAD = 3  # with fewer, one thread would be left to finish alone


class Window(NamedTuple):
    """Tokens `start` to `end` are read together. Each token of a text is in the `core` of exactly one window."""

    start: int
    end: int
    core: range


def split_windows(ids: TokenIds, window: int) -> list[TokenIds]:
    """Near-equal parts, so that no window is a scrap without context."""
    return [ids] if len(ids) <= window else np.array_split(ids, -(-len(ids) // window))


def overlapping_windows(length: int, window: int) -> list[Window]:
    """Each core has an eighth of a window on either side, so whatever begins in it ends within its window."""
    if length <= window:
        return [Window(0, length, range(length))]
    margin = window // 8
    count = -(-(length - 2 * margin) // (window - 2 * margin))
    edges = [margin + (length - 2 * margin) * part // count for part in range(count + 1)]
    return [
        Window(left - margin, right + margin, range(left if part else 0, right if part < count - 1 else length))
        for part, (left, right) in enumerate(pairwise(edges))
    ]


def batch_by_length(lengths: Sequence[int], budget: int, max_padding: float) -> Iterator[list[int]]:
    """Indices of like lengths, the longest first. A batch of several fits `budget` tokens, with its padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[batch[0]] if batch else 0
        if (len(batch) + 1) * longest > budget or lengths[index] < (1 - max_padding) * longest:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def map_texts(
    work: Callable[[list[str], int], Mapping[str, Result]], texts: Iterable[str], threads: int
) -> Iterator[Result]:
    """Each text's result, in order. `work` takes distinct texts of like lengths, and how many threads it may use.

    Threads take whole parts of a long list, so that one tokenises while another is in the network.
    """
    for chunk in in_chunks(texts, _CHUNK_CHARACTERS, _CHUNK_TEXTS):
        distinct = sorted(dict.fromkeys(chunk), key=len, reverse=True)
        parts = list(in_chunks(distinct, _PART_CHARACTERS))
        if threads == 1 or len(parts) < _PARTS_A_THREAD * threads:
            results = work(distinct, threads)
        else:
            by_part = parallel_map(lambda part: work(part, 1), parts, threads)
            results = {text: result for part in by_part for text, result in part.items()}
        yield from map(results.__getitem__, chunk)
