"""A tokeniser and an untrained network for a recipe and its texts."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from baobian.errors import BaobianError
from baobian.nn.classifier import TextNetwork
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.text.parsed import ParsedTokeniser
from baobian.text.parser import Parser
from baobian.text.tokeniser import Tokeniser
from baobian.text.vocabulary import Vocabulary
from baobian.text.words import WordTokeniser
from baobian.training.recipe import Recipe
from baobian.training.vectors import pretrained_vectors
from baobian.training.word2vec import learn_vectors

logger = logging.getLogger(__name__)

_VECTOR_SPREAD = 0.3


@dataclass(frozen=True)
class Resources:
    """What some methods take besides the labelled texts."""

    stopwords: Path | None = None
    dictionary: Path | None = None
    vectors: str | None = None
    parser: str | None = None


@dataclass
class TrainingSetup:
    """Where training begins. `origins` say where its words and weights came from, for the card."""

    recipe: Recipe
    tokeniser: Tokeniser
    model: TextNetwork
    origins: list[str] = field(default_factory=list)
    languages: frozenset[str] = frozenset()  # those that the weights were already trained on
    with_ngrams: bool = False  # whether to blend a linear model in, if dev gains by it


def build_network(recipe: Recipe, sizes: dict[str, int], n_labels: int) -> TextNetwork:
    embedding = TokenEmbedding(sizes, recipe.embedding.width, recipe.embedding.token_dropout)
    embedding.words.requires_grad_(not recipe.embedding.frozen)
    try:
        return recipe.network.build(embedding, n_labels)
    except ValueError as error:
        raise BaobianError(f"The network can't be built: {error}\nChange the recipe, or what --set gave.") from error


def start_afresh(recipe: Recipe, texts: Sequence[str], n_labels: int, inputs: Resources, seed: int) -> TrainingSetup:
    """Learn a vocabulary from `texts`, and draw new weights."""
    settings, origins = recipe.embedding, []
    tokeniser = _make_tokeniser(recipe, texts, inputs)
    if recipe.needs_stopwords and inputs.stopwords is None:
        origins.append("No stop list was given (--stopwords), which departs from the paper.")
    features = tokeniser.features([tokeniser.normalise(text) for text in texts])
    # A word seen once is worth keeping if it brings a vector with it.
    min_count = 1 if inputs.vectors else settings.min_count
    tokeniser.vocabularies = {
        name: Vocabulary.count((text[name] for text in features), min_count=min_count, limit=settings.max_entries)
        for name in features[0]
    }

    words, vectors = tokeniser.vocabularies["words"].entries, None
    found = np.ones(len(words), bool)
    if inputs.vectors:
        vectors, found = pretrained_vectors(inputs.vectors, words)
        recipe = msgspec.structs.replace(recipe, embedding=msgspec.structs.replace(settings, width=vectors.shape[1]))
        covered = {word for word, has_vector in zip(words, found, strict=True) if has_vector}
        tokens = np.mean([word in covered for text in features for word in text["words"]])
        origins.append(
            f"Word vectors from {Path(inputs.vectors).name} cover {found.mean():.1%} of the {len(words):,} words, "
            f"and {tokens:.1%} of their uses."
        )
    elif settings.word2vec != "none" and words:
        logger.info("Learning word vectors (%s).", settings.word2vec)
        corpus = [text["words"] for text in features]
        vectors = learn_vectors(corpus, words, width=settings.width, skipgram=settings.word2vec != "cbow", seed=seed)

    torch.manual_seed(seed)
    model = build_network(recipe, tokeniser.sizes, n_labels)
    if vectors is not None and found.any():
        _set_vectors(model.embed, vectors, found)
    return TrainingSetup(recipe, tokeniser, model, origins)


def _make_tokeniser(recipe: Recipe, texts: Sequence[str], inputs: Resources) -> WordTokeniser:
    if recipe.text.tokeniser == "subwords":
        raise BaobianError("Subword tokens come with a pretrained model.\nName one with --from.")
    stopwords = _read_words(inputs.stopwords)
    if recipe.text.tokeniser != "parsed":
        return WordTokeniser(recipe.text, stopwords, _read_words(inputs.dictionary))
    if inputs.dictionary:
        raise BaobianError(f"{recipe.architecture} takes its words from its parser.\nLeave out --dictionary.")
    return ParsedTokeniser(recipe.text, Parser.for_training(texts, inputs.parser), stopwords, keep_parses=True)


def _read_words(path: Path | None) -> list[str]:
    """One entry a line."""
    try:
        return path.read_text(encoding="utf-8-sig").splitlines() if path else []
    except (OSError, UnicodeDecodeError) as error:
        raise BaobianError(f"Cannot read {path}: {error}.\nName a UTF-8 file with one word a line.") from error


def _set_vectors(embedding: TokenEmbedding, vectors: NDArray[np.float32], found: NDArray[np.bool_]) -> None:
    """Every source is brought to one scale, so that one learning rate suits them all."""
    known = vectors[found]
    scaled = known * (_VECTOR_SPREAD / max(known.std(), 1e-6))
    embedding.words.weight.data[1:][torch.from_numpy(found)] = torch.from_numpy(scaled).float()
