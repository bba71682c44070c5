"""What a click selects. Each review in the page carries tags, and a bar or a cell asks for some of them.

A selection is tags joined by spaces, all of which a review must have; `a|b` asks for either. Tags are made from
numbers, so that no user's text is ever part of one.
"""

from collections.abc import Iterable
from datetime import date

from baobian.reporting.entry import Entry, Side
from baobian.reporting.summary import Summary

_SIDES = {Side.BLAME: "negative", Side.NEITHER: "neither", Side.PRAISE: "positive"}


class Tags:
    def __init__(self, summary: Summary) -> None:
        topics = {Side.BLAME: summary.complaints, Side.PRAISE: summary.praise, Side.NEITHER: summary.subjects}
        self._topics = {
            (side, topic.aspect): f"{_SIDES[side]}{rank}" for side in Side for rank, topic in enumerate(topics[side])
        }
        self._labels = {label: f"label{place}" for place, label in enumerate(summary.labels.sides)}
        periods = summary.trend.periods if summary.trend else []
        self._starts = [period.start for period in periods]
        self._group_of = {id(each): self.group(at) for at, group in enumerate(summary.groups) for each in group.entries}
        self._period_of = {id(each): self.period(at) for at, period in enumerate(periods) for each in period.entries}

    def label(self, label: str) -> str:
        return self._labels[label]

    def topic(self, aspect: str, side: int = Side.BLAME) -> str:
        return self._topics.get((Side(side), aspect), "")

    @staticmethod
    def group(place: int) -> str:
        return f"group{place}"

    @staticmethod
    def period(place: int) -> str:
        return f"period{place}"

    @staticmethod
    def stars(stars: int) -> str:
        return f"stars{stars}"

    def since(self, day: date) -> str:
        return "|".join(self.period(place) for place, start in enumerate(self._starts) if start >= day)

    def where(self, entry: Entry) -> list[str]:
        """The rows of the page's tables and charts that an entry is counted in."""
        stars = entry.stars and self.stars(entry.stars)
        return _present([self._group_of.get(id(entry)), self._period_of.get(id(entry)), stars or None])

    def what(self, entry: Entry) -> list[str]:
        """The columns that it is counted in."""
        if entry.label is None:
            return ["unscored"]
        tags = ["scored", self.label(entry.label), _SIDES[entry.side]]
        tags += (self.topic(mention.aspect, mention.side) for mention in entry.mentions)
        facts = {
            "uncertain": "uncertain" in entry.flags,
            "unexplained": entry.is_unexplained,
            "disagree": entry.stars_disagree,
        }
        return _present([*tags, *(fact for fact, holds in facts.items() if holds)])


def _present(tags: Iterable[str | None]) -> list[str]:
    return [tag for tag in tags if tag]
