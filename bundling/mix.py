"""What the bundled models learn from, and how much of each."""

from typing import Literal, NamedTuple

SEED = 0
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEACHER = "FacebookAI/xlm-roberta-large"
STEPS = 7_000  # of distillation


class Source(NamedTuple):
    """
    Attributes:
        epochs: How often the teacher reads each row. With 0 its labels are not used, and only its text is.
        per_label: The most rows of one label that count towards an epoch.
        passes: How often the students read each row, as against those of other sources.
        spans: `ours` for opinions marked by our guidelines, `short` and `long` for other habits, `terms` where
            only terms have sides.
        tokenised: Whether it was published with spaces around its punctuation.
    """

    name: str
    epochs: float = 1
    per_label: int | None = None
    passes: float = 1
    spans: Literal["ours", "short", "long", "terms"] = "ours"
    tokenised: bool = False
    split: str = "train"


SOURCES = (
    Source("labels/zh", 6, passes=3),
    Source("labels/en", 6, passes=3),
    Source("teaching/zh", 2, passes=3),
    Source("teaching/en", 2, passes=3),
    # Verdicts
    Source("zh/shopping", 0.8, passes=1.5),
    Source("zh/waimai", 2, passes=2),
    Source("zh/smp_weibo", 1.3, passes=1.5),
    Source("zh/nlpcc_weibo", 1.2, passes=1.5),
    Source("zh/douban_books", 0.4),
    Source("zh/openrice", 1),
    Source("zh/finfe", 0.4, per_label=2_000, passes=1.5),
    Source("zh/car_forum", 0.4, passes=2),
    Source("en/sst2", 2, passes=4, tokenised=True),
    Source("en/sst2", 0.6, passes=0.7, tokenised=True, split="phrases"),
    Source("en/sst5", 0.7, passes=2, tokenised=True),
    Source("en/imdb", 0.25, passes=0.6),
    Source("en/imdb_counterfactual", 0.5),
    Source("en/amazon_stars", 1, per_label=1_000, passes=0.7),
    Source("en/blitzer_amazon", 0.5, passes=1.3),
    Source("en/android_apps", 0.7, passes=2),
    Source("en/glassdoor_stars", 1, per_label=1_500),
    Source("en/skytrax_stars", 1),
    Source("en/cebab", 1, passes=2),
    Source("en/dynasent", 3, passes=4),
    Source("en/tweets", 1, per_label=12_000),
    Source("en/tweet_extraction", 0.6),
    Source("en/goemotions_polarity", 0.4, passes=0.3),
    Source("en/fin_tweets", 1.2, passes=2),
    Source("en/sentfin", 2.5, passes=4),
    Source("en/senti4sd", 2, passes=3),
    # Emotion
    Source("zh/smp_emotion6", 1.3, passes=0.5),
    Source("zh/nlpcc_emotion", 0.4, passes=0.2),
    Source("en/goemotions", 1.3),
    # Opinions
    Source("zh/zhijiang_makeup", 1.5, spans="short", passes=1.5),
    Source("zh/diaasq_phones", 1.5, spans="long", passes=2),
    Source("zh/lasted", 0.8, spans="long"),
    Source("en/dmaste", 2, spans="long", passes=2, tokenised=True),
    Source("en/acos_laptop", 2, spans="short", passes=3, tokenised=True),
    Source("en/memd_restaurant", 2, spans="short", passes=3, tokenised=True),
    Source("en/memd_books", 2, spans="short", passes=2, tokenised=True),
    Source("en/memd_hotel", 1, spans="short", passes=2, tokenised=True),
    Source("en/opener_hotels", 2, spans="short", passes=2, tokenised=True),
    Source("en/oats_food", 1, spans="long", passes=2, tokenised=True),
    Source("en/oats_hotels", 1, spans="long", passes=1.5, tokenised=True),
    Source("en/mams", 2, spans="terms", passes=3),
    Source("en/semeval14_restaurant", 4, spans="terms", passes=5, tokenised=True),
    Source("en/semeval14_laptop", 4, spans="terms", passes=5, tokenised=True),
    # Text alone
    Source("zh/unlabelled", 0, passes=1.2),
    Source("zh/weibo_emoticon", 0, passes=0.7),
    Source("en/unlabelled", 0, passes=1.2),
    Source("en/isarcasm", 0, passes=2),
)
TRAINED_ON = tuple(dict.fromkeys(source.name for source in SOURCES))
# Not even their text is trained on. Their dev splits help to choose between models.
UNSEEN = ("zh/amazon", "zh/smp_virus", "zh/bank_comments", "en/yelp_stars", "en/github_comments", "en/sentihood")
UNSEEN_OPINIONS = ("zh/zhijiang_laptop", "en/memd_clothing")
VERDICT_DEV = (
    *("labels/zh", "teaching/zh", "zh/shopping", "zh/waimai", "zh/smp_weibo", "zh/nlpcc_weibo"),
    *("labels/en", "teaching/en", "en/sst2", "en/imdb", "en/android_apps", "en/dynasent", "en/tweets", "en/sentfin"),
)
OTHER_DEV = ("zh/smp_emotion6", "en/goemotions", "zh/zhijiang_makeup", "en/memd_clothing", "en/dmaste", "en/mams")
