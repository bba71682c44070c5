"""Are aspects found, and is each judged by its own words?

    python -m benchmarks.aspects DATA [--model balanced] [--split test]

SemEval-2014 has no dev split, so `dev` is that of MAMS. Terms are given, as the task gives them: each sentence's
terms are its aspect set.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from baobian import Analyzer
from baobian.aspects import AspectSet, choose_aspects, find_aspects, verdicts
from baobian.aspects.lexicon import Role, Term, fault_in
from benchmarks.inputs import Row, common_options, read_split
from bundling.corpora import LABELS, read_set
from bundling.corpora import Row as Sentence

GIVEN_TERMS = {"dev": ["en/mams"], "test": ["en/semeval14_restaurant", "en/semeval14_laptop"]}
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


def polarity(analyzer: Analyzer, sentences: Sequence[Sentence]) -> Iterator[Outcome]:
    """A term that is not found counts as wrong."""
    texts = [as_typed(row.text) for row in sentences]
    for text, row, (whole, reading) in zip(texts, sentences, analyzer.read_many(texts), strict=True):
        terms = {text[slice(*each.term)] for each in row.opinions}
        listed = tuple(Term(term, Role.SUBJECT, term) for term in sorted(terms) if not fault_in(term))
        found = find_aspects(text, reading, AspectSet({term: {} for term in terms}, listed), analyzer.reader)
        disagree = len({each.side for each in row.opinions}) > 1
        for (start, end), label in ((each.term, LABELS.names[each.side]) for each in row.opinions):
            own = [replace(each, aspect="") for each in found if each.term_start < end and start < each.term_end]
            yield Outcome(bool(own) and verdicts(own)[""].prediction.label == label, whole.label == label, disagree)


def polarity_row(name: str, outcomes: Sequence[Outcome]) -> str:
    by_aspect, by_sentence, _ = (100 * fmean(column) for column in zip(*outcomes, strict=True))
    return f"| {name} | {len(outcomes):,} | {by_aspect:.1f} | {by_sentence:.1f} | {by_aspect - by_sentence:+.1f} |"


def f1(found: Sequence[bool], mentioned: Sequence[bool]) -> float:
    return 2 * sum(a and b for a, b in zip(found, mentioned, strict=True)) / (sum(found) + sum(mentioned))


def detection(analyzer: Analyzer, rows: Sequence[Row]) -> Iterator[tuple[str, float, float]]:
    """Each group's F1 with the set that the file chooses for itself, and the F1 of always saying yes."""
    aspect_set = choose_aspects(row["text"] for row in rows)
    keys = [{each.aspect for each in own} for own in analyzer.aspects_many((row["text"] for row in rows), aspect_set)]
    for group, members in ASAP_GROUPS.items():
        mentioned = [any(row[name] != NOT_MENTIONED for name in row if name.startswith(group)) for row in rows]
        yield group, f1([bool(own & members) for own in keys], mentioned), f1([True] * len(rows), mentioned)


def main() -> None:
    arguments = common_options(__doc__).parse_args()
    analyzer = Analyzer.load(arguments.model)
    print("| Set | Terms | Accuracy | With the sentence's label | Gain |\n| --- | --: | --: | --: | --: |")
    disagreeing: list[Outcome] = []
    for name in GIVEN_TERMS[arguments.split]:
        outcomes = list(polarity(analyzer, read_set(arguments.data, name, arguments.split)))
        disagreeing += [each for each in outcomes if each.in_disagreement]
        print(polarity_row(name, outcomes), flush=True)
    print(polarity_row("Where a sentence's terms disagree", disagreeing))

    print("\n| ASAP group | F1 of finding it | Always saying yes |\n| --- | --: | --: |")
    groups, found, always = zip(
        *detection(analyzer, read_split(arguments.data / "zh/asap_aspects", arguments.split)), strict=True
    )
    for row in [*zip(groups, found, always, strict=True), ("mean", fmean(found), fmean(always))]:
        print(f"| {row[0].capitalize()} | {row[1]:.3f} | {row[2]:.3f} |")


if __name__ == "__main__":
    main()
