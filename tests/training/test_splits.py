import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.reviews import LabelledTexts
from baobian.training.splits import assign_folds, duplicate_key, split_off_dev
from tests.toy_data import LABELS


def labelled(rows):
    return LabelledTexts([text for text, _ in rows], np.array([target for _, target in rows]), LABELS)


def test_dev_has_a_tenth_of_each_label():
    train, dev = split_off_dev(labelled([(f"text {n}", int(n < 100)) for n in range(1000)]), seed=0)
    assert np.bincount(dev.targets).tolist() == [90, 10]
    assert len(train.texts) == 900


def test_spellings_of_one_text_are_duplicates():
    assert duplicate_key("質量很好！ Good") == duplicate_key("质量很好,ＧＯＯＤ")
    assert duplicate_key("😀") != duplicate_key("😡")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.tuples(st.text("abAB !", min_size=1, max_size=3), st.integers(0, 1)), max_size=60), st.integers(0, 9)
)
def test_no_row_is_lost_and_duplicates_stay_on_one_side(rows, seed):
    data = labelled([("one", 0), ("two", 0), *rows])
    train, dev = split_off_dev(data, seed)
    assert sorted(train.texts + dev.texts) == sorted(data.texts)
    assert not set(map(duplicate_key, train.texts)) & set(map(duplicate_key, dev.texts))
    assignments = set(zip(map(duplicate_key, data.texts), assign_folds(data, 3, seed), strict=True))
    assert len(assignments) == len(set(map(duplicate_key, data.texts)))


def test_a_labels_only_text_is_kept_for_training():
    train, _ = split_off_dev(labelled([("a", 0), ("b", 0), ("c", 1)]), seed=0)
    assert "c" in train.texts


def test_too_few_texts_get_a_message():
    with pytest.raises(BaobianError, match="dev="):
        split_off_dev(labelled([("a", 0), ("A", 0), ("c", 1)]), seed=0)
