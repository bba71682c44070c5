"""Find words as the model reads them: whatever the letter case, the apostrophe or the Chinese script."""

from collections.abc import Sequence

import numpy as np

from baobian.reporting.columnar import Mask
from baobian.text.normalise import fold


def searchable(text: str) -> str:
    """Too slow to do to every review at each search, so a project stores the result."""
    return fold(text).lower()


def holding(query: str, texts: Sequence[str]) -> Mask:
    """The `searchable` texts that hold every word of the query."""
    found = np.ones(len(texts), bool)
    for word in set(searchable(query).split()):
        found[found] = [word in texts[index] for index in np.flatnonzero(found).tolist()]
    return found
