"""How many reports of harm does the report list, and how many that it lists are false?

    python -m benchmarks.report_harm DATA [--split dev] [--model balanced] [--threshold 0.5 ...]

The truth is the project's model-labelled opinions. Their texts were partly drawn by words such as "burn", so harm
and its look-alikes are both far commoner among them than in an export.
"""

import argparse
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.reporting.aggregate.harm import MIN_HARM
from benchmarks.inputs import show
from bundling.corpora import read_set


def harm_probabilities(analyzer: Analyzer, texts: list[str]) -> list[float]:
    """Each text's highest, of the opinions that the report would list."""
    return [
        max(
            (it.harm for it in reading.findings if not it.is_about_other and it.opinion.prediction.label != "positive"),
            default=0.0,
        )
        for _, reading in analyzer.read_many(texts)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model", default="balanced")
    parser.add_argument("--threshold", type=float, nargs="+", default=[MIN_HARM])
    arguments = parser.parse_args()

    analyzer = Analyzer.load(arguments.model)
    print("| Language | Texts | Of harm | Threshold | Found | False alarms |\n| --- | --: | --: | --: | --: | --: |")
    for language in ("en", "zh"):
        rows = read_set(arguments.data, f"labels/{language}", arguments.split)
        truth = np.array([any(it.harm and not it.other for it in row.opinions or ()) for row in rows])
        probabilities = np.array(harm_probabilities(analyzer, [row.text for row in rows]))
        for threshold in arguments.threshold:
            listed = probabilities >= threshold
            cells = len(rows), truth.sum(), threshold, (listed & truth).sum(), (listed & ~truth).sum()
            show(language, " | ".join(map(str, cells)))


if __name__ == "__main__":
    main()
