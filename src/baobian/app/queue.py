"""Which reviews are most worth a look."""

from collections.abc import Collection

import numpy as np

from baobian.app.workspace import Snapshot
from baobian.reporting.teaching import queue


def next_review(snapshot: Snapshot, skipped: Collection[int] = ()) -> int | None:
    """The index of the first review in the queue that is not a rival's, and was not skipped."""
    rows = snapshot.rows
    # An answer about one text teaches nothing more about its copies.
    seen = set(rows.export.text[rows.is_corrected | np.isin(rows.id, list(skipped))])
    ranked = queue(rows)
    return next((index for index in ranked[snapshot.own[ranked]].tolist() if rows.export.text[index] not in seen), None)
