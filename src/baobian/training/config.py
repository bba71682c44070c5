"""Training options, and the defaults that depend on the data."""

import logging
import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from pathlib import Path

from baobian.errors import BaobianError, Parameter
from baobian.model.folder import BUNDLED_NAMES, load_tokeniser, open_folder
from baobian.reviews import LabelledTexts
from baobian.text.normalise import normalise
from baobian.text.settings import TextSettings
from baobian.training.finetune import require_architecture, start_from, stored_recipe
from baobian.training.prepare import Resources, TrainingSetup, start_afresh
from baobian.training.recipe import Recipe, load_recipe, with_settings

logger = logging.getLogger(__name__)

# Budgets are in tokens, not minutes, so that one file gives one model on any machine.
_ENCODER_TOKENS = 1_200_000  # about twenty minutes on two cores without bfloat16
_MAX_ENCODER_EPOCH_TOKENS = 2_500_000
# The lower layers know sentiment already, and skipping their backward pass saves a third of the time.
_ENCODER_SETTINGS = {"frozen_layers": 6, "learning_rate": 1e-4}
_FAST_TOKENS = 20_000_000
_MAX_EPOCHS = 3
_MIN_CHECKS = 4
_MIN_STEPS = 100  # a file of a few dozen rows needs more epochs to move the weights at all
_SAMPLE_TEXTS = 2000
_MAX_QUOTED_SHARE = 0.15  # of the characters


@dataclass(frozen=True)
class TrainConfig:
    """The options of `baobian.train` that shape the model. `source` is its `from_`."""

    architecture: str | None = None
    recipe: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    source: str | None = None
    resources: Resources = Resources()  # noqa: RUF009 - frozen
    seed: int = 0
    device: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.settings, Mapping):
            example = Parameter("settings", {"epochs": 2})
            raise BaobianError(Parameter("settings"), " takes a mapping.\nWrite it as in ", example, ".")
        if not isinstance(self.seed, Integral) or not 0 <= int(self.seed) < 2**32:
            raise BaobianError(f"A seed is a whole number from 0 to {2**32 - 1}.\nTry ", Parameter("seed", 0), ".")


def source_name(model: str | os.PathLike[str] | None) -> str | None:
    """As in `Analyzer.load`, a path is never taken for a bundled model's name."""
    return model if model is None or isinstance(model, str) else str(Path(model).expanduser().absolute())


def set_up(config: TrainConfig, train: LabelledTexts) -> TrainingSetup:
    """The recipe, tokeniser and initial weights for a config and its training data."""
    source = config.source
    if config.recipe is None and (source or config.architecture in (None, "pretrained")):
        source = source or ("accurate" if config.architecture else _bundled_for(train))
        recipe = _sized_for(train, source) if source in BUNDLED_NAMES else stored_recipe(source)
        require_architecture(source, config.architecture or recipe.architecture)
        if source in BUNDLED_NAMES and _quotes_much(train):
            logger.info(
                "Much of the text is quoted posts, replies or links. The labels may rest on them, so they are read."
            )
            recipe = with_settings(recipe, {"mask_others": False})
    else:
        recipe = load_recipe(config.recipe, architecture=config.architecture)
    recipe = with_settings(recipe, config.settings)
    if source is None and recipe.architecture != "pretrained":
        return start_afresh(recipe, train.texts, len(train.labels.names), config.resources, config.seed)
    for option in ("stopwords", "dictionary", "vectors"):
        if getattr(config.resources, option):
            raise BaobianError(
                Parameter(option),
                " needs a new vocabulary, and a model that starts from saved weights keeps theirs.\n"
                "Choose an architecture such as ",
                Parameter("arch", "reformer"),
                ", without ",
                Parameter("from_"),
                ".",
            )
    setup = start_from(source or "accurate", recipe, train.labels, seed=config.seed, parser=config.resources.parser)
    setup.with_ngrams = not (config.architecture or config.recipe or config.source)
    return setup


def _bundled_for(train: LabelledTexts) -> str:
    if _tokens(train, load_recipe("pretrained")) <= _MAX_ENCODER_EPOCH_TOKENS:
        return "accurate"
    logger.info(
        "The file is too large to fine-tune `accurate` on two cores; %s does it anyway.", Parameter("from_", "accurate")
    )
    return "fast"


def _quotes_much(train: LabelledTexts) -> bool:
    own, whole = (
        sum(len(normalise(text, TextSettings(mask_others=masked)).text) for text in _sample(train))
        for masked in (True, False)
    )
    return own < (1 - _MAX_QUOTED_SHARE) * whole


def _sample(train: LabelledTexts) -> list[str]:
    return train.texts[:: math.ceil(len(train.texts) / _SAMPLE_TEXTS)]


def _sized_for(train: LabelledTexts, bundled: str) -> Recipe:
    if bundled == "fast":
        recipe, budget = with_settings(stored_recipe("fast"), {"batch_size": 32, "learning_rate": 1e-3}), _FAST_TOKENS
    else:
        recipe, budget = with_settings(load_recipe("pretrained"), _ENCODER_SETTINGS), _ENCODER_TOKENS
    affordable = int(budget / _tokens(train, recipe))
    needed = math.ceil(_MIN_STEPS / math.ceil(len(train.texts) / recipe.training.batch_size))
    epochs = max(1, min(affordable, max(_MAX_EPOCHS, needed)))
    checks = math.ceil(_MIN_CHECKS / epochs)
    return with_settings(recipe, {"epochs": epochs, "checks_per_epoch": checks, "patience": epochs * checks})


def _tokens(train: LabelledTexts, recipe: Recipe) -> float:
    """About how many of the bundled tokeniser's tokens one epoch reads."""
    tokeniser = load_tokeniser(*open_folder("fast"))
    sample = [normalise(text, recipe.text).text for text in _sample(train)]
    lengths = [min(len(ids), recipe.training.window) for ids in tokeniser.encode(sample)]
    return sum(lengths) / len(sample) * len(train.texts)
