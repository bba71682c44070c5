"""The page's tables as sheets. Each function yields its sheets, or none where the report has no such figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from baobian import __version__
from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.groups import Group
from baobian.reporting.aggregate.impact import Impact
from baobian.reporting.aggregate.topics import TopicSummary
from baobian.reporting.aggregate.trend import Period
from baobian.reporting.annotated import Side
from baobian.reporting.render.charts import SHADES, label_colours
from baobian.reporting.render.findings import Finding
from baobian.reporting.render.gaps import Gap, find_gaps
from baobian.reporting.render.names import shortened
from baobian.reporting.render.priorities import told_group, told_trend
from baobian.reporting.render.wording import Wording
from baobian.reporting.render.workbook.layout import Chart, Column, Sheet, Style, Value
from baobian.reporting.statistics import SMALL

_MAX_BARS = 15
_BLAME, _NEITHER, _PRAISE = (SHADES[side][0] for side in Side)


def overview(summary: Summary, findings: Sequence[Finding], say: Wording, model: str | None) -> Sheet:
    whole, export = summary.whole, summary.rows.export
    scope = [say.joined(map(say.name, export.files)), say("common.rows", n=whole.rows)]
    if trend := summary.trend:
        scope.append(say("common.span", first=trend.first, last=trend.last))
    for column, values in summary.filter.where.items():
        scope.append(say("common.where", column=say.column(export.headers[column]), values=say.joined(values)))
    reasons = say.joined(say(f"reasons.{reason}", n=count) for reason, count in summary.not_scored.items())
    unscored = say("verdicts.tally", name=say("verdicts.unscored"), n=whole.rows - whole.scored)
    notes = [
        reasons and f"{unscored} {say('verdicts.aside', text=reasons)}",
        say("notes.intervals"),
        say("notes.estimate") if summary.leads_with_estimate else "",
        "" if summary.shown.keep_contacts else say("notes.masked"),
        say("notes.made" if model else "notes.made_unnamed", version=__version__, model=model),
    ]
    count = Column(say("groups.reviews"), "count", lambda label: whole.labels[label].count)
    colours = label_colours(summary.labels)
    ring = Chart("ring", say("verdicts.heading"), [(count, [colours[label] for label in whole.labels])])
    return Sheet(
        say("contents.findings"),
        [Column(say("workbook.verdict"), "text", say.label), count, *_share(say, whole.labels.get)],
        list(whole.labels),
        title=say("common.title"),
        subtitle=" · ".join(scope),
        lead=[finding.text for finding in findings],
        notes=list(filter(None, notes)),
        chart=ring if whole.scored else None,
    )


def fix_first(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if not (priorities := summary.fix_first):
        return
    impact = _impact(say, priorities[0].impact)
    columns = [
        Column(say("workbook.theme"), "text", lambda it: it.name),
        *impact,
        Column(say("groups.reviews"), "count", lambda it: it.reviews.count),
    ]
    if summary.trend:
        columns.append(Column(say("fix.trend"), "prose", lambda it: told_trend(it, summary, say)))
    if summary.groups:
        columns.append(Column(say("fix.group"), "prose", lambda it: told_group(it, say)))
    columns.append(Column(say("workbook.quote"), "prose", lambda it: it.quote.text))
    name, note = say("fix.heading"), say(f"fix.note_{priorities[0].impact.measure}")
    yield Sheet(name, columns, priorities, name, note, chart=Chart("bars", impact[0].header, [(impact[0], _BLAME)]))


def harm(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if not (harms := summary.harm):
        return
    optional = [
        Column(say("contents.stars"), "count", lambda it: it.stars),
        Column(say("workbook.group"), "text", lambda it: it.quote.group),
        Column(say("workbook.date"), "text", lambda it: it.quote.date),
        Column(say("workbook.file"), "text", lambda it: it.quote.file),
        Column(say("workbook.sheet"), "text", lambda it: it.quote.sheet),
    ]
    columns = [
        Column(say("workbook.quote"), "prose", lambda it: it.quote.text),
        *(column for column in optional if any(map(column.value, harms))),
        Column(say("workbook.row"), "count", lambda it: it.quote.row),
        Column(say("workbook.review"), "line", lambda it: summary.shown.text(it.review)),
    ]
    yield Sheet(say("harm.name"), columns, harms, say("harm.heading", n=len(harms)), say("harm.note"))


def topics(summary: Summary, say: Wording) -> Iterator[Sheet]:
    unexplained = [summary.unexplained] if summary.unexplained.reviews.count else []
    count = Column(say("groups.reviews"), "count", lambda topic: topic.reviews.count)
    columns = [
        Column(say("workbook.theme"), "text", lambda topic: topic.name or say("topics.unexplained")),
        count,
        *_share(say, lambda topic: topic.reviews),
        Column(say("workbook.issues"), "prose", partial(_issues, say)),
        Column(say("workbook.quote"), "prose", lambda topic: topic.quotes[0].text if topic.quotes else None),
    ]
    for kind, ranked, rest, colour in [
        ("complaints", summary.complaints, unexplained, _BLAME),
        ("praise", summary.praise, [], _PRAISE),
        ("subjects", summary.subjects, [], _NEITHER),
    ]:
        name = say(f"topics.{kind}")
        chart = Chart("bars", name, [(count, colour)], min(len(ranked), _MAX_BARS)) if ranked else None
        if ranked or rest:
            impact = _impact(say, ranked[0].impact) if ranked and ranked[0].impact else []
            yield Sheet(
                name,
                [*columns[:5], *impact[:1], *columns[5:]],
                [*ranked, *rest],
                name,
                say("workbook.topics_note"),
                chart=chart,
            )


def comparison(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if (against := summary.against) is None or not summary.labels.has_negative:
        return
    rows = [(say.label("negative"), summary.whole.negative, against.counts.negative, against.standing)]
    rows += [(each.name, each.ours, each.theirs, each.standing) for each in against.complaints]
    ours = Column(say("against.ours"), "share", lambda row: row[1].share)
    theirs = Column(say("against.theirs"), "share", lambda row: row[2].share)
    columns = [
        Column(say("workbook.theme"), "text", lambda row: row[0]),
        ours,
        theirs,
        Column(f"{ours.header} · {say('groups.reviews')}", "count", lambda row: row[1].count),
        Column(f"{theirs.header} · {say('groups.reviews')}", "count", lambda row: row[2].count),
        Column(say("workbook.remark"), "text", lambda row: _standing(say, row[3])),
    ]
    title = say("against.heading", them=say.compared(against))
    chart = Chart("bars", say("contents.against"), [(ours, _BLAME), (theirs, _NEITHER)], _MAX_BARS)
    yield Sheet(say("contents.against"), columns, rows, title, say("against.note"), chart=chart)


def groups(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if summary.by is None or not summary.whole.scored:
        return

    def remark(group: Group) -> str:
        change = group.trend and group.trend.negative
        course = say(f"courses.{change.kind}") if change and change.real else ""
        small = say("common.small") * group.counts.small
        return say.joined(filter(None, [small, _standing(say, group.standing), course]))

    by, labels = say.column(summary.by), _labels(summary, say, lambda group, label: group.counts.labels[label].count)
    name = Column(by, "text", lambda group: say.group(group.name, group.merged))
    columns = [name, *_counts(summary, say), *(column for column, _ in labels)]
    columns.append(Column(say("workbook.remark"), "text", remark))
    if any(group.name and shortened(group.name) != group.name for group in summary.groups):
        columns.append(Column(say("workbook.full_name"), "line", lambda group: group.name))
    title, chart = say("groups.heading", column=by), Chart("stacked", say("verdicts.heading"), labels)
    yield Sheet(say("contents.groups"), columns, summary.groups, title, say("groups.note", small=SMALL), chart=chart)
    if summary.complaints:
        grid, title = [name, *_complaints(summary, say)], say("groups.grid", column=by)
        yield Sheet(say("workbook.group_grid"), grid, summary.groups, title, say("workbook.grid_note"))


def over_time(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if (trend := summary.trend) is None or not summary.whole.scored:
        return
    # A gap is one empty row, which breaks the chart's line.
    gaps, rows = {gap.before: [gap] for gap in find_gaps(trend)}, list[Period | Gap]()
    for index, period in enumerate(trend.periods):
        rows += [period, *gaps.get(index, [])] if period.counts.rows else []

    def name(row: Period | Gap) -> str:
        first, last = (row.first, row.last) if isinstance(row, Gap) else (row.start, row.start)
        return say.stretch(first, last, trend.unit)

    def remark(row: Period | Gap) -> str:
        if isinstance(row, Gap):
            return say("trend.gap")
        return say.joined([say("trend.partial")] * row.partial + [say("common.small")] * row.counts.small)

    def of_periods(column: Column) -> Column:
        return column._replace(value=lambda row: None if isinstance(row, Gap) else column.value(row))

    first, figures = Column(say("trend.period"), "text", name), list(map(of_periods, _counts(summary, say)))
    if summary.labels.has_negative:
        heading = "trend.negative"
        drawn = say("workbook.estimated" if summary.leads_with_estimate else "workbook.negative_share")
        lines = [(column, _BLAME) for column in figures if column.header == drawn]
    else:
        heading = "trend.labels"
        shares = _labels(summary, say, lambda period, label: period.counts.labels[label].share)
        lines = [(of_periods(column._replace(style="share")), colour) for column, colour in shares]
        figures += [column for column, _ in lines]
    title, columns = say(heading, unit=say(f"units.{trend.unit}")), [first, *figures]
    columns.append(Column(say("workbook.remark"), "text", remark))
    undated = say("trend.undated", n=trend.undated) if trend.undated else ""
    chart = None if summary.whole.small else Chart("lines", title, lines)
    yield Sheet(say("contents.trend"), columns, rows, title, undated, chart=chart)
    if summary.complaints:
        grid, title = [first, *map(of_periods, _complaints(summary, say))], say("workbook.period_grid")
        yield Sheet(title, grid, rows, title, say("workbook.grid_note"))


def stars(summary: Summary, say: Wording) -> Iterator[Sheet]:
    if (ratings := summary.ratings) and ratings.compared:
        labels = _labels(summary, say, lambda stars, label: ratings.counts[stars][label])
        name, title = say("contents.stars"), say("stars.heading")
        columns = [Column(name, "text", lambda stars: say("stars.stars", n=stars)), *(column for column, _ in labels)]
        note = say("findings.doubtful_stars") if ratings.doubtful else ""
        yield Sheet(name, columns, list(ratings.counts), title, note, chart=Chart("stacked", title, labels))


SHEETS: tuple[Callable[[Summary, Wording], Iterator[Sheet]], ...] = (
    fix_first,
    harm,
    topics,
    comparison,
    groups,
    over_time,
    stars,
)


def _share(say: Wording, pick: Callable[[Any], Any], header: str = "workbook.share") -> list[Column]:
    """A share or an estimate, and the ends of its interval. All are blank where there is none."""

    def part(name: str, item: object) -> float | None:
        share = pick(item)
        return None if share is None or share.share is None else float(getattr(share, name))

    headers = {"share": header, "low": "workbook.low", "high": "workbook.high"}
    return [Column(say(key), "share", partial(part, name)) for name, key in headers.items()]


def _impact(say: Wording, first: Impact) -> list[Column]:
    """For items that have an `impact` in the same measure as the first's."""

    def part(name: str, item: Any) -> float | None:
        return getattr(item.impact, name, None)

    style: Style = "number" if first.measure == "stars" else "share"
    headers = {"value": f"fix.{first.measure}", "low": "workbook.low", "high": "workbook.high"}
    return [Column(say(key), style, partial(part, name)) for name, key in headers.items()]


def _counts(summary: Summary, say: Wording) -> list[Column]:
    """For items that have `counts`: groups and periods."""
    columns = [Column(say("groups.reviews"), "count", lambda item: item.counts.scored)]
    if summary.labels.has_negative:
        columns += _share(say, lambda item: item.counts.negative, "workbook.negative_share")
    if summary.leads_with_estimate:
        columns += _share(say, lambda item: item.counts.estimated_negative, "workbook.estimated")
    return columns


def _labels(summary: Summary, say: Wording, value: Callable[..., Value]) -> list[tuple[Column, str]]:
    colours = label_colours(summary.labels).items()
    return [(Column(say.label(label), "count", partial(value, label=label)), colour) for label, colour in colours]


def _complaints(summary: Summary, say: Wording) -> list[Column]:
    def share(key: str, item: Group | Period) -> float | None:
        return item.counts.complaints[key].share

    shares = [Column(topic.name, "heat", partial(share, topic.aspect)) for topic in summary.complaints]
    return [Column(say("groups.reviews"), "count", lambda item: item.counts.scored), *shares]


def _issues(say: Wording, topic: TopicSummary) -> str:
    return say.joined(say("workbook.counted_issue", name=it.name, n=it.reviews.count) for it in topic.issues)


def _standing(say: Wording, standing: str | None) -> str:
    return "" if standing is None else say("against.new" if standing == "new" else f"groups.{standing}")
