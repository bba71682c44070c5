"""What the user asked for, and what we choose where they asked for nothing."""

import logging
import math
from dataclasses import dataclass

from baobian.errors import BaobianError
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
_LONGEST_ENCODER_EPOCH = 2_500_000
# The lower layers know sentiment already, and sparing their backward pass saves a third of the time.
_ENCODER_SETTINGS = ["frozen_layers=6", "learning_rate=1e-4"]
_FAST_TOKENS = 20_000_000
_MAX_EPOCHS = 3
_MIN_CHECKS = 4
_MIN_STEPS = 100  # a file of a few dozen rows needs more epochs to move the weights at all
_SAMPLE_TEXTS = 2000
_MUCH_QUOTED = 0.15  # of the characters


@dataclass(frozen=True)
class TrainConfig:
    """The options of `baobian train` that shape the model."""

    architecture: str | None = None
    recipe: str | None = None
    settings: tuple[str, ...] = ()
    source: str | None = None
    inputs: Resources = Resources()  # noqa: RUF009 - frozen
    seed: int = 0


def begin(plan: TrainConfig, train: LabelledTexts) -> TrainingSetup:
    """The recipe, tokeniser and first weights that a plan comes to."""
    source = plan.source
    if plan.recipe is None and (source or plan.architecture in (None, "pretrained")):
        source = source or ("accurate" if plan.architecture else _bundled_for(train))
        recipe = _sized_for(train, source) if source in BUNDLED_NAMES else stored_recipe(source)
        require_architecture(source, plan.architecture or recipe.architecture)
        if source in BUNDLED_NAMES and _quotes_much(train):
            logger.info(
                "Much of the text is quoted posts, replies or links. The labels may rest on them, so they are read."
            )
            recipe = with_settings(recipe, ["mask_others=false"])
    else:
        recipe = load_recipe(plan.recipe, architecture=plan.architecture)
    recipe = with_settings(recipe, plan.settings)
    if source is None and recipe.architecture != "pretrained":
        return start_afresh(recipe, train.texts, len(train.labels.names), plan.inputs, plan.seed)
    for option in ("stopwords", "dictionary", "vectors"):
        if getattr(plan.inputs, option):
            raise BaobianError(
                f"--{option} needs a new vocabulary, and a model that starts from saved weights keeps theirs.\n"
                "Choose an architecture such as --arch reformer, without --from."
            )
    start = start_from(source or "accurate", recipe, train.labels, seed=plan.seed, parser=plan.inputs.parser)
    start.with_ngrams = not (plan.architecture or plan.recipe or plan.source)
    return start


def _bundled_for(train: LabelledTexts) -> str:
    if _tokens(train, load_recipe("pretrained")) <= _LONGEST_ENCODER_EPOCH:
        return "accurate"
    logger.info("The file is too large to fine-tune `accurate` on two cores; --from accurate does it anyway.")
    return "fast"


def _quotes_much(train: LabelledTexts) -> bool:
    own, whole = (
        sum(len(normalise(text, TextSettings(mask_others=masked)).text) for text in _sample(train))
        for masked in (True, False)
    )
    return own < (1 - _MUCH_QUOTED) * whole


def _sample(train: LabelledTexts) -> list[str]:
    return train.texts[:: math.ceil(len(train.texts) / _SAMPLE_TEXTS)]


def _sized_for(train: LabelledTexts, bundled: str) -> Recipe:
    if bundled == "fast":
        recipe, budget = with_settings(stored_recipe("fast"), ["batch_size=32", "learning_rate=1e-3"]), _FAST_TOKENS
    else:
        recipe, budget = with_settings(load_recipe("pretrained"), _ENCODER_SETTINGS), _ENCODER_TOKENS
    affordable = int(budget / _tokens(train, recipe))
    needed = math.ceil(_MIN_STEPS / math.ceil(len(train.texts) / recipe.training.batch_size))
    epochs = max(1, min(affordable, max(_MAX_EPOCHS, needed)))
    checks = math.ceil(_MIN_CHECKS / epochs)
    return with_settings(recipe, [f"epochs={epochs}", f"checks_per_epoch={checks}", f"patience={epochs * checks}"])


def _tokens(train: LabelledTexts, recipe: Recipe) -> float:
    """About how many of the bundled tokeniser's tokens one epoch reads."""
    tokeniser = load_tokeniser(*open_folder("fast"))
    sample = [normalise(text, recipe.text).text for text in _sample(train)]
    lengths = [min(len(ids), recipe.training.window) for ids in tokeniser.encode(sample)]
    return sum(lengths) / len(sample) * len(train.texts)
