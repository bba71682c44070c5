"""Is it getting worse? Shares by period, and the recent ones against those before."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date

from baobian.reporting.counts import Counts
from baobian.reporting.entry import Entry, Labels
from baobian.reporting.periods import Calendar, Unit, end_of
from baobian.reporting.statistics import Share, real_differences


@dataclass(frozen=True, slots=True)
class Period:
    """`partial` marks a first or last period that the export may not cover whole."""

    start: date
    end: date
    partial: bool
    counts: Counts
    entries: list[Entry] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Change:
    """A share from `since` on, and before it. It is `real` if chance does not explain the difference."""

    since: date
    before: Share
    after: Share
    real: bool


@dataclass(frozen=True, slots=True)
class Trend:
    """`negative` is None where there is too little to compare. `rising` holds only real rises, the surest first."""

    unit: Unit
    first: date
    last: date
    undated: int
    periods: list[Period]
    negative: Change | None
    rising: dict[str, Change]


def find_trend(calendar: Calendar, labels: Labels, aspects: Sequence[str]) -> Trend:
    unit, first, last = calendar.unit, calendar.first, calendar.last
    periods = []
    for start, entries in calendar.periods.items():
        end = end_of(start, unit)
        partial = start < first or last < end or (unit == "day" and start in (first, last))
        periods.append(Period(start, end, partial, Counts.of(entries, labels, aspects), entries))
    negative = _negative(periods) if labels.can_blame else None
    return Trend(unit, first, last, calendar.undated, periods, negative, _rising(periods, aspects))


def _negative(periods: Sequence[Period]) -> Change | None:
    pairs = {since: _split(periods, since, lambda counts: counts.negative) for since in _turning_points(periods)}
    real = real_differences(pairs)
    since = next(iter(real or pairs), None)
    return None if since is None else Change(since, *pairs[since], real=bool(real))


def _rising(periods: Sequence[Period], aspects: Sequence[str]) -> dict[str, Change]:
    def split(aspect: str, since: date) -> tuple[Share, Share]:
        return _split(periods, since, lambda counts: counts.complaints[aspect])

    pairs = {(aspect, since): split(aspect, since) for since in _turning_points(periods) for aspect in aspects}
    rising: dict[str, Change] = {}
    for aspect, since in real_differences(pairs):
        before, after = pairs[aspect, since]
        if after.exceeds(before):
            rising.setdefault(aspect, Change(since, before, after, real=True))
    return rising


def _turning_points(periods: Sequence[Period]) -> list[date]:
    """Where "recent" starts: at the last third, for a drift, and at the last period that is not small, for a jump.

    They are fixed without a look at the verdicts. A search for the best one would find a change in any noise.
    """
    used = [period.start for period in periods if period.counts.scored]
    large = [period.start for period in periods if not period.counts.small]
    points = [*used[-max(1, round(len(used) / 3)) :][:1], *large[-1:]]
    return [
        since
        for since in dict.fromkeys(points)
        if not any(side.small for side in _split(periods, since, lambda counts: counts.negative))
    ]


def _split(periods: Sequence[Period], since: date, pick: Callable[[Counts], Share]) -> tuple[Share, Share]:
    before = [pick(period.counts) for period in periods if period.start < since]
    after = [pick(period.counts) for period in periods if period.start >= since]
    return _pooled(before), _pooled(after)


def _pooled(shares: Sequence[Share]) -> Share:
    return Share.of(sum(share.count for share in shares), sum(share.total for share in shares))
