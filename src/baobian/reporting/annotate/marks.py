"""Find the deciding words of the passages that a report quotes."""

from dataclasses import replace

from baobian.analyzer import Analyzer
from baobian.reporting.aggregate.quotes import MAX_PASSAGE_BYTES
from baobian.reporting.aggregate.topics import quoted_passages
from baobian.reporting.annotated import Annotated

_MIN_WEIGHT = 0.4  # as a share of the heaviest word's


def mark_quotes(rows: Annotated, analyzer: Analyzer, language: str | None = None) -> Annotated:
    """Explaining takes time by the square of the length, so only these few short passages are explained."""
    passages = [passage for passage in quoted_passages(rows, language) if len(passage.encode()) <= MAX_PASSAGE_BYTES]
    marks = {passage: _deciding_words(passage, analyzer) for passage in passages if passage not in rows.marks}
    return replace(rows, marks=rows.marks | marks)


def _deciding_words(passage: str, analyzer: Analyzer) -> list[tuple[int, int]]:
    spans = analyzer.explain(passage).spans
    threshold = _MIN_WEIGHT * max((span.weight for span in spans), default=0)
    marks: list[tuple[int, int]] = []
    for span in (span for span in spans if span.weight > max(threshold, 0)):
        if marks and not passage[marks[-1][1] : span.start].strip():
            marks[-1] = marks[-1][0], span.end
        else:
            marks.append((span.start, span.end))
    return marks
