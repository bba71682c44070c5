"""Read a series of shares from its latest periods: is it worse, better, steady, or past a spike?"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from baobian.reporting.columnar import Integers
from baobian.reporting.statistics import LEVEL, SMALL, Share, p_value, real_differences

# A spike is over. One that is easing has peaked, and is still above what came before it.
# An unsettled series has changed, but its last period goes the other way.
Kind: TypeAlias = Literal["worse", "better", "spike", "easing", "unsettled", "steady"]

_MAX_SPIKE_PERIODS = 12
_EDGE_LEVEL = 0.01  # for a spike's rise and for its fall, since the scan chose where they are

_Key = TypeVar("_Key", bound=Hashable)


class Split(NamedTuple):
    """Compares the periods from `since` on with those from `start` up to it."""

    start: int
    since: int


class Course(NamedTuple):
    """For a spike, the split's earlier side is the spike itself."""

    kind: Kind
    split: Split


@dataclass(frozen=True, slots=True)
class Series:
    """Each period's count, of its total."""

    counts: Integers
    totals: Integers

    def share(self, start: int, end: int | None = None) -> Share:
        return Share.of(self.counts[start:end].sum(), self.totals[start:end].sum())

    def sides(self, split: Split) -> tuple[Share, Share]:
        return self.share(split.start, split.since), self.share(split.since)

    def rises(self, split: Split) -> bool:
        before, after = self.sides(split)
        return after.exceeds(before)


def find_courses(family: Mapping[_Key, Series]) -> dict[_Key, Course]:
    """The course of each series that has enough to compare, the surest first. The family shares one chance of error."""
    spikes = {key: _spike(series, LEVEL / len(family)) for key, series in family.items()}
    # What came up to the end of a spike is no baseline for the periods after it.
    splits = {key: _splits(family[key].totals, spike.split.since if spike else 0) for key, spike in spikes.items()}
    real: dict[_Key, list[Split]] = {}
    pairs = {(key, split): family[key].sides(split) for key in family for split in splits[key]}
    for key, split in real_differences(pairs):
        real.setdefault(key, []).append(split)
    courses = {key: _latest_change(family[key], found) for key, found in real.items()}
    for key, spike in spikes.items():
        if key not in courses and (spike or splits[key]):
            courses[key] = spike or Course("steady", splits[key][0])
    return courses


def _splits(totals: Integers, first: int) -> list[Split]:
    """A drift over the last third, a jump in the latest period, and a turn from the periods just before that.

    They are fixed without a look at the verdicts. A search for the best one would find a change in any noise.
    """
    used = first + np.flatnonzero(totals[first:])
    if (latest := _last_start(totals, first, len(totals))) is None:
        return []
    third = int(used[-max(1, round(len(used) / 3))])
    splits = [Split(first, third), Split(first, latest)]
    if (previous := _last_start(totals, first, latest)) is not None:
        splits.append(Split(min(third, previous), latest))
    splits = [Split(max(start, int(used[0])), since) for start, since in splits]
    return [it for it in dict.fromkeys(splits) if min(totals[slice(*it)].sum(), totals[it.since :].sum()) >= SMALL]


def _last_start(totals: Integers, first: int, end: int) -> int | None:
    """Where the shortest stretch starts that reaches `end` and is not small."""
    enough = np.flatnonzero(totals[first:end][::-1].cumsum() >= SMALL)
    return end - 1 - int(enough[0]) if len(enough) else None


def _latest_change(series: Series, real: list[Split]) -> Course:
    """Of the real changes, the most recent gives the direction, and the surest in that direction is told."""
    rises = series.rises(max(real, key=lambda split: (split.since, split.start)))
    for split in real:
        if series.rises(split) == rises and not _reverted(series, split):
            if rises:
                return Course("worse", split)
            return _past_peak(series, split) if _stands_out(series, split, LEVEL) else Course("better", split)
    return Course("unsettled", real[0])


def _reverted(series: Series, split: Split) -> bool:
    """Whether the last periods are back where the series was before the change, or clearly on the way there."""
    before, after = series.sides(split)
    starts = {_last_start(series.totals, split.since, len(series.totals)), int(np.flatnonzero(series.totals)[-1])}
    for start in starts - {None, split.since}:
        last = series.share(start or 0)
        kept = (_value(last) - _value(before)) / (_value(after) - _value(before))
        if (kept <= 0 and not last.small) or (kept < 0.5 and p_value(last, after.without(last)) < LEVEL):
            return True
    return False


def _spike(series: Series, level: float) -> Course | None:
    """The stretch that stands highest above the rest, if it is above both what came before and what came after."""
    used = np.flatnonzero(series.totals)
    counts, totals = (np.concatenate([[0], each[used].cumsum()]) for each in (series.counts, series.totals))
    lengths = np.arange(1, min(_MAX_SPIKE_PERIODS, len(used) // 2) + 1)
    starts, ends = np.arange(len(used)).repeat(len(lengths)), (np.arange(len(used))[:, None] + lengths).ravel()
    ends = ends.clip(max=len(used))
    usable = np.minimum.reduce([totals[starts], totals[ends] - totals[starts], totals[-1] - totals[ends]]) >= SMALL
    if not usable.any():
        return None
    starts, ends = starts[usable], ends[usable]
    inside = (totals[ends] - totals[starts]) / totals[-1]
    best = ((counts[ends] - counts[starts] - inside * counts[-1]) / np.sqrt(inside * (1 - inside))).argmax()
    split = Split(int(used[starts[best]]), int(used[ends[best]]))
    peak = series.share(*split)
    if p_value(peak, series.share(0).without(peak)) * len(starts) > level:  # Bonferroni, for every stretch tried
        return None
    return _past_peak(series, split) if _stands_out(series, split, _EDGE_LEVEL) else None


def _stands_out(series: Series, split: Split, level: float) -> bool:
    """Whether the split's earlier side is above both what came before it and what came after."""
    peak, sides = series.share(*split), (series.share(0, split.start), series.share(split.since))
    return all(not side.small and peak.exceeds(side) and p_value(peak, side) <= level for side in sides)


def _past_peak(series: Series, split: Split) -> Course:
    before, after = series.share(0, split.start), series.share(split.since)
    return Course("easing" if after.exceeds(before) and p_value(after, before) <= LEVEL else "spike", split)


def _value(share: Share) -> float:
    return share.share or 0.0
