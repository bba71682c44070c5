"""How many Chinese and English texts are wrongly left unscored, as foreign or as garbled.

Every text counts as Chinese or English, though the corpora hold a few that are not, so the shares are upper bounds.
"""

from collections import Counter

from baobian.text.intake import reason_to_skip
from baobian.text.languages import is_foreign
from baobian.text.normalise import normalise
from baobian.text.settings import TextSettings
from benchmarks.inputs import common_options, read_split


def count_flags(texts: list[str]) -> Counter[str]:
    return Counter(
        texts=len(texts),
        foreign=sum(is_foreign(normalise(text, TextSettings()).text) for text in texts),
        garbled=sum(reason_to_skip(text) == "damaged" for text in texts),
    )


def show_counts(name: str, counts: Counter[str]) -> None:
    share = counts["foreign"] / counts["texts"]
    print(f"| {name} | {counts['texts']:,} | {counts['foreign']} | {share:.3%} | {counts['garbled']} |")


def main() -> None:
    options = common_options(__doc__, model=False).parse_args()
    print("| Set | Texts | Called foreign | Share | Called garbled |\n|---|--:|--:|--:|--:|")
    for language in ("zh", "en"):
        total: Counter[str] = Counter()
        for file in sorted(options.data.glob(f"{language}/*/{options.split}.csv.gz")):
            counts = count_flags([row["text"] for row in read_split(file.parent, options.split)])
            show_counts(f"{language}/{file.parent.name}", counts)
            total += counts
        show_counts(f"**{language}, all**", total)


if __name__ == "__main__":
    main()
