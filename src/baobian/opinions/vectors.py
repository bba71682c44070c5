"""Compare what opinions and phrases are about."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from baobian.model.heads import TOPIC_WIDTH


def directions(about: NDArray[Any], topic_weight: float = 0.7) -> NDArray[np.float32]:
    """Unit vectors, whose product is the cosine of the topics at `topic_weight`, and of the wordings for the rest."""
    halves = np.split(about.astype(np.float32), [TOPIC_WIDTH], axis=-1)
    scaled = [
        half * weight**0.5 / np.linalg.norm(half, axis=-1, keepdims=True).clip(min=1e-6)
        for half, weight in zip(halves, (topic_weight, 1 - topic_weight), strict=True)
    ]
    return np.concatenate(scaled, axis=-1)
