"""Is it getting worse? Shares by period, and what the latest ones show."""

from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np

from baobian.reporting.aggregate.changes import Course, Kind, Series, find_courses
from baobian.reporting.aggregate.counts import Counts, Population, Tally, bears_out
from baobian.reporting.aggregate.prevalence import Estimate
from baobian.reporting.columnar import NONE, Integers
from baobian.reporting.periods import Calendar, Unit
from baobian.reporting.statistics import SMALL, Share


@dataclass(frozen=True, slots=True)
class Period:
    """`partial` marks a first or last period that the export may not cover whole."""

    start: date
    end: date
    partial: bool
    counts: Counts


@dataclass(frozen=True, slots=True)
class Change:
    """A share from `since` on, and before it. It is `real` if chance does not explain the difference.

    Attributes:
        earlier: The first days of the first and last period that `before` covers. For a spike, they are the spike's.
        baseline: The share before even those, if there is any.
        worst_so_far: Whether the change is one period, and no earlier one was as high.
        estimated_before: With `estimated_after`, the true negative shares; None for a topic.
    """

    kind: Kind
    since: date
    before: Share
    after: Share
    real: bool
    earlier: tuple[date, date]
    baseline: Share | None
    worst_so_far: bool
    estimated_before: Estimate | None = None
    estimated_after: Estimate | None = None


@dataclass(frozen=True, slots=True)
class Trend:
    """`negative` is None where there is too little to compare. `rising` holds only real rises, the surest first.

    Attributes:
        complaints: The course of each complaint that has enough to compare.
        period: Each review's index into `periods`, or `NONE`.
    """

    unit: Unit
    first: date
    last: date
    undated: int
    periods: list[Period]
    negative: Change | None
    rising: dict[str, Change]
    complaints: dict[str, Change] = field(repr=False)
    period: Integers = field(repr=False)


@dataclass(frozen=True, slots=True)
class GroupTrend:
    """A group's negative share in each of the report's periods, and its course."""

    periods: list[Share]
    negative: Change | None


def find_trend(population: Population, calendar: Calendar) -> Trend:
    unit, first, last = calendar.unit, calendar.first, calendar.last
    tally = Tally(population, calendar.period, len(calendar.spans))
    periods = []
    for index, (start, end) in enumerate(calendar.spans):
        partial = start < first or last < end or (unit == "day" and start in (first, last))
        periods.append(Period(start, end, partial, tally.counts(index)))
    (overall,) = _negative_changes([tally], calendar) if population.rows.labels.has_negative else [None]
    complaints = {key: Series(counts, tally.scored) for key, counts in tally.complaints.items()}
    changes = {key: _change(complaints[key], course, calendar) for key, course in find_courses(complaints).items()}
    rising = {key: change for key, change in changes.items() if change.kind == "worse"}
    undated = int((calendar.period == NONE).sum())
    return Trend(unit, first, last, undated, periods, overall, rising, changes, calendar.period)


def group_trends(population: Population, calendar: Calendar, group: Integers, groups: int) -> list[GroupTrend]:
    periods = len(calendar.spans)
    tallies = [Tally(population, np.where(group == index, calendar.period, NONE), periods) for index in range(groups)]
    changes = zip(tallies, _negative_changes(tallies, calendar), strict=True)
    return [GroupTrend(list(map(tally.negative, range(periods))), change) for tally, change in changes]


def _negative_changes(tallies: list[Tally], calendar: Calendar) -> list[Change | None]:
    family = {index: Series(tally.negatives, tally.scored) for index, tally in enumerate(tallies)}
    changes: list[Change | None] = [None] * len(tallies)
    for index, course in find_courses(family).items():
        change, estimate = _change(family[index], course, calendar), tallies[index].estimate
        before, after = estimate(slice(*course.split)), estimate(slice(course.split.since, None))
        if change.real and not bears_out(change.before, change.after, before, after):
            change = replace(change, kind="unsettled", real=False, worst_so_far=False)
        changes[index] = replace(change, estimated_before=before, estimated_after=after)
    return changes


def _change(series: Series, course: Course, calendar: Calendar) -> Change:
    start, since = course.split
    before, after = series.sides(course.split)
    used = np.flatnonzero(series.totals)
    large = (series.share(index, index + 1) for index in used[used < since] if series.totals[index] >= SMALL)
    baseline = series.share(0, start)
    return Change(
        kind=course.kind,
        since=calendar.spans[since][0],
        before=before,
        after=after,
        real=course.kind not in ("steady", "unsettled"),
        earlier=(calendar.spans[start][0], calendar.spans[used[used < since][-1]][0]),
        baseline=baseline if baseline.total else None,
        worst_so_far=course.kind == "worse" and since == int(used[-1]) and all(map(after.exceeds, large)),
    )
