"""Do explanations point at the words that decide? Delete the top span, then a random one, and compare.

python -m benchmarks.explanations DATA [--model balanced] [--split test]
"""

import random
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from baobian import Analyzer
from baobian.explain.weights import delete
from benchmarks.inputs import Row, common_options, read_split

# Each set's longest short review, in characters: about thirty words in either language.
SETS = {"zh/waimai": 50, "zh/shopping": 50, "en/sst2": 160, "en/amazon_stars": 160}
MIN_WORDS = 3


class Falls(NamedTuple):
    """What the predicted label's probability loses with the top span, and with one chosen at random."""

    top: float
    random: float


def short_reviews(rows: Sequence[Row], longest: int, most: int) -> list[str]:
    texts = [row["text"] for row in rows if len(row["text"]) <= longest]
    return random.Random(0).sample(texts, min(most, len(texts)))


def measure(analyzer: Analyzer, texts: Sequence[str]) -> Iterator[Falls]:
    for text in texts:
        explanation = analyzer.explain(text)
        spans, label = explanation.spans, explanation.prediction.label
        if label is None or len(spans) < MIN_WORDS:
            continue
        before = explanation.prediction.probabilities[label]
        after = analyzer.predict_many(delete(text, span.start, span.end) for span in spans)
        # A remainder that can't be scored counts as no fall, so that it can't flatter the result.
        falls = {span: before - each.probabilities.get(label, before) for span, each in zip(spans, after, strict=True)}
        # The mean over every span is what a random one costs, without the noise of a draw.
        yield Falls(top=falls[max(spans, key=lambda span: span.weight)], random=fmean(falls.values()))


def table_row(name: str, falls: Sequence[Falls]) -> str:
    top, by_chance = map(fmean, zip(*falls, strict=True))
    return f"| {name} | {len(falls):,} | {top:.3f} | {by_chance:.3f} | {top / by_chance:.1f} |"


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=200, help="the most reviews to take from each set")
    arguments = parser.parse_args()

    analyzer = Analyzer.load(arguments.model)
    print("| Set | Reviews | Fall, top span | Fall, random span | Ratio |\n| --- | --: | --: | --: | --: |")
    everything: list[Falls] = []
    for name, longest in SETS.items():
        texts = short_reviews(read_split(arguments.data / name, arguments.split), longest, arguments.rows)
        falls = list(measure(analyzer, texts))
        everything += falls
        print(table_row(name, falls), flush=True)
    print(table_row("All", everything))


if __name__ == "__main__":
    main()
