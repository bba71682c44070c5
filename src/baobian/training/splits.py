"""Stratified splits that keep a text's duplicates on one side."""

import re
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from baobian.errors import BaobianError, Parameter
from baobian.reviews import LabelledTexts
from baobian.text.normalise import normalise
from baobian.text.settings import TextSettings

_DEV_SHARE = 0.1
_MAX_DEV_ROWS = 5000
_PUNCTUATION = re.compile(r"[\W_]+")


def split_off_dev(data: LabelledTexts, seed: int) -> tuple[LabelledTexts, LabelledTexts]:
    """A tenth of each label, or less of a large file. A label with one text keeps it for training."""
    share = min(_DEV_SHARE, _MAX_DEV_ROWS / len(data.texts))
    is_dev = np.zeros(len(data.texts), bool)
    for groups in _groups_by_label(data, seed):
        # Counted in distinct texts, and never the commonest: a thousand rows of 好评 must not be the whole dev set.
        groups.remove(max(groups, key=len))
        for rows in groups[: max(1, round(share * (len(groups) + 1)))]:
            is_dev[rows] = True
    if not is_dev.any():
        raise BaobianError(
            "No label has two different texts, so none can be set aside to check the training.\n"
            "Add more rows, or give a second table with ",
            Parameter("dev"),
            ".",
        )
    return select(data, np.flatnonzero(~is_dev)), select(data, np.flatnonzero(is_dev))


def assign_folds(data: LabelledTexts, n_folds: int, seed: int) -> NDArray[np.int64]:
    """Each row's fold."""
    folds = np.zeros(len(data.texts), np.int64)
    for number, rows in enumerate(rows for groups in _groups_by_label(data, seed) for rows in groups):
        folds[rows] = number % n_folds
    return folds


def select(data: LabelledTexts, rows: NDArray[np.int64]) -> LabelledTexts:
    return LabelledTexts([data.texts[row] for row in rows], data.targets[rows], data.labels)


def duplicate_key(text: str) -> str:
    """Equal for texts that differ only in script, width, case, spacing or punctuation."""
    folded = normalise(text, TextSettings()).text.casefold()
    return _PUNCTUATION.sub("", folded) or folded


def _groups_by_label(data: LabelledTexts, seed: int) -> list[list[list[int]]]:
    """For each label, its groups of duplicate rows, shuffled. A group with several labels goes by its first."""
    groups = defaultdict(list)
    for row, text in enumerate(data.texts):
        groups[duplicate_key(text)].append(row)
    ordered, by_label = list(groups.values()), defaultdict(list)
    for index in np.random.default_rng(seed).permutation(len(ordered)):
        by_label[data.targets[ordered[index][0]]].append(ordered[index])
    return list(by_label.values())
