"""What the bundled models learn from, and how much of each."""

from typing import NamedTuple

SEED = 0
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
START = "daf160c"  # the commit whose `accurate` and vocabulary the build goes on from


class Source(NamedTuple):
    """
    Attributes:
        epochs: How often `accurate` reads each row. A fraction is a chance.
        passes: How often `fast` reads each row with its own label.
        tokenised: Whether it was published with spaces around its punctuation.
    """

    name: str
    epochs: float
    passes: float = 0
    tokenised: bool = False
    split: str = "train"


SOURCES = (
    Source("labels/zh", 3.3, 6),
    Source("labels/en", 3.3, 6),
    Source("teaching/zh", 0.64, 4),
    Source("teaching/en", 0.55, 4),
    # Verdicts
    Source("zh/shopping", 0.06, 3),
    Source("zh/waimai", 0.33, 4),
    Source("zh/smp_weibo", 0, 3),
    Source("zh/nlpcc_weibo", 0.37, 3),
    Source("zh/douban_books", 0.04, 1),
    Source("zh/openrice", 0.06, 1),
    Source("zh/finfe", 0.1, 1),
    Source("en/sst2", 0.64, 3, tokenised=True),
    Source("en/sst2", 0.06, 1.5, tokenised=True, split="phrases"),
    Source("en/imdb", 0.03, 1.5),
    Source("en/imdb_counterfactual", 0, 2),
    Source("en/amazon_stars", 0, 0.5),
    Source("en/blitzer_amazon", 0.03, 2),
    Source("en/android_apps", 0.06, 3),
    Source("en/glassdoor_stars", 0.06, 1),
    Source("en/skytrax_stars", 0.08, 2),
    Source("en/cebab", 0.2, 3),
    Source("en/dynasent", 2, 4),
    Source("en/tweets", 0.13, 2),
    Source("en/tweet_extraction", 0.1, 2),
    Source("en/goemotions_polarity", 0, 1),
    Source("en/fin_tweets", 0.23, 2),
    Source("en/sentfin", 0.83, 4),
    Source("en/senti4sd", 0.83, 4),
    # Emotion
    Source("zh/smp_emotion6", 0.4),
    Source("en/goemotions", 0.23),
    # Opinions
    Source("zh/zhijiang_makeup", 0.4),
    Source("zh/diaasq_phones", 0.17),
    Source("zh/lasted", 0.02),
    Source("en/dmaste", 0.55, tokenised=True),
    Source("en/acos_laptop", 1, tokenised=True),
    Source("en/memd_restaurant", 0.64, tokenised=True),
    Source("en/memd_books", 0.64, tokenised=True),
    Source("en/memd_hotel", 0.46, tokenised=True),
    Source("en/opener_hotels", 0.46, tokenised=True),
    Source("en/oats_food", 0.1, tokenised=True),
    Source("en/oats_hotels", 0.1, tokenised=True),
    Source("en/mams", 1),
    Source("en/semeval14_restaurant", 1.7, tokenised=True),
    Source("en/semeval14_laptop", 2.3, tokenised=True),
    # Text alone, which `accurate` labels for `fast`
    Source("zh/car_forum", 0),
    Source("zh/unlabelled", 0),
    Source("zh/weibo_emoticon", 0),
    Source("en/unlabelled", 0),
    Source("en/isarcasm", 0),
)
PHRASES = Source("phrases", 2)  # the topics and terms of the project's labels, each as a text
TRAINED_ON = tuple(dict.fromkeys(source.name for source in SOURCES))
# Not even their text is trained on. Their dev splits help to choose between models.
UNSEEN = ("zh/amazon", "zh/smp_virus", "zh/bank_comments", "en/yelp_stars", "en/github_comments", "en/sentihood")
UNSEEN_OPINIONS = ("zh/zhijiang_laptop", "en/memd_clothing")
VERDICT_DEV = (
    *("labels/zh", "teaching/zh", "zh/shopping", "zh/waimai", "zh/smp_weibo", "zh/nlpcc_weibo"),
    *("labels/en", "teaching/en", "en/sst2", "en/imdb", "en/android_apps", "en/dynasent", "en/tweets", "en/sentfin"),
)
OTHER_DEV = ("zh/smp_emotion6", "en/goemotions", "zh/zhijiang_makeup", "en/memd_clothing", "en/dmaste", "en/mams")
