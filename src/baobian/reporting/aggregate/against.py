"""Our reviews against others: the period before, another group, or a rival's file."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from baobian.reporting.aggregate.counts import Counts, Population, bears_out
from baobian.reporting.aggregate.topics import ranked_topics
from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.statistics import Share, real_differences


@dataclass(frozen=True, slots=True)
class Difference:
    """One complaint. Beyond chance, its `standing` is "worse", "better", or "new" where they have none of it."""

    aspect: str
    name: str
    ours: Share
    theirs: Share
    standing: str | None


@dataclass(frozen=True, slots=True)
class Against:
    """What our reviews are compared with, and how they differ.

    Attributes:
        name: Their group or file; None for the period before.
        first: With `last`, the days that their reviews span, if they have dates.
        counts: Their figures.
        standing: "worse" or "better" where our negative share differs from theirs by more than chance.
        complaints: Those that differ, the surest first, and then the others, the commonest first.
    """

    name: str | None
    first: date | None
    last: date | None
    counts: Counts
    standing: str | None
    complaints: list[Difference]


def compare(whole: Counts, theirs: Annotated, name: str | None, language: str) -> Against:
    """`whole` counts our reviews, which have the same topics as theirs."""
    counts = Population(theirs, ranked_topics(theirs, Side.NEGATIVE)).whole()
    negative, standing = (whole.negative, counts.negative), None
    if real_differences({"": negative}) and bears_out(*negative, whole.estimated_negative, counts.estimated_negative):
        standing = _standing(*negative)

    pairs = {
        key: tuple(each.complaints.get(key, Share.of(0, each.scored)) for each in (whole, counts))
        for key in whole.complaints | counts.complaints
    }
    real = real_differences({key: (ours, other) for key, (ours, other) in pairs.items()})
    names = {topic.key: topic.name(language) for topic in theirs.topics}
    complaints = []
    for key in dict.fromkeys([*real, *pairs]):
        ours, other = pairs[key]
        found = None if key not in real else _standing(ours, other) if other.count else "new"
        complaints.append(Difference(key, names[key], ours, other, found))

    days = theirs.export.day[~np.isnat(theirs.export.day)]
    first, last = (days.min().item(), days.max().item()) if len(days) else (None, None)
    return Against(name, first, last, counts, standing, complaints)


def _standing(ours: Share, theirs: Share) -> str:
    return "worse" if ours.exceeds(theirs) else "better"
