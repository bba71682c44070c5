import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.tables.date_spellings import Dated, read_date, tidy
from baobian.tables.dates import read_dates, read_day

FIRST_OF_MARCH = date(2026, 3, 1)
SPELLINGS = """\
2026-03-01 | 2026/3/1 | 2026.3.1 | 2026年3月1日 | 2026 年 3 月 1 日 | 26年3月1日 | ２０２６／３／１
2026年03月01日 09:30 | 20260301 | 20260301.0 | 20260301093000 | 202603010930 | 20260301T093000Z
20260301 09:30 | '2026-03-01 | 2026-03-01T23:30:00.123-08:00 | 2026-03-01 00:00:00
2026/3/1 下午 3:00 | 发表于 2026-03-01 | 1 Mar 2026 | 01-Mar-26 | 1st of March, 2026 | March 1, 2026
Mar. 1st 2026 | 01MAR2026 | 2026-Mar-01 | 1-3月-26
Reviewed in the United States on March 1, 2026 | Sunday, March 1, 2026 9:30 AM
Sun, 01 Mar 2026 09:30:00 GMT | Sun Mar 01 09:30:00 +0800 2026 | 9:30 AM - 1 Mar 2026
09:30 Mar 1, 2026 | 46082 | 46082.75 | 46082,75 | 1772357400 | 1772357400.5 | 1772357400000
1772357400000000000 | 1.7723574E+12"""


def days(*spellings, **options):
    dates = read_dates(spellings, "The column", **options)
    return [dates[each].day.isoformat() if each in dates else None for each in spellings]


@pytest.mark.parametrize("spelling", re.split(r" \| |\n", SPELLINGS))
def test_each_spelling_gives_the_day(spelling):
    assert read_dates([spelling], "") == {spelling: Dated(FIRST_OF_MARCH)}


@pytest.mark.parametrize("spelling", ["2026-03", "2026年3月", "March 2026", "Stayed in Mar 2026", "202603", "03/2026"])
def test_a_month_is_not_taken_for_its_first_day(spelling):
    assert read_dates([spelling], "") == {spelling: Dated(FIRST_OF_MARCH, month_only=True)}


@pytest.mark.parametrize(
    "spelling",
    ["", "n/a", "0", "5", "2026", "2026-02-30", "1970-01-01", "0000-00-00", "9999-12-31", "昨天收到的", "9" * 400],
)
def test_what_is_no_date_is_left_undated(spelling):
    assert days("2026-03-01", spelling) == ["2026-03-01", None]


def test_one_plain_date_settles_the_order_of_the_rest():
    assert days("01/03/2026", "13/03/2026") == ["2026-03-01", "2026-03-13"]
    assert days("01/03/2026 09:30", "03/13/2026") == ["2026-01-03", "2026-03-13"]
    assert days("1.3.26", "31.3.26") == ["2026-03-01", "2026-03-31"]
    assert days("26/3/1", "26/3/31") == ["2026-03-01", "2026-03-31"]
    assert days("03/03/2026", "2026-01-02") == ["2026-03-03", "2026-01-02"]


def test_an_open_order_names_the_flag():
    with pytest.raises(BaobianError, match=r'(?s)"01/03/2026".*date_order=.dmy. or date_order=.mdy.\.'):
        days("01/03/2026", "02/03/2026")
    assert days("01/03/2026", order="dmy") == ["2026-03-01"]
    assert days("01/03/2026", order="mdy") == ["2026-01-03"]


def test_mixed_orders_are_refused_with_one_of_each():
    with pytest.raises(BaobianError, match=r'(?s)mixes.*"13/03/2026".*"03/14/2026".*date_order='):
        days("13/03/2026", "01/03/2026", "03/14/2026")


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("3天前", "2026-03-07"),
        ("昨天 12:30", "2026-03-09"),
        ("5小时前", "2026-03-10"),
        ("Edited 2 weeks ago", "2026-02-24"),
        ("a month ago", "2026-02-01"),
        ("3个月前", "2025-12-01"),
        ("03-01", "2026-03-01"),
        ("12-25 08:00", "2025-12-25"),
        ("3月1日", "2026-03-01"),
        ("Mar 1", "2026-03-01"),
    ],
)
def test_relative_dates_need_the_day_of_the_export(spelling, expected):
    with pytest.raises(BaobianError, match="as_of="):
        days("2026-01-01", spelling)
    assert days(spelling, as_of=date(2026, 3, 10)) == [expected]


def test_a_column_without_dates_is_refused():
    with pytest.raises(BaobianError, match=r'(?s)no dates: it has "kettle".*date='):
        days("kettle", "lamp")


def test_a_typed_day_is_read_or_refused():
    assert read_day("2026/3/1", "as_of") == FIRST_OF_MARCH
    with pytest.raises(BaobianError, match="as_of= cannot read"):
        read_day("01/03/2026", "as_of")


@settings(derandomize=True, max_examples=60)
@given(
    st.dates(date(2002, 1, 1), date(2090, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y", "%d/%m/%Y", "%Y年%m月%d日"]),
)
def test_any_day_survives_being_written(day, form):
    assert read_date(tidy(day.strftime(form)), "dmy", None) == Dated(day)


@settings(derandomize=True, max_examples=200)
@given(st.text("0123456789٣²-/.: 年月日天前mare+", max_size=14))
def test_any_text_is_a_plausible_date_or_none(text):
    dated = read_date(tidy(text), "mdy", FIRST_OF_MARCH)
    assert dated is None or 1990 <= dated.day.year < 2100
