"""Groups side by side: which draw more complaints than the rest, about what, and since when."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from baobian.reporting.aggregate.counts import Counts, Population, Tally, bears_out
from baobian.reporting.aggregate.prevalence import Estimate
from baobian.reporting.aggregate.trend import GroupTrend, group_trends
from baobian.reporting.columnar import Categorical, Integers
from baobian.reporting.contacts import Shown
from baobian.reporting.periods import Calendar
from baobian.reporting.statistics import SMALL, real_differences

MAX_GROUPS = 20


@dataclass(slots=True)
class Group:
    """A value of the grouping column, or with `merged`, that many of the smallest summed under no name.

    Attributes:
        standing: "worse" or "better" where its negative share differs from the others' by more than chance.
        stands_out_for: The complaints that are commoner here than elsewhere, by more than chance.
        estimated_elsewhere: The true negative share of all the other groups.
    """

    name: str | None
    counts: Counts
    estimated_elsewhere: Estimate | None = field(repr=False)
    merged: int = 0
    standing: str | None = None
    stands_out_for: list[str] = field(default_factory=list)
    trend: GroupTrend | None = None


def compare_groups(
    population: Population, column: Categorical, whole: Counts, calendar: Calendar | None, shown: Shown
) -> tuple[list[Group], Integers]:
    """The most negative first; then those too small to rank, by size; then the rest. Also each review's index there."""
    sizes = np.bincount(column.codes, minlength=len(column.values))
    present = int((sizes > 0).sum())
    kept = np.argsort(-sizes, kind="stable")[: present if present <= MAX_GROUPS + 1 else MAX_GROUPS].tolist()
    rows = population.rows
    scored, negative = (np.bincount(column.codes, each, len(sizes)) for each in (rows.scored, rows.negative))
    kept.sort(key=lambda code: 1 if scored[code] < SMALL else -negative[code] / scored[code])
    index_of = np.full(len(sizes), len(kept))
    index_of[kept] = np.arange(len(kept))
    member = index_of[column.codes]

    tally = Tally(population, member, len(kept) + 1)
    groups = []
    for index, code in enumerate(kept):
        name = shown.name(column.values[code])
        name = name if name == column.values[code] else f"{name} {index + 1}"  # masked names would look alike
        groups.append(Group(name, tally.counts(index), tally.estimate(np.arange(len(kept) + 1) != index)))
    _mark_differences(groups, whole)
    if calendar and rows.labels.has_negative:
        for group, trend in zip(groups, group_trends(population, calendar, member, len(groups)), strict=True):
            group.trend = trend
    if present > len(kept):
        groups.append(Group(None, tally.counts(len(kept)), None, merged=present - len(kept)))
    return groups, member


def _mark_differences(groups: Sequence[Group], whole: Counts) -> None:
    negative = {i: (it.counts.negative, whole.negative.without(it.counts.negative)) for i, it in enumerate(groups)}
    for index in real_differences(negative):
        group, (here, elsewhere) = groups[index], negative[index]
        if bears_out(here, elsewhere, group.counts.estimated_negative, group.estimated_elsewhere):
            group.standing = "worse" if here.exceeds(elsewhere) else "better"
    cells = {
        (index, topic): (share, whole.complaints[topic].without(share))
        for index, group in enumerate(groups)
        for topic, share in group.counts.complaints.items()
    }
    for index, topic in real_differences(cells):
        here, elsewhere = cells[index, topic]
        if here.exceeds(elsewhere):
            groups[index].stands_out_for.append(topic)
