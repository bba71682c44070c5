"""Write the report as one HTML file, with its style, its scripts and its reviews inside."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from baobian import __version__
from baobian.reporting.charts import Charts, complaint_grid, described, followed_complaints, interval, label_colours
from baobian.reporting.entry import Entry, disagree
from baobian.reporting.findings import Finding
from baobian.reporting.quotes import Quote
from baobian.reporting.sample import LONGEST_TEXT, sample
from baobian.reporting.statistics import SMALL
from baobian.reporting.summary import Summary
from baobian.reporting.tags import Tags
from baobian.reporting.wording import Wording, percent, shortened

_FOLDER = Path(__file__).parent


def render_page(summary: Summary, findings: Sequence[Finding], say: Wording, model: str) -> str:
    """Users' text reaches the page in two ways: escaped by the templates, or as JSON that the script sets as text."""
    environment = Environment(
        loader=FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters.update(
        percent=percent, interval=interval, short=shortened, pieces=_pieces, commas="{:,}".format
    )
    tags, colours = Tags(summary), label_colours(summary.labels)
    environment.globals.update(say=say, tags=tags, colours=colours, described=described, disagree=disagree, SMALL=SMALL)

    kept = sample(summary.export.entries, tags)
    data = {
        "words": say.sections["reader"],
        "labels": {
            tags.label(label): {"name": say.label(label), "colour": colour} for label, colour in colours.items()
        },
        "charts": Charts(summary, say, tags).by_name(),
        "reviews": [_review(entry, summary, tags, say) for entry in kept],
    }
    return environment.get_template("page.html").render(
        summary=summary,
        findings=findings,
        followed=followed_complaints(summary),
        grid=complaint_grid(summary),
        reasons=[say(f"flags.{reason}", n=count) for reason, count in summary.not_scored.items()],
        kept=len(kept),
        data=data,
        asset=_asset,
        version=__version__,
        model=model,
    )


def _asset(name: str) -> Markup:
    return Markup((_FOLDER / "assets" / name).read_text(encoding="utf-8"))


def _review(entry: Entry, summary: Summary, tags: Tags, say: Wording) -> list[object]:
    """Its tags, its text, where it is from, and the passage on each topic. A list, since keys would be repeated."""
    text = entry.text if len(entry.text) <= LONGEST_TEXT else entry.text[:LONGEST_TEXT] + "…"
    several_files = len(summary.export.files) > 1 and entry.file != entry.group
    source = [
        "★" * (entry.stars or 0),
        shortened(entry.group),
        entry.dated.iso if entry.dated else "",
        shortened(entry.file) if several_files else "",
        say("common.row", row=str(entry.row)),
    ]
    passages = {tag: [it.start, it.end] for it in entry.mentions if (tag := tags.topic(it.aspect, it.side))}
    return [" ".join(tags.where(entry) + tags.what(entry)), text, " · ".join(filter(None, source)), passages]


def _pieces(quote: Quote) -> Iterator[tuple[str, str]]:
    """The text in order, each piece as "context", "passage" or "mark"."""
    start, end = quote.passage
    edges = [0, start, *(edge for mark in quote.marks for edge in mark), end, len(quote.text)]
    kinds = ["context", *["passage", "mark"] * len(quote.marks), "passage", "context"]
    for kind, left, right in zip(kinds, edges, edges[1:], strict=False):
        if left < right:
            yield kind, quote.text[left:right]
