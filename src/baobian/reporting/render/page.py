"""Write the report as one HTML file, with its style, its scripts and its reviews inside."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from baobian import __version__
from baobian.reporting.aggregate import Summary
from baobian.reporting.aggregate.quotes import Quote
from baobian.reporting.annotated import Side
from baobian.reporting.columnar import NONE, Integers
from baobian.reporting.render.charts import Charts, complaint_grid, described, followed_complaints, label_colours
from baobian.reporting.render.excerpts import disagreeing_excerpts, excerpt
from baobian.reporting.render.findings import Finding
from baobian.reporting.render.gaps import find_gaps
from baobian.reporting.render.names import shortened
from baobian.reporting.render.priorities import told_group, told_trend
from baobian.reporting.render.sample import MAX_TEXT_LENGTH, sample
from baobian.reporting.render.search import folds
from baobian.reporting.render.tags import Tags
from baobian.reporting.render.wording import Wording, cost, cost_range, interval, percent
from baobian.reporting.statistics import SMALL
from baobian.text.aligned import Offsets

_FOLDER = Path(__file__).parent


def render_page(summary: Summary, findings: Sequence[Finding], say: Wording, model: str | None) -> str:
    """Users' text reaches the page in two ways: escaped by the templates, or as JSON that the script sets as text."""
    tags, colours = Tags(summary), label_colours(summary.labels)
    kept = sample(summary.rows, tags)
    reviews = listed_reviews(summary, kept, tags, say)
    data = {
        "words": say.sections["reader"],
        "labels": {
            tags.label(label): {"name": say.label(label), "colour": colour} for label, colour in colours.items()
        },
        "charts": Charts(summary, say, tags).by_name(),
        "reviews": reviews,
        "folds": folds(f"{text} {source}" for _, text, source, _ in reviews),
    }
    template = environment().get_template("page.html")
    return template.render(
        context(summary, findings, say, tags),
        files=list(map(say.name, summary.rows.export.files)),
        kept=len(kept),
        data=data,
        model=model,
    )


@cache
def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters.update(percent=percent, interval=interval, short=shortened, pieces=_pieces, commas="{:,}".format)
    templates.filters.update(cost=cost, cost_range=cost_range)
    templates.globals.update(told_trend=told_trend, told_group=told_group)
    templates.globals.update(described=described, asset=_asset, version=__version__, SMALL=SMALL)
    return templates


def context(summary: Summary, findings: Sequence[Finding], say: Wording, tags: Tags) -> dict[str, object]:
    """What `sections.html` needs. Those are the page's figures, which render without its reviews."""
    return {
        "summary": summary,
        "whole": summary.whole,
        "export": summary.rows.export,
        "findings": findings,
        "say": say,
        "tags": tags,
        "colours": label_colours(summary.labels),
        "followed": followed_complaints(summary),
        "grid": complaint_grid(summary),
        "gaps": find_gaps(summary.trend) if summary.trend else [],
        "disagreeing": disagreeing_excerpts(summary) if summary.ratings and not summary.ratings.doubtful else {},
        "reasons": [say(f"reasons.{reason}", n=count) for reason, count in summary.not_scored.items()],
    }


def listed_reviews(summary: Summary, reviews: Integers, tags: Tags, say: Wording) -> list[list[object]]:
    """Each one's tags, its text, where it is from, and the passage on each topic. Lists, since keys would repeat."""
    export = summary.rows.export
    masks = tags.where | tags.what
    names, tagged = np.array(list(masks)), np.array([mask[reviews] for mask in masks.values()]).T
    passages = _passages(summary, reviews, tags)
    several_files, listed = len(export.files) > 1, list[list[object]]()
    for review, own in zip(passages, tagged, strict=True):
        text, group = summary.shown.text(review), summary.shown.group(review)
        file, sheet, _ = export.origins[export.origin[review]]
        source = [
            "★" * int(export.stars[review]),
            say.name(group),
            export.iso_date(review),
            several_files and file != group and say.name(file),
            sheet and sheet != group and shortened(sheet),
            say("common.row", row=str(export.row[review])),
        ]
        text, spans = excerpt(text, list(passages[review].values()), MAX_TEXT_LENGTH)
        moved = dict(zip(passages[review], spans, strict=True))
        listed.append([" ".join(names[own]), text, " · ".join(part for part in source if part), moved])
    return listed


def _passages(summary: Summary, reviews: Integers, tags: Tags) -> dict[int, dict[str, Offsets]]:
    """Each review's spans by tag. Harm comes first, and then complaints; one that has no topic is among them."""
    rows = summary.rows
    stray = rows.judged.of(NONE, Side.NEGATIVE)
    complaints = rows.counted.side == Side.NEGATIVE
    passages: dict[int, dict[str, Offsets]] = {review: {} for review in reviews.tolist()}
    passages |= {harm.review: {"harm": harm.span} for harm in summary.harm if harm.review in passages}
    for mentions in (rows.counted.take(complaints), stray, rows.counted.take(~complaints)):
        own = mentions.take(np.isin(mentions.review, reviews))
        columns = own.review, own.topic, own.side, *own.passages
        for review, topic, side, start, end in zip(*(column.tolist() for column in columns), strict=True):
            if tag := "unexplained" if topic == NONE else tags.topic(rows.topics[topic].key, side):
                passages[review].setdefault(tag, (start, end))
    return passages


def _asset(name: str) -> Markup:
    return Markup((_FOLDER / "assets" / name).read_text(encoding="utf-8"))


def _pieces(quote: Quote) -> Iterator[tuple[str, str]]:
    """The text in order, each piece as "context", "passage" or "mark"."""
    start, end = quote.passage
    edges = [0, start, *(edge for mark in quote.marks for edge in mark), end, len(quote.text)]
    kinds = ["context", *["passage", "mark"] * len(quote.marks), "passage", "context"]
    for kind, left, right in zip(kinds, edges, edges[1:], strict=False):
        if left < right:
            yield kind, quote.text[left:right]
