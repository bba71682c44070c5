"""The reviews that travel inside the page: all of a small export, and enough of a large one for every click."""

import numpy as np

from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import Integers
from baobian.reporting.render.tags import Tags

MAX_ROWS = 10_000
MAX_BYTES = 3_000_000
MAX_TEXT_LENGTH = 1500
_ROW_BYTES = 120  # what a row costs besides its text and its mentions
_MENTION_BYTES = 35


def sample(rows: Annotated, tags: Tags) -> Integers:
    """Their indices, in the file's order. First come reports of harm and a review for each bar and cell."""
    order = np.random.default_rng(0).permutation(len(rows))
    where = np.array([np.ones(len(rows), bool), *tags.where.values()])
    needed = np.zeros(len(rows), bool)
    for mask in tags.what.values():
        if len(members := order[mask[order]]):
            cells = where[:, members]
            needed[members[cells.argmax(axis=1)[cells.any(axis=1)]]] = True
    needed |= tags.what["harm"]
    order = order[np.argsort(~needed[order], kind="stable")][:MAX_ROWS]
    text_bytes = np.array([len(text[:MAX_TEXT_LENGTH].encode()) for text in rows.export.text[order]])
    sizes = text_bytes + _ROW_BYTES + _MENTION_BYTES * np.bincount(rows.counted.review, minlength=len(rows))[order]
    return np.sort(order[sizes.cumsum() <= MAX_BYTES])
