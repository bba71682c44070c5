"""Fine-tune the multilingual encoder."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path

from baobian.model.runtime import Matrix, softmax
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.training.finetune import start_from
from baobian.training.prepare import TrainingSetup
from baobian.training.recipe import load_recipe, with_settings
from bundling.corpora import LABELS, Row
from bundling.mix import SEED, SOURCES, as_examples, first_sample, join, second_sample, training_rows
from bundling.stages import TrainedModel, reopen, train_stage
from bundling.vocabulary import prune

logger = logging.getLogger(__name__)

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SECOND_ROUND = {"learning_rate": 7e-5, "head_learning_rate": 3e-4}


def build_accurate(data: Path, folder: Path) -> None:
    recipe = load_recipe(str(Path(__file__).with_name("accurate.toml")))
    start = start_from(f"hf:{ENCODER}", recipe, LABELS, seed=SEED)
    texts = [row.text for source in SOURCES for row in training_rows(data, source)]
    start.tokeniser, table = prune(start.tokeniser, start.model.embed.words.weight.detach(), texts)
    start.model.embed = TokenEmbedding(start.tokeniser.sizes, table.size(1))
    start.model.embed.words.requires_grad_(False).weight.copy_(table)
    logger.info("Kept %d pieces.", len(table))
    _train(start, (first_sample(data, source) for source in SOURCES), data, folder)


def improve_accurate(data: Path, first_round: Path, folder: Path) -> None:
    """Go on with the texts that the first round's `fast` finds hard: easy ones cost as much, and teach little."""
    start, judge = reopen(first_round / "accurate"), TrainedModel.open(first_round / "fast").runner()
    start.recipe = with_settings(start.recipe, _SECOND_ROUND)

    def ease(rows: Sequence[Row]) -> Matrix:
        examples = as_examples(rows, start.tokeniser)
        return (softmax(judge.logits(examples.ids) + examples.offsets) * examples.targets).sum(axis=1)

    _train(start, (second_sample(data, source, ease) for source in SOURCES), data, folder)


def _train(start: TrainingSetup, samples: Iterable[list[Row]], data: Path, folder: Path) -> None:
    parts = []
    for source, rows in zip(SOURCES, samples, strict=True):
        if rows:
            parts.append(as_examples(rows, start.tokeniser))
            tokens = sum(min(len(ids), start.recipe.training.window) for ids in parts[-1].ids)
            logger.info("%s %s: %d texts, %d tokens", source.name, source.split, len(rows), tokens)
    train_stage(start, join(parts), data, folder)
