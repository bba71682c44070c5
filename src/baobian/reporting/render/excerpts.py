"""Cut a long review around the words that matter."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate import Summary
from baobian.text.aligned import Offsets

_ELLIPSIS = "…"
_QUOTED_LENGTH = 150
_QUOTES_OF_A_KIND = 2


class Excerpt(NamedTuple):
    text: str
    spans: list[Offsets]


def excerpt(text: str, spans: Sequence[Offsets], limit: int) -> Excerpt:
    """At most `limit` of the text's characters, shared among the spans, and where each span is among them."""
    if len(text) <= limit:
        return Excerpt(text, list(spans))
    room = limit // max(1, len(set(spans)))
    centred = (start - max(0, room - (end - start)) // 2 for start, end in spans or [(0, 0)])
    lefts = [max(0, min(left, len(text) - room)) for left in centred]

    kept, done, shifts = "", 0, {}
    for left in sorted(set(lefts)):
        kept += _ELLIPSIS * (left > done) + text[max(left, done) : left + room]
        done = left + room
        shifts[left] = len(kept) - done
    moved = [
        (start + shifts[left], min(end, left + room) + shifts[left])
        for (start, end), left in zip(spans, lefts, strict=False)
    ]
    return Excerpt(kept + _ELLIPSIS * (done < len(text)), moved)


def disagreeing_excerpts(summary: Summary) -> dict[int, str]:
    """The surest reviews that go against high stars, and against low ones, each cut around the words that do."""
    rows, mentions, excerpts = summary.rows, summary.rows.mentions, {}
    for rated in (rows.export.stars > 3, rows.export.stars < 3):
        reviews = np.flatnonzero(rows.stars_disagree & rated)
        for review in reviews[np.argsort(-rows.confidence[reviews], kind="stable")][:_QUOTES_OF_A_KIND].tolist():
            own = np.flatnonzero((mentions.review == review) & (mentions.side == rows.side[review]))
            surest = own[np.argsort(-mentions.confidence[own], kind="stable")[:1]]
            spans = [(int(mentions.start[index]), int(mentions.end[index])) for index in surest]
            excerpts[review] = excerpt(summary.shown.text(review), spans, _QUOTED_LENGTH).text
    return excerpts
