"""What a click selects. Each review in the page carries tags, and a bar or a cell asks for some of them.

A selection is tags joined by spaces, all of which a review must have; `a|b` asks for either. Tags are made from
numbers, so that no user's text is ever part of one, and never from ranks, so that a correction changes none.
"""

from datetime import date
from functools import cached_property

import numpy as np

from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.topics import Issue
from baobian.reporting.annotated import Side
from baobian.reporting.columnar import Mask

_SIDES = {Side.NEGATIVE: "negative", Side.NEUTRAL: "neither", Side.POSITIVE: "positive"}


class Tags:
    def __init__(self, summary: Summary) -> None:
        self._summary = summary
        topics = {Side.NEGATIVE: summary.complaints, Side.POSITIVE: summary.praise, Side.NEUTRAL: summary.subjects}
        self._topics = {(side, topic.aspect): f"{_SIDES[side]}{topic.index}" for side in Side for topic in topics[side]}
        self._issues = [issue for side in Side for topic in topics[side] for issue in topic.issues]
        self._first_rows = [int(np.argmax(summary.group == index)) for index in range(len(summary.groups))]
        self._starts = [period.start for period in summary.trend.periods] if summary.trend else []

    def label(self, label: str) -> str:
        return f"label{self._summary.labels.index(label)}"

    def topic(self, key: str, side: int = Side.NEGATIVE) -> str:
        return self._topics.get((Side(side), key), "")

    @staticmethod
    def issue(issue: Issue) -> str:
        return f"issue{issue.index}"

    def group(self, index: int) -> str:
        return f"group{self._first_rows[index]}"

    @staticmethod
    def period(index: int) -> str:
        return f"period{index}"

    @staticmethod
    def stars(*ratings: int) -> str:
        return "|".join(f"stars{stars}" for stars in ratings)

    def periods(self, first: date, last: date = date.max) -> str:
        """Those that start from `first` to `last`."""
        return "|".join(self.period(index) for index, start in enumerate(self._starts) if first <= start <= last)

    def select(self, selection: str) -> Mask:
        """The summary's rows that a selection asks for."""
        masks, selected = self.where | self.what, np.ones(len(self._summary.rows), bool)
        for choice in selection.split():
            selected &= np.any([masks.get(tag, np.zeros_like(selected)) for tag in choice.split("|")], axis=0)
        return selected

    @cached_property
    def where(self) -> dict[str, Mask]:
        """The reviews in each row of the page's tables and charts."""
        summary = self._summary
        masks = {self.group(index): summary.group == index for index in range(len(summary.groups))}
        if summary.trend:
            masks |= {self.period(index): summary.trend.period == index for index in range(len(self._starts))}
        return masks | {self.stars(stars): summary.rows.export.stars == stars for stars in range(1, 6)}

    @cached_property
    def what(self) -> dict[str, Mask]:
        """The reviews in each column."""
        rows = self._summary.rows
        masks = {"unscored": ~rows.scored, "scored": rows.scored}
        masks |= {self.label(label): rows.label == index for index, label in enumerate(rows.labels.names)}
        masks |= {name: rows.scored & (rows.side == side) for side, name in _SIDES.items()}
        indices = {topic.key: index for index, topic in enumerate(rows.topics)}
        for (side, key), tag in self._topics.items():
            masks[tag] = np.zeros(len(rows), bool)
            masks[tag][rows.counted.of(indices[key], side).review] = True
        for issue in self._issues:
            masks[self.issue(issue)] = np.zeros(len(rows), bool)
            masks[self.issue(issue)][issue.mentions.review] = True
        masks["harm"] = np.zeros(len(rows), bool)
        masks["harm"][[harm.review for harm in self._summary.harm]] = True
        uncertain = rows.scored & rows.flagged().get("uncertain", False)
        return masks | {"uncertain": uncertain, "unexplained": rows.unexplained, "disagree": rows.stars_disagree}
