"""How a long job tells its caller how far it has come."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the work done so far and the total, in rows or training steps. Raising `Cancelled` stops the job.
Progress: TypeAlias = Callable[[int, int], object]
