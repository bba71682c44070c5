"""Do the themes find the complaints that a reader finds?

    python -m benchmarks.themes coverage EXPORT...        # the negative reviews that a theme covers
    python -m benchmarks.themes sample FOLDER EXPORT...   # sheets for a reader to judge
    python -m benchmarks.themes tally FOLDER              # the figures, from the judged sheets

Each export gets a folder of five files. The reader must fill 1 and 2 before opening the rest, which show what the
report found. Each file begins with its instructions, and answers go after the `=>` of each line that has one.
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.reporting.aggregate import Summary, aggregate
from baobian.reporting.annotate import annotate
from baobian.reporting.annotated import Side
from baobian.reporting.columnar import NONE, Integers
from baobian.reporting.read import ExportOptions, read_export
from baobian.reporting.render.excerpts import excerpt
from baobian.reviews import LabelSet
from benchmarks.inputs import show

NEGATIVE_REVIEWS, LISTED, TRUE = 60, 40, 40
COMMONEST, FIRST_THEMES = 5, 8
POOL = 300  # reviews in which to look for the true complaints
MAX_LENGTH = 1500
JUDGED = ("3-first-themes.txt", "4-listed.txt", "5-true.txt")


def summarise(export: Path, analyzer: Analyzer) -> Summary:
    """As `baobian report` does with no flags."""
    labels = LabelSet(analyzer.labels, analyzer.polarities)
    return aggregate(annotate(read_export([export], ExportOptions(), labels), analyzer))


def sheets(summary: Summary, n_listed: int) -> dict[str, Iterable[str]]:
    rows, draw = summary.rows, np.random.default_rng(0)
    negative = draw.permutation(np.flatnonzero(rows.negative))[:NEGATIVE_REVIEWS]
    pool = draw.permutation(np.flatnonzero(rows.scored))[:POOL]
    listed = draw.permutation(rows.counted_indices[rows.counted.side == Side.NEGATIVE])[:n_listed]
    return {
        "1-negative-reviews.txt": [
            f"Read these reviews. Write the {COMMONEST} commonest complaints at the end, each with its count.",
            *_reviews(summary, negative),
            *(f"Complaint {number} =>" for number in range(1, COMMONEST + 1)),
        ],
        "2-any-reviews.txt": [
            f"Read in order. For a review that complains of something specific in the thing under review, write its "
            f"first such complaint in a few words. Stop when you have {TRUE}.",
            *(f"{review}\n  =>" for review in _reviews(summary, pool)),
        ],
        JUDGED[0]: [
            "For each of your complaints on sheet 1, write y if it is among these themes or their issues, else n.",
            *(f"{it.name}: {'; '.join(each.name for each in it.issues)}" for it in summary.complaints[:FIRST_THEMES]),
            *(f"Complaint {number} =>" for number in range(1, COMMONEST + 1)),
        ],
        JUDGED[1]: [
            "Write y if the words in ⟦ ⟧ are a complaint about the thing under review, and on that theme, else n.",
            *_listed(summary, listed),
        ],
        JUDGED[2]: [
            "For each review that you marked on sheet 2, write y if one of these themes fits your complaint, else n. "
            "Leave the other lines blank.",
            *(f"[{number}] {_themes(summary, review)} =>" for number, review in enumerate(pool.tolist(), 1)),
        ],
    }


def _reviews(summary: Summary, reviews: Integers) -> Iterator[str]:
    for number, review in enumerate(reviews.tolist(), 1):
        yield f"[{number}] {' '.join(summary.shown.text(review)[:MAX_LENGTH].split())}"


def _listed(summary: Summary, indices: Integers) -> Iterator[str]:
    mentions = summary.rows.judged.take(indices)
    for number, (review, topic, *span) in enumerate(
        zip(mentions.review, mentions.topic, *mentions.passages, strict=True), 1
    ):
        text, ((start, end),) = excerpt(summary.shown.text(review), [(int(span[0]), int(span[1]))], MAX_LENGTH // 3)
        marked = " ".join(f"{text[:start]}⟦{text[start:end]}⟧{text[end:]}".split())
        yield f"[{number}] {marked}\n  {summary.rows.topics[topic].name(summary.language)} =>"


def _themes(summary: Summary, review: int) -> str:
    rows = summary.rows
    own = rows.counted.take((rows.counted.review == review) & (rows.counted.side == Side.NEGATIVE))
    names = (
        rows.topics[topic].name(summary.language) + ("" if issue == NONE else f" ({rows.issues[issue]})")
        for topic, issue in zip(own.topic, own.issue, strict=True)
    )
    return "; ".join(names) or "(none)"


def tally(folder: Path) -> None:
    print("| Export | Commonest complaints found | Listed complaints that are right | True complaints listed |")
    print("| --- | --: | --: | --: |")
    for export in sorted(filter(Path.is_dir, folder.iterdir())):
        answers = (re.findall(r"=> *([yn]) *$", (export / name).read_text("utf-8").lower(), re.M) for name in JUDGED)
        show(export.name, " | ".join(f"{own.count('y')} of {len(own)}" for own in answers))


def coverage(summaries: Iterable[tuple[str, Summary]]) -> None:
    print("| Export | Reviews | Negative | Covered | Themes of complaint |\n| --- | --: | --: | --: | --: |")
    for name, summary in summaries:
        covered = summary.coverage
        figures = f"{summary.whole.scored:,}", f"{covered.total:,}", f"{covered.share or 0:.0%}"
        show(name, " | ".join([*figures, str(len(summary.complaints))]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["coverage", "sample", "tally"])
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--listed", type=int, default=LISTED, help="how many of the listed complaints to judge")
    parser.add_argument("--model", default="balanced")
    arguments = parser.parse_args()
    if arguments.command == "tally":
        return tally(arguments.paths[0])

    folder = arguments.paths.pop(0) if arguments.command == "sample" else None
    analyzer = Analyzer.load(arguments.model)
    summaries = {path.name.partition(".")[0]: summarise(path, analyzer) for path in arguments.paths}
    for name, summary in summaries.items() if folder else ():
        (folder / name).mkdir(parents=True)  # never over a reader's answers
        for sheet, lines in sheets(summary, arguments.listed).items():
            (folder / name / sheet).write_text("\n\n".join(lines) + "\n", "utf-8")
    return coverage(summaries.items())


if __name__ == "__main__":
    main()
