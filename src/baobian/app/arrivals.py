"""What the latest file brought to a project."""

from typing import NamedTuple

import numpy as np

from baobian.app.files import FILE, File
from baobian.app.workspace import Snapshot
from baobian.reporting.aggregate.topics import ranked_topics
from baobian.reporting.annotated import Side
from baobian.themes import Theme

_MIN_REVIEWS = 2  # one complaint is not yet a theme


class Arrival(NamedTuple):
    """`new_themes` are those that it complains of, and that no earlier review did."""

    file: File
    new_themes: list[Theme]


def latest_arrival(snapshot: Snapshot) -> Arrival | None:
    """None until a project has a second file of its own."""
    own = [file for file in snapshot.files if not file.choices.rival]
    if len(own) < 2:
        return None
    rows = snapshot.rows
    complaints = rows.counted.take((rows.counted.side == Side.NEGATIVE) & snapshot.own[rows.counted.review])
    is_latest = rows.export.columns[FILE].is_in([own[-1].name])[complaints.review]
    now, before = (np.bincount(complaints.topic[mask], minlength=len(rows.topics)) for mask in (is_latest, ~is_latest))
    new = [index for index in ranked_topics(rows, Side.NEGATIVE) if now[index] >= _MIN_REVIEWS and not before[index]]
    return Arrival(own[-1], [rows.topics[index] for index in new])
