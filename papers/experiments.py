"""Which rows each table has, on which corpus, and how they are trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from msgspec import to_builtins

from baobian.errors import BaobianError
from baobian.formatting import quoted
from baobian.training.config import TrainConfig
from baobian.training.prepare import Resources
from baobian.training.recipe import load_recipe, with_settings
from baobian.training.vectors import BUNDLED

Rows = Mapping[str, TrainConfig]
Settings = Mapping[str, object]

AT_TRIAL = " at "  # joins a network and what it tries, in the name of a tuning table's row

# The tuning tables try each network at these rates. The other tables take the best, which are below.
RATES_TRIED = (1e-3, 2e-3, 4e-3)
REFORMER_RATES = {
    "reformer": 1e-3,
    "reformer-paper": 1e-3,
    "cnn": 2e-3,
    "lstm": 4e-3,
    "bilstm": 1e-3,
    "transformer": 1e-3,
    "linear-transformer": 1e-3,
}
SAMF_RATES = {"samf-bilstm": 2e-3, "cnn": 1e-3, "bilstm": 2e-3}

ABLATIONS = {
    "no tag channel": {"channels": ["positions", "relations"]},
    "no position channel": {"channels": ["tags", "relations"]},
    "no relation channel": {"channels": ["tags", "positions"]},
    "no Tag term": {"feature_term": False},
    "no cross-channel term": {"cross_term": False},
    "last state for attention": {"attention": False},
    "no layer normalisation": {"layer_norm": False},
}
_LIGHT_DROPOUT = {"token_dropout": 0.05, "word_dropout": 0.3, "dropout": 0.3}  # the document recipe's
_PHRASES = {"epochs": 2, "batch_size": 64, "checks_per_epoch": 4}  # each sentence is read many times an epoch
_EXTRA_WORDS = {"extra_words": 50_000}
# Vectors that stay as they are can't overfit, so every word keeps its own, and training runs longer.
_FROZEN = {"frozen": True, "min_count": 1, "dropout": 0.5} | _EXTRA_WORDS
_FROZEN_SENTENCES = _FROZEN | {"token_dropout": 0.1, "word_dropout": 0.4, "epochs": 10}
_FROZEN_PHRASES = _FROZEN | _PHRASES | {"token_dropout": 0.05, "word_dropout": 0.3, "epochs": 4}
_IMDB = {"epochs": 2, "checks_per_epoch": 4}  # an epoch is six million words
_LONG_ENGLISH = _IMDB | {"tokeniser": "words", "window": 1024, "batch_size": 32}
_WHOLE_POSTS = {"mask_others": False}  # the emoticon that gave a post its label may stand in what it quotes


@dataclass(frozen=True)
class Experiment:
    """One table. `settings` apply to all of its rows. A tuning table is measured on dev, and never opens test."""

    corpus: str
    rows: Rows = field(repr=False)
    seeds: int = 1
    settings: Settings = field(default_factory=dict)
    train_split: str = "train"
    sample: int | None = None  # how many training rows to draw; dev and test stay whole
    is_tuning: bool = False
    without_emoticons: bool = False

    def only(self, names: Sequence[str] | None) -> Self:
        """With those rows alone; None keeps them all."""
        if unknown := [name for name in names or () if name not in self.rows]:
            raise BaobianError(f"The table has no row {quoted(unknown[0])}.\nName some of: {', '.join(self.rows)}.")
        return replace(self, rows={name: self.rows[name] for name in names or self.rows})


def changed(config: TrainConfig, settings: Settings) -> TrainConfig:
    return replace(config, settings={**config.settings, **settings})


def _reformer_rows(*names: str) -> Rows:
    return {name: TrainConfig(recipe=name, settings={"learning_rate": REFORMER_RATES[name]}) for name in names}


def _with_bundled_vectors(rows: Rows) -> Rows:
    """Each row again, from the bundled encoder's embeddings. The paper's recipe keeps the paper's word2vec."""
    others = (name for name in rows if name != "reformer-paper")
    return {**rows} | {f"{name}-bundled": replace(rows[name], resources=Resources(vectors=BUNDLED)) for name in others}


def _samf_rows(settings: Settings, method: str = "samf-bilstm") -> Rows:
    """The baselines take the method's words, word vectors, dropout and schedule."""
    rows = {method: TrainConfig(recipe=method, settings=settings)}
    recipe = to_builtins(with_settings(load_recipe(method), rows[method].settings))
    shared = {
        f"{table}.{key}": value for table in ("text", "embedding", "training") for key, value in recipe[table].items()
    }
    shared |= {"extra_words": settings.get("extra_words", 0)}
    shared |= {"input_dropout": recipe["network"]["word_dropout"], "dropout": recipe["network"]["dropout"]}
    rows |= {name: TrainConfig(recipe=name, settings=shared) for name in ("cnn", "bilstm")}
    return {
        name: changed(config, {"learning_rate": SAMF_RATES[name.removesuffix("-d")]}) for name, config in rows.items()
    }


def _ablation_rows() -> Rows:
    whole = _samf_rows({})["samf-bilstm"]
    return {"samf-bilstm": whole} | {name: changed(whole, setting) for name, setting in ABLATIONS.items()}


def _at_rates(rows: Rows) -> dict[str, Rows]:
    return {
        str(rate): {name: changed(config, {"learning_rate": rate}) for name, config in rows.items()}
        for rate in RATES_TRIED
    }


def _trials(columns: Mapping[str, Rows]) -> Rows:
    networks = next(iter(columns.values()))
    return {f"{name}{AT_TRIAL}{trial}": rows[name] for name in networks for trial, rows in columns.items()}


_SEVEN = _reformer_rows(*REFORMER_RATES)
_HEAVY, _LIGHT = _samf_rows({}), _samf_rows(_LIGHT_DROPOUT)
_SENTENCE_TRIALS = _at_rates(_HEAVY) | {"light dropout": _LIGHT, "frozen": _samf_rows(_FROZEN_SENTENCES)}
_PHRASE_TRIALS = {"heavy dropout": _samf_rows(_PHRASES), "light dropout": _samf_rows(_PHRASES | _LIGHT_DROPOUT)}
# Each network's best in samf-tuning, with frozen vectors and without
_BEST = _samf_rows(_LIGHT_DROPOUT | _EXTRA_WORDS) | {"samf-bilstm": _SENTENCE_TRIALS["frozen"]["samf-bilstm"]}
_BEST_FINE_TUNED = _LIGHT | {"samf-bilstm": _HEAVY["samf-bilstm"]}
_WEIBO = Experiment("zh/weibo_emoticon", _reformer_rows("reformer"), settings=_WHOLE_POSTS)

EXPERIMENTS = {
    "reformer-tuning": Experiment("zh/waimai", _trials(_at_rates(_SEVEN)), is_tuning=True),
    "reformer-waimai": Experiment("zh/waimai", _SEVEN, seeds=3),
    "reformer-hotel": Experiment("zh/hotel", _with_bundled_vectors(_SEVEN), settings=_EXTRA_WORDS),
    "reformer-shopping": Experiment("zh/shopping", _SEVEN),
    "reformer-imdb": Experiment(
        "en/imdb", _reformer_rows("reformer", "transformer"), settings=_LONG_ENGLISH, sample=10_000
    ),
    "reformer-weibo": _WEIBO,
    "reformer-weibo-plain": replace(_WEIBO, without_emoticons=True),
    "samf-tuning": Experiment("en/mr", _trials(_SENTENCE_TRIALS), is_tuning=True),
    "samf-phrases-tuning": Experiment("en/sst2", _trials(_PHRASE_TRIALS), train_split="phrases", is_tuning=True),
    "samf-mr": Experiment("en/mr", _BEST, seeds=3),
    "samf-ablations": Experiment("en/mr", _ablation_rows(), seeds=3),
    "samf-sst2": Experiment("en/sst2", _samf_rows(_FROZEN_PHRASES), train_split="phrases"),
    "samf-sst5": Experiment("en/sst5", _PHRASE_TRIALS["light dropout"], train_split="phrases"),
    "samf-waimai": Experiment("zh/waimai", _BEST_FINE_TUNED, seeds=3),
    "samf-yelp": Experiment("en/yelp_stars", _samf_rows({}, "samf-bilstm-d")),
    "samf-imdb": Experiment("en/imdb", _samf_rows({}, "samf-bilstm-d"), settings=_IMDB),
}
