"""The words that opinions use for their subjects."""

import re
from functools import lru_cache

from baobian.text.normalise import fold

_DETERMINER = re.compile(r"^(?:(?:the|an?|this|that|these|those|my|our|your|their|its) |(?:这|那)[个款家种台次些])+")
_PLURAL = re.compile(r"(?<=[a-z]{2})(?:(?<=ss|sh|ch)es|(?<![su])(?<!i)s)$")


@lru_cache(maxsize=2**16)
def term_key(term: str) -> str:
    """Equal for "The batteries" and "battery"."""
    key = _DETERMINER.sub("", fold(term).lower())
    return _PLURAL.sub("", re.sub(r"(?<=[a-z]{2})ies$", "y", key))
