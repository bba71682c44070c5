"""The stretches of a trend that have no reviews."""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate.trend import Trend
from baobian.reporting.periods import first_days, period_numbers


class Gap(NamedTuple):
    """A trend lists only the first few periods of a long gap, so `length` can exceed their number.

    Attributes:
        before: With `after`, the indices of the periods with reviews on either side.
        first: With `last`, the first days of its first and last period.
    """

    before: int
    after: int
    first: date
    last: date
    length: int


def find_gaps(trend: Trend) -> list[Gap]:
    numbers = period_numbers(np.array([period.start for period in trend.periods], "datetime64[D]"), trend.unit)
    previous = first_days(numbers - 1, trend.unit).tolist()
    used = [index for index, period in enumerate(trend.periods) if period.counts.rows]
    return [
        Gap(before, after, trend.periods[before + 1].start, previous[after], int(numbers[after] - numbers[before]) - 1)
        for before, after in pairwise(used)
        if after - before > 1
    ]
