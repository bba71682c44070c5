"""The sheet with one row for each opinion, ready for a pivot."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate import Summary
from baobian.reporting.annotated import Side
from baobian.reporting.columnar import NONE
from baobian.reporting.render.excerpts import excerpt
from baobian.reporting.render.wording import Wording
from baobian.reporting.render.workbook.layout import Column, Sheet
from baobian.tables.workbooks import MAX_ROWS

_MAX_CONTEXT_LENGTH = 1000  # every opinion repeats its review, so whole long ones would grow by the square


class _Opinion(NamedTuple):
    """Indices into the mentions and the reviews."""

    mention: int
    review: int


def opinion_sheets(summary: Summary, say: Wording) -> Iterator[Sheet]:
    """In the file's order. Those that one sheet has no room for go on to the next."""
    mentions = summary.rows.mentions
    order = np.lexsort((mentions.start, mentions.review))
    order = order[summary.rows.scored[mentions.review[order]]]
    columns = [*_about_review(summary, say), *_about_opinion(summary, say)]
    for number, start in enumerate(range(0, max(1, len(order)), MAX_ROWS - 1), 1):
        part = order[start : start + MAX_ROWS - 1]
        name = say("workbook.opinions") + f" {number}" * (number > 1)
        yield Sheet(name, columns, map(_Opinion, part.tolist(), mentions.review[part].tolist()))


def _about_review(summary: Summary, say: Wording) -> Iterator[Column]:
    rows, export = summary.rows, summary.rows.export

    def day(it: _Opinion) -> date | str | None:
        return export.iso_date(it.review) if export.month_only[it.review] else export.day[it.review].item()

    yield Column(say("workbook.file"), "line", lambda it: export.origins[export.origin[it.review]].file)
    if any(origin.sheet for origin in export.origins):
        yield Column(say("workbook.sheet"), "line", lambda it: export.origins[export.origin[it.review]].sheet)
    yield Column(say("workbook.row"), "count", lambda it: int(export.row[it.review]))
    if trend := summary.trend:
        starts = {index: period.start for index, period in enumerate(trend.periods)}
        yield Column(say("workbook.date"), "date", day)
        yield Column(say("trend.period"), "date", lambda it: starts.get(int(trend.period[it.review])))
    if summary.by is not None:
        yield Column(say("workbook.group"), "line", lambda it: summary.shown.group(it.review))
    if summary.ratings:
        yield Column(say("contents.stars"), "count", lambda it: int(export.stars[it.review]) or None)
    labels = list(map(say.label, rows.labels.names))
    yield Column(say("workbook.review_verdict"), "text", lambda it: labels[rows.label[it.review]])


def _about_opinion(summary: Summary, say: Wording) -> list[Column]:
    rows, mentions = summary.rows, summary.rows.judged
    themes = {NONE: say("topics.unexplained")} | {i: it.name(summary.language) for i, it in enumerate(rows.topics)}
    sides = {int(side): say(f"sides.{side.name.lower()}") for side in Side}
    counted = np.isin(np.arange(len(mentions)), rows.counted_indices)
    text = lru_cache(maxsize=1)(summary.shown.text)  # a review's opinions are adjacent

    def span(it: _Opinion) -> tuple[int, int]:
        return int(mentions.start[it.mention]), int(mentions.end[it.mention])

    def term(it: _Opinion) -> str | None:
        start, end = mentions.term_start[it.mention], mentions.term_end[it.mention]
        return None if start == NONE else text(it.review)[start:end]

    def issue(it: _Opinion) -> str | None:
        index = mentions.issue[it.mention]
        return None if NONE in (index, mentions.topic[it.mention]) else rows.issues[index]

    def context(it: _Opinion) -> str:
        return excerpt(text(it.review), [span(it)], _MAX_CONTEXT_LENGTH).text

    return [
        Column(say("workbook.theme"), "text", lambda it: themes[int(mentions.topic[it.mention])]),
        Column(say("workbook.issue"), "text", issue),
        Column(say("workbook.side"), "text", lambda it: sides[int(mentions.side[it.mention])]),
        Column(say("workbook.counted"), "count", lambda it: int(counted[it.mention])),
        Column(say("workbook.confidence"), "number", lambda it: round(float(mentions.confidence[it.mention]), 3)),
        Column(say("workbook.term"), "line", term),
        Column(say("workbook.words"), "line", lambda it: text(it.review)[slice(*span(it))]),
        Column(say("workbook.review"), "line", context),
    ]
