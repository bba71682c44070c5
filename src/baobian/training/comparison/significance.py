"""Whether a gap in accuracy is more than the luck of the test rows."""

import numpy as np
from numpy.typing import NDArray

_DRAWS = 100_000


def paired_p_value(differences: NDArray[np.float64]) -> float:
    """A two-sided sign-flip test of each row's difference in correctness. With one seed it is McNemar's exact test."""
    sizes, counts = np.unique(np.abs(differences).round(9), return_counts=True)
    # Rows of one size differ only in how many come up positive, so one draw flips them all.
    positives = np.random.default_rng(0).binomial(counts, 0.5, (_DRAWS, len(counts)))
    as_large = np.abs((2 * positives - counts) @ sizes) >= abs(differences.sum()) - 1e-4
    return float((as_large.sum() + 1) / (_DRAWS + 1))
