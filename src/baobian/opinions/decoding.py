"""From the heads' outputs for one window to its opinions, as runs of tokens."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from baobian.model.heads import BEGINS, INSIDE
from baobian.model.runtime import sigmoid
from baobian.text.aligned import Offsets

Vector = NDArray[np.float32]

_MIN_PEAK, _MIN_INSIDE = 0.48, 0.35  # a run needs one token above the first, and reaches as far as the second
_MIN_LINK, _MIN_FURTHER_LINK = -0.5, 1.0  # logits, for an opinion's best term and for any other
_TERM_SPREAD = 1.2  # a term reaches as far as its tokens' logits are this near to its best
_MAX_TERM_TOKENS = 6


class TokenOpinion(NamedTuple):
    """`tags` are probabilities, and `sides` logits."""

    words: Offsets
    term: Offsets | None
    tags: Vector
    sides: Vector
    about: Vector


def decode(
    outputs: Mapping[str, Vector], word_starts: NDArray[np.bool_], clauses: NDArray[np.int64]
) -> Iterator[TokenOpinion]:
    """The opinions in reading order.

    `word_starts` is false for a token that goes on with the word before it, and `clauses` numbers each token's clause.
    """
    tags, sides, about = sigmoid(outputs["tags"]), outputs["sides"], outputs["about"]
    for start, end in _runs(tags[:, INSIDE] > _MIN_INSIDE, word_starts, tags[:, BEGINS] > 0.5):
        if tags[start:end, INSIDE].max() < _MIN_PEAK:
            continue
        weights = tags[start:end, INSIDE] / tags[start:end, INSIDE].sum()
        own_tags, own_sides, own_about = (weights @ each[start:end] for each in (tags, sides, about))
        terms = _terms(weights @ outputs["links"][start:end], word_starts, clauses)
        for term in terms:
            # Words that judge two things may favour one and not the other, as a comparison does.
            side = sides[slice(*term)].mean(axis=0) if len(terms) > 1 else own_sides
            yield TokenOpinion((start, end), term, own_tags, side, (own_about + about[slice(*term)].mean(axis=0)) / 2)
        if not terms:
            yield TokenOpinion((start, end), None, own_tags, own_sides, own_about)


def _terms(links: Vector, word_starts: NDArray[np.bool_], clauses: NDArray[np.int64]) -> list[Offsets]:
    tokens, scores = np.arange(len(links)), links.copy()
    terms: list[Offsets] = []
    while scores[best := int(scores.argmax())] > (_MIN_FURTHER_LINK if terms else _MIN_LINK):
        near = (links > links[best] - _TERM_SPREAD) & (abs(tokens - best) < _MAX_TERM_TOKENS) & np.isfinite(scores)
        terms.append(next(run for run in _runs(near & (clauses == clauses[best]), word_starts) if run[1] > best))
        scores[slice(*terms[-1])] = -np.inf
    return sorted(terms)


def _runs(
    marked: NDArray[np.bool_], word_starts: NDArray[np.bool_], breaks: NDArray[np.bool_] | None = None
) -> list[Offsets]:
    """Runs of marked tokens, widened to whole words. A word that begins at a break begins a new run."""
    runs: list[Offsets] = []
    for token in np.flatnonzero(marked).tolist():
        if runs and token < runs[-1][1]:
            continue
        start, end = token, token + 1
        while start and not word_starts[start]:
            start -= 1
        while end < len(marked) and not word_starts[end]:
            end += 1
        if runs and runs[-1][1] == start and (breaks is None or not breaks[start]):
            start = runs.pop()[0]
        runs.append((start, end))
    return runs
