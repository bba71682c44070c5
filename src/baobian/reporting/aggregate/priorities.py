"""What to fix first: the costliest complaints, each with its course and the group where it is worst."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from baobian.reporting.aggregate.groups import Group
from baobian.reporting.aggregate.impact import Impact
from baobian.reporting.aggregate.quotes import Quote
from baobian.reporting.aggregate.topics import TopicSummary
from baobian.reporting.aggregate.trend import Change, Trend
from baobian.reporting.statistics import Share


@dataclass(frozen=True, slots=True)
class WorstGroup:
    """It is `real` if the complaint is commoner here by more than chance. `index` is into the groups."""

    name: str
    reviews: Share
    real: bool
    index: int = field(repr=False)


@dataclass(frozen=True, slots=True)
class Priority:
    """`trend` and `worst_group` are None where the dates or the groups are missing, or too few to compare."""

    aspect: str
    name: str
    reviews: Share
    impact: Impact
    trend: Change | None
    worst_group: WorstGroup | None
    quote: Quote


def prioritise(costliest: Sequence[TopicSummary], groups: Sequence[Group], trend: Trend | None) -> list[Priority]:
    changes = trend.complaints if trend else {}
    return [
        Priority(
            it.aspect, it.name, it.reviews, it.impact, changes.get(it.aspect), _worst(groups, it.aspect), it.quotes[0]
        )
        for it in costliest
        if it.impact
    ]


def _worst(groups: Sequence[Group], key: str) -> WorstGroup | None:
    candidates = [
        WorstGroup(group.name, group.counts.complaints[key], key in group.stands_out_for, index)
        for index, group in enumerate(groups)
        if group.name is not None and not group.counts.small and group.counts.complaints[key].count > 1
    ]
    return max(candidates, key=lambda it: (it.real, it.reviews.share), default=None) if len(groups) > 1 else None
