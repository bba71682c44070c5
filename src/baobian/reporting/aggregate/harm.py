"""Reviews that tell of injury, fire, shock, illness or money taken. One is enough to matter, whatever its stars."""

from dataclasses import dataclass, field

import numpy as np

from baobian.reporting.aggregate.quotes import Quote, Quoter
from baobian.reporting.annotated import Annotated, Side

MIN_HARM = 0.2  # chosen by `benchmarks.report_harm`: a miss costs more than a false alarm


@dataclass(frozen=True, slots=True)
class Harm:
    """`review` is an index into the annotated rows, and `span` is where its text tells of the harm."""

    probability: float
    stars: int | None
    quote: Quote
    review: int = field(repr=False)
    span: tuple[int, int] = field(repr=False)


def find_harm(rows: Annotated, quoter: Quoter) -> list[Harm]:
    """One for each review, the surest first. It needs no theme, and outlasts a hidden theme and a corrected verdict."""
    mentions = rows.mentions
    # Praise that names a harm denies it: "never burns my hand".
    found = np.flatnonzero(
        (mentions.harm >= MIN_HARM) & (mentions.side != Side.POSITIVE) & rows.scored[mentions.review]
    )
    found = found[np.argsort(-mentions.harm[found], kind="stable")]
    found = found[np.sort(np.unique(mentions.review[found], return_index=True)[1])]
    harms = []
    for mention in map(mentions.take, found[:, None]):
        review, (start, end) = mention.review.item(), mention.passages
        probability, stars = round(mention.harm.item(), 4), int(rows.export.stars[review]) or None
        harms.append(Harm(probability, stars, quoter.quote(mention), review, (start.item(), end.item())))
    return harms
