"""The reviews that travel inside the page: all of a small export, and enough of a large one for every click."""

import random
from collections.abc import Sequence
from itertools import product

from baobian.reporting.entry import Entry
from baobian.reporting.tags import Tags

MOST_ROWS = 10_000
MOST_BYTES = 3_000_000
LONGEST_TEXT = 1500  # characters
_ROW_BYTES = 120  # what a row costs besides its text and its mentions
_MENTION_BYTES = 35


def sample(entries: Sequence[Entry], tags: Tags) -> list[Entry]:
    """In the file's order. First comes one review for each bar and cell, and then an even draw."""
    order = list(range(len(entries)))
    random.Random(0).shuffle(order)
    covered: set[tuple[str, str]] = set()
    needed, others = list[int](), list[int]()
    for place in order:
        cells = set(product(["", *tags.where(entries[place])], tags.what(entries[place])))
        (others if cells <= covered else needed).append(place)
        covered |= cells

    kept, room = [], MOST_BYTES
    for place in (needed + others)[:MOST_ROWS]:
        entry = entries[place]
        room -= _ROW_BYTES + _MENTION_BYTES * len(entry.mentions) + len(entry.text[:LONGEST_TEXT].encode())
        if room < 0:
            break
        kept.append(place)
    return [entries[place] for place in sorted(kept)]
