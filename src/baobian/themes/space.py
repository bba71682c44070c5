"""The vectors that themes are found in, and every threshold on their cosines."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from baobian.model.heads import TOPIC_WIDTH
from baobian.opinions.vectors import directions

Vectors: TypeAlias = NDArray[np.float32]
Embed: TypeAlias = Callable[[Sequence[str]], Vectors]  # as `OpinionReader.embed`

NONE = -1  # in an array of indices
MAX_OTHER = 0.5  # an opinion with more is about a rival or a former product
MIN_SUBJECT = 0.5  # an opinion with less is venting

SAME_THEME = 0.55  # the mean cosine between two clusters, for them to be one theme
NEAR_THEME = 0.45  # between an opinion and a theme's members, for a stray to join them
SAME_ISSUE = 0.55  # between two clusters' wordings, for them to be one issue
LIKE_EXAMPLE = 0.6  # between an opinion and an example phrase
LIKE_ASPECT = 0.5  # between a theme and the name of a built-in aspect

TERM_PULL = 0.5  # the weight of a term's mean vector in each of its opinions'

_TOPIC_WEIGHT = 0.7
_SCALE = 127


def pack(about: NDArray[Any]) -> NDArray[np.int8]:
    """Unit vectors in a byte for each number, which moves a cosine by less than 0.01."""
    return np.rint(directions(about, _TOPIC_WEIGHT) * _SCALE).astype(np.int8)


def unit(vectors: NDArray[Any]) -> Vectors:
    """A vector of zeros stays so."""
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.einsum("...i,...i", floats, floats))[..., None].clip(min=1e-6)
    return floats


def wordings(packed: NDArray[np.int8]) -> Vectors:
    """The part that tells what is said, as against what it is said of."""
    return unit(packed[:, TOPIC_WIDTH:])
