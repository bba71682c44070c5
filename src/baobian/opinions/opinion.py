"""What the encoder finds in a text."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from baobian.prediction import Prediction

MIN_SUBJECT = 0.5  # an opinion with less is venting
_MAX_OTHER = 0.5


@dataclass(frozen=True, slots=True)
class Opinion:
    """One judgement of one thing. Offsets index the caller's own string.

    Attributes:
        start: With `end`, the words that judge.
        term_start: With `term_end`, what they judge; None where that is only implied.
        prediction: Whether this opinion is negative, neutral or positive, read in its context.
    """

    start: int
    end: int
    term_start: int | None
    term_end: int | None
    prediction: Prediction


@dataclass(frozen=True, slots=True)
class Finding:
    """An opinion, with what aspects and themes need of it.

    Attributes:
        certainty: The probability that its words are an opinion at all.
        subject: The probability that it has a subject, and is not praise or blame of the whole with no reason.
        other: The probability that it is about something other than the thing under review.
        harm: The probability that it tells of harm to a person.
        about: Its topic's vector, which is short where the topic is unclear, and then its wording's.
    """

    opinion: Opinion
    certainty: float
    subject: float
    other: float
    harm: float
    about: NDArray[np.float16] = field(compare=False)

    @property
    def is_venting(self) -> bool:
        return self.subject < MIN_SUBJECT

    @property
    def is_about_other(self) -> bool:
        """As when it judges a rival, or a former product."""
        return self.other > _MAX_OTHER
