"""Train an experiment's rows, and write its tables."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from baobian.errors import BaobianError
from baobian.nn.reformer.network import Reformer
from baobian.reviews import LabelledTexts, read_labelled
from baobian.text.pipelines import find_pipeline
from baobian.text.words import WordTokeniser
from baobian.training.comparison.study import Fold, hold_out, run_study
from baobian.training.comparison.tables import write_comparison
from baobian.training.config import TrainConfig
from baobian.training.prepare import Resources
from baobian.training.recipe import Recipe, load_recipe, with_settings
from baobian.training.splits import select
from baobian.training.vectors import BUNDLED
from papers.experiments import Experiment, changed
from papers.key_words import without_examples
from papers.summaries import pace_table, tuning_table

_EMOTICON = re.compile(r"\[[^\[\]]{1,8}\]")


@dataclass(frozen=True)
class Sources:
    """`pipelines` holds spaCy's pipelines by name, to be used in place of installed ones."""

    data: Path
    stopwords: Path | None = None
    pipelines: Path | None = None

    def pipeline(self, name: str) -> str:
        return str(self.pipelines / name) if self.pipelines else name


def check_sources(experiment: Experiment, sources: Sources) -> None:
    """So that nothing is found missing after hours of training."""
    for file in _split_files(experiment, sources.data):
        if not file.is_file():
            raise BaobianError(f"There is no file {file}.\nCheck DATA, or make it with: python -m papers.splits")
    for resources in {complete(config, experiment, sources).resources for config in experiment.rows.values()}:
        if resources.stopwords and not Path(resources.stopwords).is_file():
            raise BaobianError(f"There is no file {resources.stopwords}.\nName the HIT stop list with --stopwords.")
        for pipeline in filter(None, (resources.vectors, resources.parser)):
            if pipeline != BUNDLED and not find_pipeline(pipeline):
                raise BaobianError(
                    f"The tables of {experiment.corpus} need spaCy's pipeline {pipeline}.\n"
                    "Install it and leave out --pipelines, or name the folder that holds it with --pipelines."
                )


def run_experiment(experiment: Experiment, sources: Sources, runs: Path, output: Path) -> str:
    """Tables share `runs`, so a row that two of them hold is trained once. Returns the Markdown."""
    configs = {name: complete(config, experiment, sources) for name, config in experiment.rows.items()}
    (fold,) = folds = read_folds(experiment, sources.data)
    models = run_study(configs, folds, experiment.seeds, runs, force=True)
    results = write_comparison(models, folds, fold.split.test, output).to_markdown()
    if experiment.is_tuning:
        return tuning_table(models, fold.split.test.targets)
    recipes = {name: recipe_of(config) for name, config in configs.items()}
    hashed = {
        name: hashed_share(recipe, fold.split.train)
        for name, recipe in recipes.items()
        if isinstance(recipe.network, Reformer)
    }
    return f"{results}\n{pace_table(models, hashed)}"


def recipe_of(config: TrainConfig) -> Recipe:
    return with_settings(load_recipe(config.recipe), config.settings)


def complete(config: TrainConfig, experiment: Experiment, sources: Sources) -> TrainConfig:
    """With the table's settings, and the stop list, parser and word vectors that the row needs."""
    config, language = changed(config, experiment.settings), experiment.corpus.partition("/")[0]
    config = changed(config, {"extra_words": config.settings.get("extra_words", 0)})  # only where a row asks for them
    recipe = recipe_of(config)
    if recipe.needs_stopwords and sources.stopwords is None:
        raise BaobianError(f"{config.recipe} needs the HIT stop list.\nName its file with --stopwords.")
    resources = Resources(
        stopwords=str(sources.stopwords) if recipe.needs_stopwords else None,
        vectors=sources.pipeline("en_core_web_lg") if language == "en" else config.resources.vectors,
        parser=sources.pipeline(f"{language}_core_web_sm") if recipe.text.tokeniser == "parsed" else None,
    )
    return replace(config, resources=resources)


def read_folds(experiment: Experiment, data: Path) -> list[Fold]:
    train_file, *others = _split_files(experiment, data)
    train = read_labelled(train_file)
    held_out = [read_labelled(file, known=train.labels) for file in others]
    dev, test = held_out[0], held_out[-1]  # one and the same in a tuning table
    if experiment.sample:
        train = select(train, np.sort(np.random.default_rng(0).permutation(len(train.texts))[: experiment.sample]))
    splits = [without_examples(train), dev, test]
    if experiment.without_emoticons:
        splits = [replace(split, texts=[_EMOTICON.sub(" ", text) for text in split.texts]) for split in splits]
    return hold_out(*splits)


def _split_files(experiment: Experiment, data: Path) -> list[Path]:
    names = [experiment.train_split, "dev"] + ([] if experiment.is_tuning else ["test"])
    return [data / experiment.corpus / f"{name}.csv.gz" for name in names]


def hashed_share(recipe: Recipe, data: LabelledTexts) -> float:
    """The others are short enough for the dense path."""
    if not recipe.network.dense_short_texts:
        return 1.0
    tokeniser = WordTokeniser(recipe.text)
    lengths = (min(len(tokeniser.spans(tokeniser.normalise(text))), recipe.training.window) for text in data.texts)
    return fmean(length > 2 * recipe.network.chunk_length for length in lengths)
