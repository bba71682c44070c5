"""Place complaints by their words as well as by their vectors.

The encoder knows nothing of many an export's subjects, so its vectors alone misplace them or leave them out. A
complaint that uses a theme's own word is on that theme far more often than one that merely lies near it.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from baobian.themes.cluster import CHUNK, means
from baobian.themes.opinions import Indices, Opinions
from baobian.themes.smoothing import Smoothed
from baobian.themes.space import DOUBT_COST, MIN_FIT, NAME_BONUS, NONE, SHARED_WORD, WORD_BONUS, Vectors
from baobian.themes.terms import content_words, word_key
from baobian.themes.theme import Theme, Themes

_MAX_MEMBERS = 1000  # of a theme, for its centre
_MIN_USES = 3  # of a word in one theme, for it to point there
_MIN_OWNED = 0.6  # and their share of all its uses
_MIN_NAME_OWNED = 0.3  # or that share, if it is one of several in that theme's name
_MIN_REVIEWS = 4  # that use a word in no theme, for it to start one
_MIN_STRAY = 0.5  # and their share of all its uses
_MIN_STRAY_SHARE = 0.002  # and of all the complaints
_MIN_AS_TERM = 0.3  # of those strays, that judge the thing that it names
_LOYALTY = 0.05  # what a complaint must gain by moving


class ComplaintWords:
    """The keys of the content words in each complaint, less the product's own names."""

    def __init__(self, opinions: Opinions, vectors: Smoothed, products: Iterable[str]) -> None:
        self._opinions, self._vectors, passed_over = opinions, vectors, set(map(word_key, products))
        self._words = {
            index: [sys.intern(key) for key in _keys(opinions.phrase[index]) if key not in passed_over]
            for index in opinions.in_order(opinions.side < 0).tolist()
        }
        self._uses = Counter(key for own in self._words.values() for key in own)

    def place(self, themes: Themes, assigned: Indices, free: Indices) -> Indices:
        """The theme of each `free` complaint, or `NONE`. It moves only to a theme whose word it uses."""
        opinions, placed = self._opinions, np.full(len(free), NONE, np.int32)
        blamed = np.isin(np.arange(len(themes)), assigned[opinions.side < 0])  # praise may have named the others
        if not blamed.any():
            return placed
        members = [opinions.in_order(assigned == index)[:_MAX_MEMBERS] for index in range(len(themes))]
        centres, pointers = means(self._vectors, members), self._pointers(themes, assigned)
        for first in range(0, len(free), CHUNK):
            indices = free[first : first + CHUNK]
            bonus = np.array([self._bonus(index, pointers, len(themes)) for index in indices.tolist()])
            is_own = assigned[indices, None] == np.arange(len(themes))
            fit = self._vectors(indices) @ centres.T + bonus - DOUBT_COST * (1 - opinions.certainty[indices, None])
            fits = (fit >= MIN_FIT) & blamed & (is_own | (bonus > 0))
            best = ((fit + _LOYALTY * is_own) * fits).argmax(axis=1)
            placed[first : first + CHUNK] = np.where(fits.any(axis=1), best, NONE)
        return placed

    def clusters(self, strays: Indices) -> Iterator[Indices]:
        """Complaints of no theme that share a subject's word, which few others use. The largest comes first."""
        opinions, users, taken = self._opinions, defaultdict[str, list[int]](list), set[int]()
        for index in strays.tolist():
            for key in self._words[index]:
                users[key].append(index)
        fewest = max(_MIN_REVIEWS, _MIN_STRAY_SHARE * len(self._words))
        for key in sorted(users, key=lambda key: (-len(users[key]), key)):
            cluster = np.array([index for index in users[key] if index not in taken], np.intp)
            if len(cluster) < _MIN_STRAY * self._uses[key] or opinions.reviews(cluster) < fewest:
                continue
            as_term = np.mean([key in _keys(term) for term in opinions.term[cluster]])
            if as_term >= _MIN_AS_TERM and _mean_cosine(self._vectors(cluster)) >= SHARED_WORD:
                taken.update(cluster.tolist())
                yield cluster

    def _pointers(self, themes: Themes, assigned: Indices) -> dict[str, dict[int, float]]:
        """For each word, the themes that it points to, and how strongly."""
        owned = Counter((key, int(assigned[index])) for index, own in self._words.items() for key in own)
        pointers: dict[str, dict[int, float]] = defaultdict(dict)
        for (key, theme), count in owned.items():
            if theme != NONE and count >= max(_MIN_USES, _MIN_OWNED * self._uses[key]):
                pointers[key][theme] = WORD_BONUS
        for index, theme_names in enumerate(map(_names, themes)):
            for keys in map(_keys, theme_names):
                for key in keys:
                    if owned[key, index] >= (1 if len(keys) == 1 else max(1, _MIN_NAME_OWNED * self._uses[key])):
                        pointers[key][index] = NAME_BONUS
        return pointers

    def _bonus(self, index: int, pointers: dict[str, dict[int, float]], themes: int) -> Vectors:
        bonus = np.zeros(themes, np.float32)
        for key in self._words[index]:
            for theme, weight in pointers.get(key, {}).items():
                bonus[theme] = max(bonus[theme], weight)
        return bonus


def _keys(phrase: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(word_key, content_words(phrase)))))


def _names(theme: Theme) -> list[str]:
    """Its examples begin with the words that it was found by, which a built-in name may lack."""
    return [*theme.names.values(), *(each for each in theme.examples if list(content_words(each)) == [each])]


def _mean_cosine(vectors: Vectors) -> float:
    total = vectors.sum(axis=0)
    return float(total @ total - len(vectors)) / (len(vectors) * (len(vectors) - 1))
