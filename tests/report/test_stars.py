from collections import Counter

import pytest

from baobian import BaobianError
from baobian.tables.stars import read_stars


def stars(*spellings):
    reading = read_stars(Counter(spellings), "The column")
    return [reading.stars.get(each) for each in spellings], reading.top


@pytest.mark.parametrize(
    "spelling", ["4", "4.0", "4,0", "4星", "四星", "4分", "4.0 out of 5 stars", "sml-str40", "推荐", "★★★★☆"]
)
def test_each_spelling_gives_four_of_five(spelling):
    assert stars(spelling) == ([4], 5)


def test_ratings_out_of_ten_are_halved():
    assert stars("1", "4", "5", "6", "7", "9.6", "10") == ([1, 2, 3, 3, 4, 5, 5], 10)
    assert stars("4/10") == ([2], 10)


def test_zero_and_blank_are_unrated():
    assert stars("5", "0", "0.0", "", "N/A", "sml-str0", "0星") == ([5, *[None] * 6], 5)


def test_a_row_of_totals_is_unrated():
    assert stars("5", "4", "3", "12") == ([5, 4, 3, None], 5)


def test_one_slip_does_not_change_the_scale():
    assert read_stars({"5": 60, "1": 39, "7": 1}, "").stars == {"5": 5, "1": 1}


@pytest.mark.parametrize("values", [["3", "17", "240"], ["0.93", "-0.5"], ["kettle"], ["0", ""]])
def test_other_columns_are_refused(values):
    with pytest.raises(BaobianError, match=r"(?s)does not hold stars.*stars="):
        stars(*values)
