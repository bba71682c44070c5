"""The sections of the bundled models' card that a manifest can't give: some written, some measured."""

import re
from pathlib import Path

import numpy as np

from baobian import Analyzer
from baobian.formatting import markdown_table
from bundling.corpora import LABELS, read_set
from bundling.mix import ENCODER
from bundling.swaps import swapped_sentences

SOURCES = [
    f"Encoder: {ENCODER}, by Reimers and Gurevych (Apache-2.0)",
    "labels/zh and labels/en: this project's model-labelled verdicts and opinions on these corpora (Apache-2.0)",
    "teaching/zh and teaching/en: this project's own sentences, model-written and model-labelled (Apache-2.0)",
    "zh/shopping and zh/waimai: online_shopping_10_cats and waimai_10k, compiled by SophonPlus (no terms stated)",
    "zh/smp_weibo and zh/smp_emotion6: SMP2020-EWECT, by HIT-SCIR (no terms stated)",
    "zh/nlpcc_weibo: NLPCC 2013 and 2014 (no terms stated)",
    "zh/douban_books: Qiu et al. 2018, as split by Liu et al. 2020 (no terms stated)",
    "zh/openrice: a part of toastynews/openrice-senti (CC BY 4.0)",
    "zh/finfe: Lu et al. 2023; zh/car_forum: CCF BDCI 2018; zh/zhijiang_makeup: Zhijiang Cup 2019 (no terms stated)",
    "zh/lasted: Zhang et al. 2022 (Apache-2.0); zh/diaasq_phones: Li et al. 2023 (MIT)",
    "en/sst2, with phrases: Socher et al. 2013 (no terms stated)",
    "en/imdb: Maas et al. 2011 (citation asked); en/imdb_counterfactual: Kaushik, Hovy and Lipton 2020 (Apache-2.0)",
    "en/amazon_stars: He and McAuley 2016; en/blitzer_amazon: Blitzer et al. 2007 (no terms stated)",
    "en/android_apps, collected by amitt001, and en/glassdoor_stars (no terms stated)",
    "en/skytrax_stars: collected by quankiquanki (CC0; the site's own terms are unknown)",
    "en/cebab: Abraham et al. 2022; en/dynasent: Potts et al. 2021 (CC BY 4.0)",
    "en/tweets: Rosenthal et al. 2017 (the task's and Twitter's terms)",
    "en/tweet_extraction: Kaggle 2020; en/fin_tweets: zeroshot/twitter-financial-news-sentiment (no terms stated)",
    "en/goemotions and en/goemotions_polarity: Demszky et al. 2020; en/mams: Jiang et al. 2019 (Apache-2.0)",
    "en/sentfin: Sinha et al. 2022; en/senti4sd: Calefato et al. 2018; en/dmaste: Xu et al. 2023 (MIT)",
    "en/acos_laptop: Cai et al. 2021; en/memd_restaurant, memd_books and memd_hotel: Cai et al. 2023 (no terms stated)",
    "en/oats_food and en/oats_hotels: Chebolu et al. 2024 (citation asked); en/opener_hotels: OpeNER (no terms stated)",
    "en/semeval14_restaurant and en/semeval14_laptop: Pontiki et al. 2014 (no terms stated)",
    "Text alone: zh/weibo_emoticon, compiled by SophonPlus; en/isarcasm, Abu Farha et al. 2022 (MIT); en/unlabelled, "
    "cut from the sets above; and zh/unlabelled, from COTE (Li et al. 2018), forum competitions and collections by "
    "Alfred1984, Harrison-1eo and xmxoxo (mostly no terms stated)",
    "Training splits only. Sets marked unseen gave no text; their dev splits helped to choose the mix and the cascade.",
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
