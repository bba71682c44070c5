"""How far two independent labellings of the same texts agree.

python -m benchmarks.agreement DATA
"""

from sklearn.metrics import cohen_kappa_score

from baobian.formatting import markdown_table
from benchmarks.inputs import common_options
from benchmarks.opinions import clause_scores, complaints
from bundling.corpora import read_set


def main() -> None:
    data, table = common_options(__doc__, model=False, split=False).parse_args().data, []
    for language in ("zh", "en"):
        labelled = {row.text: row for row in read_set(data, f"labels/{language}", "all")}
        second = read_set(data, f"labels/{language}-again", "all")
        first = [labelled[row.text] for row in second]
        verdicts = [[row.target for row in rows] for rows in (first, second)]
        same = sum(a == b for a, b in zip(*verdicts, strict=True)) / len(first)
        *_, f1 = clause_scores(first, (complaints(row.opinions) for row in second))
        opinions = sum(len(row.opinions) for row in labelled.values())
        counts = (f"{count:,}" for count in (len(labelled), opinions, len(second)))
        table.append([language, *counts, f"{same:.1%}", f"{cohen_kappa_score(*verdicts):.2f}", f1])
    header = ["Language", "Texts", "Opinions", "Labelled twice", "Same verdict", "Cohen's kappa", "Complaint F1"]
    print(markdown_table(header, table))


if __name__ == "__main__":
    main()
