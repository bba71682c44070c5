"""How two networks combine: the second is consulted only where the first is likely to be wrong."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct, field
from numpy.typing import ArrayLike, NDArray

Probability = Annotated[float, Meta(ge=0, le=1)]
Figures = dict[str, dict[str, float]]  # data set -> metric -> value


class Cascade(Struct, frozen=True, kw_only=True):
    """`second` joins in as the confidence of `first` falls from `upper` to `lower`, where it has `weight`.

    Attributes:
        short: A text of fewer tokens costs `second` little, so the doubt of `first` counts `short / tokens` times.
        longest: A text of more tokens would cost `second` too much, and is left to `first`.
        learned: The doubt is the `deferral` output of `first`, and not one less its highest probability.
    """

    first: str
    second: str
    upper: Probability = field(name="sure")
    lower: Probability = field(name="unsure")
    weight: Probability = field(name="share")
    short: Annotated[int, Meta(ge=0)] = 0
    longest: Annotated[int, Meta(ge=1)] | None = None
    learned: bool = False
    scores: Figures = {}

    def weights(self, doubt: NDArray[np.float64], lengths: ArrayLike) -> NDArray[np.float64]:
        """The weight of `second` in each text. It rises from zero without a step, so rounding can't flip a result."""
        confidence = 1 - doubt * np.maximum(1, self.short / np.asarray(lengths))
        ramp = (self.upper - confidence) / (self.upper - self.lower)
        return np.where(np.greater(lengths, self.longest or np.inf), 0, self.weight * ramp.clip(0, 1))
