"""The four MR reviews in Table 1 of Li, Qi and Yu (2021), each known by a few of its words, with its key words."""

import re
from collections.abc import Sequence

import numpy as np

from baobian.errors import BaobianError
from baobian.reviews import LabelledTexts
from baobian.training.splits import select

KEY_WORDS = {
    "act of cinematic penance": ("ambitious", "serious", "virtually", "wrong", "penance"),
    "unnecessary and clumsy last scene": ("unnecessary", "clumsy", "very", "bad"),
    "emotion is impressively true": ("impressively", "true", "hot-blooded"),
    "screenplay sabotages": ("sabotages", "almost", "stereotypes", "numbingly", "predictable"),
}


def find_examples(texts: Sequence[str]) -> list[str]:
    found = {clue: text for clue in KEY_WORDS for text in texts if clue in text}
    if missing := [clue for clue in KEY_WORDS if clue not in found]:
        raise BaobianError(
            f'The training split of en/mr lacks the review with "{missing[0]}".\nMake it with: python -m papers.splits'
        )
    return list(found.values())


def without_examples(data: LabelledTexts) -> LabelledTexts:
    """No model trains on them, so that its attention to them is not a memory."""
    return select(data, np.flatnonzero([not any(clue in text for clue in KEY_WORDS) for text in data.texts]))


def key_characters(text: str) -> set[int]:
    """Where a review's key words stand. A parser may cut one of them into several tokens."""
    words = next(words for clue, words in KEY_WORDS.items() if clue in text)
    return {index for word in re.finditer(rf"\b(?:{'|'.join(words)})\b", text) for index in range(*word.span())}
