"""A tokeniser and an untrained network for a recipe and its texts."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter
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

_VECTOR_STD = 0.3


@dataclass(frozen=True)
class Resources:
    """What some methods take besides the labelled texts."""

    stopwords: str | None = None
    dictionary: str | None = None
    vectors: str | None = None
    parser: str | None = None

    @classmethod
    def of(cls, *sources: str | os.PathLike[str] | None) -> Self:
        """From names or paths, in the order of the fields."""
        return cls(*(None if source is None else os.fspath(source) for source in sources))


@dataclass
class TrainingSetup:
    """The model before training. `origins` say where its words and weights came from, for the card."""

    recipe: Recipe
    tokeniser: Tokeniser
    model: TextNetwork
    origins: list[str] = field(default_factory=list)
    languages: frozenset[str] = frozenset()  # those that the weights were already trained on
    with_ngrams: bool = False  # whether to add a linear n-gram model, if that lowers the dev loss


def build_network(recipe: Recipe, sizes: dict[str, int], n_labels: int) -> TextNetwork:
    embedding = TokenEmbedding(sizes, recipe.embedding.width, recipe.embedding.token_dropout)
    embedding.words.requires_grad_(not recipe.embedding.frozen)
    try:
        return recipe.network.build(embedding, n_labels)
    except ValueError as error:
        raise BaobianError(
            f"The network can't be built: {error}\nChange the recipe, or ", Parameter("settings"), "."
        ) from error


def start_afresh(recipe: Recipe, texts: Sequence[str], n_labels: int, resources: Resources, seed: int) -> TrainingSetup:
    """Learn a vocabulary from `texts`, and initialise new weights."""
    settings, origins = recipe.embedding, []
    tokeniser = _make_tokeniser(recipe, texts, resources)
    if recipe.needs_stopwords and resources.stopwords is None:
        origins.append("No stop list was given, which departs from the paper.")
    features = tokeniser.features([tokeniser.normalise(text) for text in texts])
    # A word seen once is worth keeping if it brings a vector with it.
    min_count = 1 if resources.vectors else settings.min_count
    tokeniser.vocabularies = {
        name: Vocabulary.count((text[name] for text in features), min_count=min_count, limit=settings.max_entries)
        for name in features[0]
    }

    words, vectors = tokeniser.vocabularies["words"].entries, None
    found = np.ones(len(words), bool)
    if resources.vectors:
        vectors, found = pretrained_vectors(resources.vectors, words)
        recipe = msgspec.structs.replace(recipe, embedding=msgspec.structs.replace(settings, width=vectors.shape[1]))
        covered = {word for word, has_vector in zip(words, found, strict=True) if has_vector}
        tokens = np.mean([word in covered for text in features for word in text["words"]])
        origins.append(
            f"Word vectors from {Path(resources.vectors).name} cover {found.mean():.1%} of the {len(words):,} words, "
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


def _make_tokeniser(recipe: Recipe, texts: Sequence[str], resources: Resources) -> WordTokeniser:
    if recipe.text.tokeniser == "subwords":
        raise BaobianError("Subword tokens come with a pretrained model.\nName one with ", Parameter("from_"), ".")
    stopwords = _read_words(resources.stopwords)
    if recipe.text.tokeniser != "parsed":
        return WordTokeniser(recipe.text, stopwords, _read_words(resources.dictionary))
    if resources.dictionary:
        raise BaobianError(
            f"{recipe.architecture} takes its words from its parser.\nLeave out ", Parameter("dictionary"), "."
        )
    return ParsedTokeniser(recipe.text, Parser.for_training(texts, resources.parser), stopwords, keep_parses=True)


def _read_words(path: str | None) -> list[str]:
    """One entry a line."""
    try:
        return Path(path).expanduser().read_text(encoding="utf-8-sig").splitlines() if path else []
    except (OSError, UnicodeDecodeError) as error:
        raise BaobianError(f"Cannot read {path}: {error}.\nName a UTF-8 file with one word a line.") from error


def _set_vectors(embedding: TokenEmbedding, vectors: NDArray[np.float32], found: NDArray[np.bool_]) -> None:
    """Every source is brought to one scale, so that one learning rate suits them all."""
    known = vectors[found]
    scaled = known * (_VECTOR_STD / max(known.std(), 1e-6))
    embedding.words.weight.data[1:][torch.from_numpy(found)] = torch.from_numpy(scaled).float()
