"""Named aspects, from a built-in set or a user's own, laid over the opinions that the encoder finds."""

from baobian.aspects.choice import choose_aspects
from baobian.aspects.judging import Aspect, find_aspects, verdicts
from baobian.aspects.sets import AspectSet, load_set

__all__ = ["Aspect", "AspectSet", "choose_aspects", "find_aspects", "load_set", "verdicts"]
