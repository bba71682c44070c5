"""Are aspects found, and is each judged by its own words?

    python -m benchmarks.aspects DATA [--model balanced] [--split test]

SemEval-2014 has no dev split, so `dev` samples its training sentences. Its terms are given, as the task gives them,
and take the place of a set's.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from baobian import Analyzer
from baobian.aspects import choose_aspects
from baobian.aspects.judging import Place, judge, locate, place
from baobian.aspects.lexicon import Mention, Role, prepare
from benchmarks.inputs import Row, common_options, read_split

# ASAP's five groups, as its columns begin, and the aspects of the `food` set that fall in each.
ASAP_GROUPS = {
    "location": {"location"},
    "service": {"service", "waiting"},
    "price": {"price"},
    "environment": {"ambience", "cleanliness"},
    "dish": {"taste", "portion", "freshness", "temperature", "drinks", "menu"},
}
NOT_MENTIONED = "-2"


class Outcome(NamedTuple):
    """Whether one term got its label from its own words, and from its whole sentence."""

    by_aspect: bool
    by_sentence: bool
    in_disagreement: bool


def as_typed(text: str) -> str:
    """Undo the corpus's tokenisation, with every term left at its offset."""
    text = text.replace("-LRB- ", "(".rjust(6)).replace(" -RRB-", ")".ljust(6))
    return re.sub(r" (n't|'(?:s|m|d|ll|re|ve)\b|[,.!?;:](?!\w))", r"\1 ", text)


def semeval_sentences(folder: Path, split: str, most: int) -> dict[str, list[Row]]:
    sentences = defaultdict(list)
    for row in read_split(folder, "train" if split == "dev" else "test"):
        sentences[as_typed(row["text"])].append(row)
    texts = random.Random(0).sample(list(sentences), min(most, len(sentences))) if split == "dev" else sentences
    return {text: sentences[text] for text in texts}


def given_places(text: str, rows: Sequence[Row]) -> list[Place]:
    """The passages of a sentence's terms. Each term is an aspect of its own, whose key is its row's number."""
    aligned = prepare(text)
    origins = aligned.to_source((index, index + 1) for index in range(len(aligned.text)))
    mentions = []
    for number, row in enumerate(rows):
        start = int(row["aspect_start"])
        if inside := [index for index, (left, _) in enumerate(origins) if start <= left < start + len(row["aspect"])]:
            mentions.append(Mention(inside[0], inside[-1] + 1, Role.SUBJECT, str(number)))
    return place(aligned, sorted(mentions))


def polarity(analyzer: Analyzer, sentences: dict[str, list[Row]]) -> Iterator[Outcome]:
    texts = list(sentences)
    judged = judge(texts, [given_places(text, sentences[text]) for text in texts], analyzer.predict_many)
    for rows, aspects, whole in zip(sentences.values(), judged, analyzer.predict_many(texts), strict=True):
        labels = {each.aspect: each.prediction.label for each in aspects}  # a term with no passage counts as wrong
        disagree = len({row["label"] for row in rows}) > 1
        for number, row in enumerate(rows):
            yield Outcome(labels.get(str(number)) == row["label"], whole.label == row["label"], disagree)


def polarity_row(name: str, outcomes: Sequence[Outcome]) -> str:
    by_aspect, by_sentence, _ = (100 * fmean(column) for column in zip(*outcomes, strict=True))
    return f"| {name} | {len(outcomes):,} | {by_aspect:.1f} | {by_sentence:.1f} | {by_aspect - by_sentence:+.1f} |"


def f1(found: Sequence[bool], mentioned: Sequence[bool]) -> float:
    return 2 * sum(a and b for a, b in zip(found, mentioned, strict=True)) / (sum(found) + sum(mentioned))


def detection(rows: Sequence[Row]) -> Iterator[tuple[str, float, float]]:
    """Each group's F1 with the set that the file chooses for itself, and the F1 of always saying yes."""
    aspect_set = choose_aspects(row["text"] for row in rows)
    keys = [{each.aspect for each in locate(row["text"], aspect_set)} for row in rows]
    for group, members in ASAP_GROUPS.items():
        mentioned = [any(row[name] != NOT_MENTIONED for name in row if name.startswith(group)) for row in rows]
        yield group, f1([bool(own & members) for own in keys], mentioned), f1([True] * len(rows), mentioned)


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--sentences", type=int, default=500, help="how many of each SemEval set make up `dev`")
    arguments = parser.parse_args()

    analyzer = Analyzer.load(arguments.model)
    print("| SemEval-2014 | Terms | Accuracy | With the sentence's label | Gain |\n| --- | --: | --: | --: | --: |")
    disagreeing: list[Outcome] = []
    for name in ("restaurant", "laptop"):
        sentences = semeval_sentences(arguments.data / f"en/semeval14_{name}", arguments.split, arguments.sentences)
        outcomes = list(polarity(analyzer, sentences))
        disagreeing += [each for each in outcomes if each.in_disagreement]
        print(polarity_row(name.capitalize(), outcomes), flush=True)
    print(polarity_row("Both, where a sentence's terms disagree", disagreeing))

    print("\n| ASAP group | F1 of finding it | Always saying yes |\n| --- | --: | --: |")
    groups, found, always = zip(
        *detection(read_split(arguments.data / "zh/asap_aspects", arguments.split)), strict=True
    )
    for row in [*zip(groups, found, always, strict=True), ("mean", fmean(found), fmean(always))]:
        print(f"| {row[0].capitalize()} | {row[1]:.3f} | {row[2]:.3f} |")


if __name__ == "__main__":
    main()
