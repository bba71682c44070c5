"""Learn from an export what its own words are about, and let that correct each opinion's vector.

The encoder has never seen "matchmaking" or 挂机, and guesses differently in each sentence. The mean over all the
opinions that use a word is steadier. That of a word used of many subjects is short, and so it pulls little.
"""

import re
from collections import Counter
from collections.abc import Container
from itertools import chain, pairwise

import numpy as np

from baobian.opinions.opinion import MIN_SUBJECT
from baobian.text.normalise import fold
from baobian.text.scripts import HAN
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.space import CENTRING, PRODUCT_PUSH, SCALE, TERM_PULL, WORD_PULL, Vectors, unit
from baobian.themes.terms import term_key

MAX_SAMPLE = 20_000  # opinions that the words are learnt from

_PRIOR_OPINIONS = 100  # the mean of far fewer is their commonest theme, and is hardly taken away
_PRIOR_USES = 3
_STEM = re.compile(r"\b[a-z]{3,5}")
_CHINESE = re.compile(f"[{HAN}]+")
_TERM = "="  # before a term's key, to tell it from a stem


class Smoothed:
    """Gives the vectors of the opinions at some indices.

    What all the opinions have in common is taken away, since that is the export's subject and no theme.
    So is what those on the product's own name have in common.
    """

    def __init__(self, opinions: Opinions, products: Container[str]) -> None:
        sample = opinions.in_order(opinions.subject >= MIN_SUBJECT)[:MAX_SAMPLE]
        directions = opinions.directions(sample)
        total = directions.sum(axis=0)
        common = total * CENTRING / (len(sample) + _PRIOR_OPINIONS)
        used = [_features(opinions, index) for index in sample.tolist()]
        counts = {feature: count for feature, count in Counter(chain.from_iterable(used)).items() if count > 1}
        codes = {feature: code for code, feature in enumerate(counts)}
        means = np.zeros((len(codes), len(common)), np.float32)
        for features, vector in zip(used, directions - total / max(1, len(sample)), strict=True):
            means[[codes[each] for each in features if each in codes]] += vector
        means /= np.array(list(counts.values()), np.float32)[:, None] + _PRIOR_USES
        pulls = means * WORD_PULL * np.linalg.norm(means, axis=1, keepdims=True)
        for feature, code in codes.items():
            if feature.startswith(_TERM):
                pulls[code] = means[code] * (-PRODUCT_PUSH if feature[1:] in products else TERM_PULL)

        self._packed = np.empty_like(opinions.vectors)
        for index, packed in enumerate(opinions.vectors):
            own = [codes[each] for each in _features(opinions, index) if each in codes]
            vector = packed / SCALE - common + pulls[own].sum(axis=0)
            self._packed[index] = np.rint(vector * SCALE / max(1e-6, float(np.linalg.norm(vector))))

    def __call__(self, indices: Indices) -> Vectors:
        return unit(self._packed[indices])


def _features(opinions: Opinions, index: int) -> list[str]:
    """Its term, the first letters of its English words, and its Chinese characters alone and in pairs."""
    phrase, term = fold(opinions.phrase[index]).lower(), term_key(opinions.term[index])
    chinese = (each for run in _CHINESE.findall(phrase) for each in (*run, *map("".join, pairwise(run))))
    return list(dict.fromkeys([*([_TERM + term] if term else []), *_STEM.findall(phrase), *chinese]))
