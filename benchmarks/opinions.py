"""Does the model find the complaints that people marked, and name the emotion that they named?

    python -m benchmarks.opinions DATA [--model balanced] [--split test]

Complaints are measured by clause: one is true if it overlaps the judging words of a negative opinion, or its term
where it has none, and found if it overlaps the words of a negative result.
"""

import gzip
import json
import re
from collections.abc import Iterable, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.formatting import markdown_table
from baobian.metrics import measure
from baobian.model.heads import EMOTIONS
from benchmarks.inputs import common_options
from bundling.corpora import Annotation, Row, read_set
from bundling.dataset import NEGATIVE

CLAUSE = re.compile(r"[^，。！？；,.!?;\n]+")
UNSEEN_DOMAINS = ("book", "grocery", "pet", "toy")  # of en/dmaste


def clauses(text: str, spans: Iterable[tuple[int, int]]) -> set[int]:
    spans = list(spans)
    return {
        clause.start()
        for clause in CLAUSE.finditer(text)
        if clause[0].strip() and any(start < clause.end() and clause.start() < end for start, end in spans)
    }


def complaints(opinions: Sequence[Annotation]) -> list[tuple[int, int]]:
    return [span for each in opinions if each.side == NEGATIVE and (span := each.words or each.term)]


def clause_scores(rows: Sequence[Row], found: Iterable[Iterable[tuple[int, int]]]) -> list[str]:
    """True complaints, then precision, recall and F1 in per cent."""
    pairs = [
        (clauses(row.text, complaints(row.opinions)), clauses(row.text, own))
        for row, own in zip(rows, found, strict=True)
    ]
    hits, true, guessed = np.sum([(len(a & b), len(a), len(b)) for a, b in pairs], axis=0)
    return [
        f"{true:,}",
        *(f"{100 * share:.1f}" for share in (hits / guessed, hits / true, 2 * hits / (true + guessed))),
    ]


def complaint_sets(data: Path, split: str) -> dict[str, list[Row]]:
    with gzip.open(data / f"en/dmaste/{split}.jsonl.gz", "rt", encoding="utf-8") as file:
        unseen = [json.loads(line)["domain"].lower().startswith(UNSEEN_DOMAINS) for line in file]
    laptops = (row for own in ("train", "dev", "test") for row in read_set(data, "zh/zhijiang_laptop", own))
    sets = {"zh/zhijiang_laptop, all splits": list(laptops)} if split == "test" else {}
    return sets | {
        "en/memd_clothing": read_set(data, "en/memd_clothing", split),
        "en/dmaste, four unseen domains": list(compress(read_set(data, "en/dmaste", split), unseen)),
        "zh/zhijiang_makeup†": read_set(data, "zh/zhijiang_makeup", split),
        **{f"labels/{language}†, dev": read_set(data, f"labels/{language}", "dev") for language in ("zh", "en")},
    }


def emotion_row(data: Path, name: str, split: str, analyzer: Analyzer) -> list[str]:
    """On the rows with one emotion. A text that is not scored counts as `none`."""
    rows = [row for row in read_set(data, name, split) if len(row.emotions) == 1]
    labels = [EMOTIONS.index(each.label or "none") for each in analyzer.emotion_many(row.text for row in rows)]
    scores = measure(np.eye(len(EMOTIONS))[labels], np.array([row.emotions[0] for row in rows]))
    return [name, f"{len(rows):,}", f"{100 * scores.accuracy:.1f}", f"{scores.macro_f1:.3f}"]


def main() -> None:
    arguments = common_options(__doc__).parse_args()
    analyzer, table = Analyzer.load(arguments.model), []
    for name, rows in complaint_sets(arguments.data, arguments.split).items():
        opinions = analyzer.opinions_many(row.text for row in rows)
        found = ([(each.start, each.end) for each in own if each.prediction.label == "negative"] for own in opinions)
        table.append([name, *clause_scores(rows, found)])
    print(markdown_table(["Set", "Complaining clauses", "Precision", "Recall", "F1"], table), "\n", flush=True)
    table = [
        emotion_row(arguments.data, name, arguments.split, analyzer) for name in ("zh/smp_emotion6", "en/goemotions")
    ]
    print(markdown_table(["Set", "Rows", "Accuracy", "Macro F1"], table))


if __name__ == "__main__":
    main()
