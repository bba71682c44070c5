"""A tokeniser and an untrained network for a recipe and its texts."""

import logging
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import torch

from baobian.errors import BaobianError, Parameter
from baobian.formatting import pluralize
from baobian.nn.classifier import TextNetwork
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.text.parsed import ParsedTokeniser
from baobian.text.parser import Parser
from baobian.text.tokeniser import Tokeniser
from baobian.text.vocabulary import UNKNOWN, Vocabulary
from baobian.text.words import WordTokeniser
from baobian.training.extra_words import ExtraWords
from baobian.training.memory import check_weights_fit
from baobian.training.recipe import Recipe
from baobian.training.vectors import BUNDLED, Vectors, Wanted, pretrained_vectors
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
    extra_words: ExtraWords | None = None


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
    counts, corpus = _count_features(tokeniser, texts)
    # A word seen once is worth keeping if it brings a vector with it.
    min_count = 1 if resources.vectors else settings.min_count
    tokeniser.vocabularies = {
        name: Vocabulary.commonest(own, min_count=min_count, limit=settings.max_entries) for name, own in counts.items()
    }

    words = tokeniser.vocabularies["words"].entries
    vectors: dict[str, Vectors] = {}
    if resources.vectors:
        wanted = Wanted(words, settings.extra_words, tokeniser.as_token)
        vectors = pretrained_vectors(resources.vectors, wanted, bundled_width=settings.width)
        width = len(next(iter(vectors.values())))
        recipe = msgspec.structs.replace(recipe, embedding=msgspec.structs.replace(settings, width=width))
        origins.append(_coverage(resources.vectors, vectors, words, counts["words"]))
    with torch.device("meta"):
        check_weights_fit(build_network(recipe, tokeniser.sizes, n_labels), torch.device("cpu"))
    if not resources.vectors and settings.word2vec != "none" and words:
        logger.info("Learning word vectors (%s).", settings.word2vec)
        learnt = learn_vectors(corpus, words, width=settings.width, skipgram=settings.word2vec != "cbow", seed=seed)
        vectors = dict(zip(words, learnt, strict=True))

    torch.manual_seed(seed)
    model = build_network(recipe, tokeniser.sizes, n_labels)
    extra_words = _set_vectors(model.embed, tokeniser, vectors) if vectors else None
    return TrainingSetup(recipe, tokeniser, model, origins, extra_words=extra_words)


def _count_features(tokeniser: WordTokeniser, texts: Sequence[str]) -> tuple[dict[str, Counter[str]], list[list[str]]]:
    """Each feature's counts, and each text's words. A string for every token would outweigh the network."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    corpus = []
    for features in tokeniser.features([tokeniser.normalise(text) for text in texts]):
        for name, values in features.items():
            counts[name].update(values)
        corpus.append(list(map(sys.intern, features["words"])))
    return counts, corpus


def _coverage(source: str, vectors: dict[str, Vectors], words: Sequence[str], counts: Counter[str]) -> str:
    covered = [word for word in words if word in vectors]
    name = "the bundled encoder" if source == BUNDLED else Path(source).name
    coverage = (
        f"Word vectors from {name} cover {len(covered) / len(words):.1%} of the {len(words):,} words, "
        f"and {sum(counts[word] for word in covered) / counts.total():.1%} of their uses."
    )
    n_extra = len(vectors) - len(covered)
    return f"{coverage} The model also keeps {pluralize(n_extra, 'other word')}." if n_extra else coverage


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


def _set_vectors(embedding: TokenEmbedding, tokeniser: WordTokeniser, vectors: dict[str, Vectors]) -> ExtraWords | None:
    """Set the vocabulary's rows, and return the words outside it, if there are any."""
    ids, table = np.array(tokeniser.vocabularies["words"].ids(vectors)), np.array(list(vectors.values()))
    known = ids != UNKNOWN
    table *= _VECTOR_STD / max(table[known].std(), 1e-6)  # one scale for every source, so one learning rate suits all
    embedding.words.weight.data[torch.from_numpy(ids[known])] = torch.from_numpy(table[known])
    others = list(compress(vectors, ~known))
    return ExtraWords(tokeniser, others, table[~known], ids[known], table[known]) if others else None
