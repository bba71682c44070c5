"""Which rows each table has, on which corpus, and how they are trained."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from msgspec import to_builtins

from baobian.training.config import TrainConfig
from baobian.training.recipe import load_recipe, with_settings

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


def changed(config: TrainConfig, settings: Settings) -> TrainConfig:
    return replace(config, settings={**config.settings, **settings})


def _reformer_rows(*names: str) -> Rows:
    return {name: TrainConfig(recipe=name, settings={"learning_rate": REFORMER_RATES[name]}) for name in names}


def _samf_rows(method: str = "samf-bilstm", dropout: Settings | None = None) -> Rows:
    """The baselines take the method's words, word vectors, dropout and schedule."""
    rows = {method: TrainConfig(recipe=method, settings=dropout or {})}
    recipe = to_builtins(with_settings(load_recipe(method), rows[method].settings))
    shared = {
        f"{table}.{key}": value for table in ("text", "embedding", "training") for key, value in recipe[table].items()
    }
    shared |= {"input_dropout": recipe["network"]["word_dropout"], "dropout": recipe["network"]["dropout"]}
    rows |= {name: TrainConfig(recipe=name, settings=shared) for name in ("cnn", "bilstm")}
    return {
        name: changed(config, {"learning_rate": SAMF_RATES[name.removesuffix("-d")]}) for name, config in rows.items()
    }


def _ablation_rows() -> Rows:
    whole = _samf_rows()["samf-bilstm"]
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
_HEAVY, _LIGHT = _samf_rows(), _samf_rows(dropout=_LIGHT_DROPOUT)
_SENTENCES = {**_LIGHT, "samf-bilstm": _HEAVY["samf-bilstm"]}  # each network's best in samf-tuning
_SST2 = Experiment("en/sst2", _LIGHT, settings=_PHRASES, train_split="phrases")
_WEIBO = Experiment("zh/weibo_emoticon", _reformer_rows("reformer"), settings=_WHOLE_POSTS)

EXPERIMENTS = {
    "reformer-tuning": Experiment("zh/waimai", _trials(_at_rates(_SEVEN)), is_tuning=True),
    "reformer-waimai": Experiment("zh/waimai", _SEVEN, seeds=3),
    "reformer-hotel": Experiment("zh/hotel", _SEVEN),
    "reformer-shopping": Experiment("zh/shopping", _SEVEN),
    "reformer-imdb": Experiment(
        "en/imdb", _reformer_rows("reformer", "transformer"), settings=_LONG_ENGLISH, sample=10_000
    ),
    "reformer-weibo": _WEIBO,
    "reformer-weibo-plain": replace(_WEIBO, without_emoticons=True),
    "samf-tuning": Experiment("en/mr", _trials(_at_rates(_HEAVY) | {"light dropout": _LIGHT}), is_tuning=True),
    "samf-phrases-tuning": replace(
        _SST2, rows=_trials({"heavy dropout": _HEAVY, "light dropout": _LIGHT}), is_tuning=True
    ),
    "samf-mr": Experiment("en/mr", _SENTENCES, seeds=3),
    "samf-ablations": Experiment("en/mr", _ablation_rows(), seeds=3),
    "samf-sst2": _SST2,
    "samf-sst5": replace(_SST2, corpus="en/sst5"),
    "samf-waimai": Experiment("zh/waimai", _SENTENCES, seeds=3),
    "samf-yelp": Experiment("en/yelp_stars", _samf_rows("samf-bilstm-d")),
    "samf-imdb": Experiment("en/imdb", _samf_rows("samf-bilstm-d"), settings=_IMDB),
}
