"""The sections of the bundled models' card that a manifest can't give: some written, some measured."""

import re
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.formatting import markdown_table
from bundling.accurate import ENCODER
from bundling.corpora import LABELS, read_set
from bundling.swaps import swapped_sentences

DATA = [
    f"Encoder: {ENCODER}, by Reimers and Gurevych (Apache-2.0)",
    "zh/shopping and zh/waimai: online_shopping_10_cats and waimai_10k, compiled by SophonPlus (no terms stated)",
    "zh/smp_weibo: SMP2020-EWECT, by HIT-SCIR (no terms stated)",
    "zh/douban_books: Qiu et al. 2018, as split by Liu et al. 2020 (no terms stated)",
    "zh/openrice: a part of toastynews/openrice-senti (CC BY 4.0)",
    "zh/weibo_emoticon: weibo_senti_100k, compiled by SophonPlus (no terms stated); its text alone, for distillation",
    "en/sst2 and en/sst5, with phrases: Socher et al. 2013 (no terms stated)",
    "en/imdb: Maas et al. 2011 (citation asked)",
    "en/amazon_stars: He and McAuley 2016 (no terms stated)",
    "en/tweets: Rosenthal et al. 2017 (the task's and Twitter's terms)",
    "en/dynasent: Potts et al. 2021 (CC BY 4.0)",
    "en/semeval14_restaurant and en/semeval14_laptop: Pontiki et al. 2014 (no terms stated)",
    "teaching/zh and teaching/en: this project's own sentences, model-written and model-labelled (Apache-2.0)",
    "Training splits only. Sets marked unseen gave no text; their dev splits helped to choose the blend.",
]


def notes(data: Path, folder: Path) -> dict[str, str]:
    """card.md's sections, with its tables filled in from the `balanced` model in `folder`."""
    analyzer = Analyzer.load(folder)
    text = Path(__file__).with_name("card.md").read_text(encoding="utf-8")
    text = text.format(kinds=_kinds(data, analyzer), swaps=_swaps(analyzer))
    _, *parts = re.split(r"^## (.+)\n", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


def _kinds(data: Path, analyzer: Analyzer) -> str:
    results: dict[str, dict[str, list[bool]]] = {}
    for language in ("zh", "en"):
        rows = read_set(data, f"teaching/{language}", "test")
        for row, prediction in zip(rows, analyzer.predict_many(row.text for row in rows), strict=True):
            by_language = results.setdefault(row.kind.replace("_", " "), {"zh": [], "en": []})
            by_language[language].append(prediction.label == LABELS.names[row.target])
    cells = [
        [kind, *(f"{sum(right)} of {len(right)}" if right else "" for right in by_language.values())]
        for kind, by_language in sorted(results.items())
    ]
    return markdown_table(["Kind", "Right in Chinese", "Right in English"], cells)


def _swaps(analyzer: Analyzer) -> str:
    cells = []
    for name, sentences in swapped_sentences():
        predictions = [analyzer.predict_many(versions) for versions in sentences]
        labels = [prediction.label for versions in predictions for prediction in versions]
        shift = max(np.ptp([prediction.score or 0 for prediction in versions]) for versions in predictions)
        cells.append([name, f"{labels.count('neutral')} of {len(labels)}", f"{shift:.2f}"])
    return markdown_table(["Swapped", "Still neutral", "Widest change in score"], cells)
