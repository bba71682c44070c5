"""Which reviews are most worth a look."""

from collections.abc import Collection

import numpy as np

from baobian.app.workspace import Snapshot


def next_review(snapshot: Snapshot, skipped: Collection[int] = ()) -> int | None:
    """The index of the unchecked review that the model is least sure of. Stars that disagree count against it."""
    rows = snapshot.rows
    top_two = np.sort(rows.probabilities, axis=1)[:, -2:]
    margin = (top_two[:, 1] - top_two[:, 0]) * np.where(rows.stars_disagree, 0.25, 1)
    # An answer about one text teaches nothing more about its copies.
    seen = set(rows.export.text[rows.is_corrected | np.isin(rows.id, list(skipped))])
    candidates = np.flatnonzero(snapshot.own & rows.scored)
    ranked = candidates[np.argsort(margin[candidates], kind="stable")]
    return next((index for index in ranked.tolist() if rows.export.text[index] not in seen), None)
