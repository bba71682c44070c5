"""Which texts are most worth an answer."""

import numpy as np
from numpy.typing import NDArray

from baobian.model.probe import Vectors


def rank_by_doubt(probabilities: Vectors, suspect: NDArray[np.bool_] | None = None, seed: int = 0) -> NDArray[np.intp]:
    """The rows' indices, drawn without replacement in proportion to the model's doubt of each.

    The doubt is one less the gap between the two likeliest labels. A strict order would show a probe only the border
    that the model has now, and never the mistakes that it is fairly sure of. Adding rows keeps the others' order.

    Args:
        suspect: The rows whose verdict something else speaks against, such as their stars. Their gap counts a quarter.
    """
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    gap = (first - second) * (1 if suspect is None else np.where(suspect, 0.25, 1))
    waits = np.random.default_rng(seed).exponential(size=len(gap))  # Efraimidis and Spirakis, 2006
    return np.argsort(waits / (1 - gap).clip(min=1e-6), kind="stable")
