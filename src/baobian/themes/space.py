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
MIN_CERTAINTY = 0.55  # of being an opinion, and on its side; one with less counts only where its review agrees with it
MIN_PRAISE = 0.5  # praise with less certainty joins no theme, as it may be a complaint in a glowing review
MIN_THEME_SUBJECT = 0.65  # a cluster with less on average is venting
MIN_VENTING = 0.25  # a word with this share of its uses in venting is a mood, or the product's own name

SAME_THEME = 0.55  # the mean cosine between two clusters, for them to be one theme
SAME_IN_TRANSLATION = 0.6  # between the centres of a Chinese and an English cluster
NEAR_THEME = 0.5  # between an opinion and a theme's members, for a stray to join them
MIN_FIT = 0.4  # that cosine, for a complaint to stay or move there, once the next three have adjusted it
NAME_BONUS = 0.35  # added if it uses a word of the theme's name
WORD_BONUS = 0.2  # or a word that is mostly used on that theme
DOUBT_COST = 0.6  # taken away for each unit of certainty that it lacks
SHARED_WORD = 0.3  # among the strays that share a word, for them to be a theme
SAME_IN_SHORT = 0.45  # between the centres of two clusters, if one's name begins the other's: "mic", "microphone"
SAME_ISSUE = 0.5  # between two clusters' wordings, for them to be one issue
LIKE_EXAMPLE = 0.62  # between an opinion and an example phrase
LIKE_ASPECT = 0.45  # between a theme and the name of a built-in aspect
LENDING_MARGIN = 0.1  # by which that name's topic may fit the theme worse than its own name's does

CENTRING = 0.8  # how much of the mean of all the opinions is taken from each
ISSUE_CENTRING = 0.5  # and how much of a theme's mean wording, for its issues
TERM_PULL = 0.15  # the weight of a term's mean vector in each of its opinions'
PRODUCT_PUSH = 0.8  # and how much of it is taken away instead, if the term is the product's own name
WORD_PULL = 1.0  # the weight of any other word's mean vector, for each unit of that mean's length

_TOPIC_WEIGHT = 0.7
SCALE = 127  # the length of a packed vector


def pack(about: NDArray[Any]) -> NDArray[np.int8]:
    """Unit vectors in a byte for each number, which moves a cosine by less than 0.01."""
    return np.rint(directions(about, _TOPIC_WEIGHT) * SCALE).astype(np.int8)


def unit(vectors: NDArray[Any]) -> Vectors:
    """A vector of zeros stays so."""
    floats = vectors.astype(np.float32)
    floats /= np.sqrt(np.einsum("...i,...i", floats, floats))[..., None].clip(min=1e-6)
    return floats


def topics(vectors: NDArray[Any]) -> Vectors:
    """The part that tells what is spoken of, in whatever words."""
    return unit(vectors[:, :TOPIC_WIDTH])


def wordings(packed: NDArray[np.int8]) -> Vectors:
    """The part that tells what is said, as against what it is said of."""
    return unit(packed[:, TOPIC_WIDTH:])
