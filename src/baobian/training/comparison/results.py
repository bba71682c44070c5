"""What a comparison found. This module needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from baobian.formatting import escape, markdown_table

OUTPUT_FILES = ("results.csv", "results.md", "gaps.csv", "predictions.csv")

_NOTES = """\
Means over runs, ± their standard deviation. Training time counts the optimiser's steps, not parsing, word2vec or
dev checks. Peak memory is the training process's, libraries included. Speed is from raw text to label.

Each gap is tested on the same rows, by flipping the signs of their differences, averaged over seeds.
That covers the luck of the test rows; the spread above shows that of the seeds."""


class ModelSummary(NamedTuple):
    """A model's means over its runs. A spread is their standard deviation, and None for a single run."""

    model: str
    runs: int
    accuracy: float
    accuracy_spread: float | None
    macro_f1: float
    macro_f1_spread: float | None
    training_seconds: float
    peak_megabytes: float | None
    parameters: int
    texts_per_second: float


class Gap(NamedTuple):
    """Two models' difference in accuracy, with its p-value before and after Holm's correction."""

    better: str
    worse: str
    accuracy_gap: float
    p: float
    p_holm: float


@dataclass(frozen=True)
class Comparison:
    """What `compare` found. It shows itself as tables in a notebook.

    Attributes:
        results: The rows of `results.csv`, one for each model.
        gaps: The rows of `gaps.csv`, one for each pair of models.
    """

    results: list[ModelSummary]
    gaps: list[Gap]

    def to_dict(self) -> dict[str, Any]:
        """The same figures, ready for JSON."""
        return {"results": [row._asdict() for row in self.results], "gaps": [gap._asdict() for gap in self.gaps]}

    def to_markdown(self) -> str:
        """The text of `results.md`, which the command prints."""
        return "\n\n".join([_results_table(self.results), _gaps_table(self.gaps), _NOTES]) + "\n"

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def _results_table(summaries: Sequence[ModelSummary]) -> str:
    def percent(mean: float, spread: float | None) -> str:
        return f"{100 * mean:.1f}" + ("" if spread is None else f" ± {100 * spread:.1f}")

    header = ["Model", "Runs", "Accuracy", "Macro F1", "Training, s", "Peak memory, MB", "Parameters", "Texts a second"]
    rows = [
        [
            escape(row.model),
            str(row.runs),
            percent(row.accuracy, row.accuracy_spread),
            percent(row.macro_f1, row.macro_f1_spread),
            *("" if figure is None else f"{figure:,.0f}" for figure in row[6:]),
        ]
        for row in summaries
    ]
    return markdown_table(header, rows)


def _gaps_table(gaps: Sequence[Gap]) -> str:
    rows = [
        [
            f"{escape(gap.better)} over {escape(gap.worse)}",
            f"{100 * gap.accuracy_gap:.1f}",
            *("< 0.001" if p < 0.001 else f"{p:.3f}" for p in (gap.p, gap.p_holm)),
        ]
        for gap in gaps
    ]
    return markdown_table(["Gap", "Points of accuracy", "p", "p, Holm-corrected"], rows)
