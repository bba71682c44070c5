"""The words that opinions use for their subjects."""

import re
from collections import Counter
from functools import lru_cache

import numpy as np

from baobian.text.normalise import fold
from baobian.themes.opinions import Opinions
from baobian.themes.space import MIN_SUBJECT

_DETERMINER = re.compile(
    r"^(?:(?:the|an?|this|that|these|those|my|our|your|their|its) |[这那][个款家种台次些]|[你我他]们的?)+",
    re.IGNORECASE,
)
_PRONOUN = re.compile(r"it|they|them|this|that|these|those|you|he|she|one|thing|everything|[它他她你][们]?|这|那|")
_PLURAL = re.compile(r"(?<=[a-z]{2})(?:(?<=ss|sh|ch)es|(?<![sui])s)$|(?<=\bad)s$")
_MIN_VENTING = 0.4  # of the opinions on a term, for it to be a name of the whole product


def bare(term: str) -> str:
    """Without "the", 这个 and the like."""
    return _DETERMINER.sub("", term)


@lru_cache(maxsize=2**16)
def term_key(term: str) -> str:
    """Equal for "The batteries" and "battery". A pronoun's is blank."""
    key = bare(fold(term).lower().strip())
    return "" if _PRONOUN.fullmatch(key) else _PLURAL.sub("", re.sub(r"(?<=[a-z]{2})ies$", "y", key))


def product_names(opinions: Opinions) -> set[str]:
    """The keys of the terms that stand for the whole product. They give themselves away in "great app" and 垃圾空调."""
    keys = np.fromiter(map(term_key, opinions.term), object)
    counts, venting = Counter(keys), Counter(keys[opinions.subject < MIN_SUBJECT])
    return {key for key, count in venting.items() if key and count >= _MIN_VENTING * counts[key]}
