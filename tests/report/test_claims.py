"""What the report says of time, stars and private details must be so."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian.reporting.contacts import mask_contacts, mask_name


@pytest.fixture
def months(table):
    """From January on, each month has `size` reviews, of which that many complain."""

    def months(*complaints, size=100):
        rows = [
            ["slow delivery" if number < count else "good", f"2026-{month:02}-{1 + number % 28:02}"]
            for month, count in enumerate(complaints, 1)
            for number in range(size)
        ]
        return table("text,date", rows)

    return months


def course(done):
    return done.figures["trend"]["negative"]["kind"]


def test_a_spike_that_is_over_is_called_so(report, months):
    done = report(months(2, 2, 2, 2, 2, 2, 40, 40, 0, size=60))
    told = "A spike in Jul 2026 to Aug 2026 is over: 67% negative then (80 of 120), and 0% from Sep 2026 on (0 of 60)."
    assert told in done.out.splitlines()
    assert done.kinds == ["overall", "fix_first", "complaints", "spike"]


def test_a_fresh_spike_is_never_getting_better(report, months):
    done = report(months(30, 30, 30, 30, 30, 30, 4, 4, 36))
    assert done.out.splitlines()[3] == (
        "It is getting worse: 36% negative from Sep 2026 on (36 of 100), up from 4.0% in Jul 2026 to Aug 2026 "
        "(8 of 200). Sep 2026 is the worst month so far."
    )


@pytest.mark.parametrize(
    ("complaints", "kind"),
    [
        ((5, 5, 60, 5, 5, 5, 5, 5, 5), "spike"),  # and not "better", for lying among the earlier months
        ((5, 5, 60, 5, 5, 5, 5, 5, 40), "worse"),
        ((20, 20, 20, 20, 20, 20, 28, 28, 14), "spike"),
        ((5, 5, 5, 5, 5, 5, 70, 70, 30), "easing"),
        ((5, 5, 5, 5, 5, 5, 40, 42, 38), "worse"),
        ((40, 40, 40, 40, 40, 40, 5, 6, 4), "better"),
        ((5, 9, 13, 17, 21, 25, 29, 33, 37), "worse"),
        ((20, 22, 18, 21, 19, 20, 22, 18, 21), "steady"),
    ],
)
def test_a_trend_is_told_from_its_latest_periods(report, months, complaints, kind):
    done = report(months(*complaints))
    assert course(done) == kind
    assert bool(done.figures["trend"]["rising"]) == (kind == "worse")


def test_a_few_bad_last_days_hold_back_good_news(report, months, table):
    last = table("text,date", [["slow delivery", "2026-10-01"]] * 9, "october.csv")
    assert course(report(months(40, 40, 40, 40, 40, 40, 5, 5, 5), last, "--period", "month")) == "unsettled"


def test_each_group_has_its_own_trend(report, table):
    complaints = {"kettle": [2, 2, 2, 2, 20, 20], "lamp": [20, 20, 20, 20, 2, 2]}
    rows = [
        ["bad" if number < count else "good", product, f"2026-{month:02}-15"]
        for product, counts in complaints.items()
        for month, count in enumerate(counts, 1)
        for number in range(40)
    ]
    done = report(table("text,product,date", rows), "--by", "product")
    trends = {group["name"]: group["trend"] for group in done.figures["groups"]}
    assert {name: [share["count"] for share in it["periods"]] for name, it in trends.items()} == complaints
    assert (course(done), *(trends[name]["negative"]["kind"] for name in complaints)) == ("steady", "worse", "better")
    assert "Within that total: “kettle” is getting worse: 50% negative from May 2026 on (40 of 80)" in done.out


def test_what_draws_more_complaints_than_praise_is_not_most_praised(report, table):
    done = report(table("text", ["slow delivery"] * 20 + ["good delivery"] * 5 + ["good price"] * 2))
    assert "Most praised: Price (2 reviews, 7.4%)." in done.out


@pytest.mark.parametrize("rate", [lambda text, draw: draw.randint(1, 5), lambda text, draw: 5 if text == "bad" else 1])
def test_stars_that_do_not_follow_the_words_are_doubtful(report, table, rate):
    draw = random.Random(0)
    done = report(table("text,stars", [[text, rate(text, draw)] for text in ["bad", "good", "good"] * 200]))
    assert done.kinds[-1] == "doubtful_stars"
    assert (done.figures["stars"]["doubtful"], done.figures["stars"]["disagreements"]) == (True, [])


def test_complaints_under_nothing_but_five_stars_are_listed(report, table):
    done = report(table("text,stars", [["bad", 5]] * 30 + [["good", 5]] * 300))
    assert len(done.figures["stars"]["disagreements"]) == 30


def test_contact_details_are_masked_unless_they_are_asked_for(report, table):
    text = "The price is bad, call 13800138000 or buyer@example.com"
    path = table("text,who,stars", [[text, "a@example.com", 5], [text, "b@example.com", 5], ["good", "c", 5]])
    masked = report(path, "--by", "who")
    for written in (masked.page, json.dumps(masked.figures), masked.out):
        assert "3800138" not in written
        assert "example.com" not in written
    assert len({group["name"] for group in masked.figures["groups"]}) == 3
    kept = report(path, "--by", "who", "--keep-contacts")
    assert text in kept.page
    assert kept.figures["stars"]["disagreements"][0]["text"] == text


@pytest.mark.parametrize(
    "marked",
    [
        "电话[13800138000]联系",
        "[138 0013 8000]",
        "[+86 138-0013-8000]",
        "[１３８００１３８０００]",
        "打[010-62345678]没人接",
        "[400-820-8820]",
        "Call [(415) 555-0132].",
        "[415.555.0132]",
        "[+44 20 7946 0958]",
        "[020 7946 0958]",
        "[07700 900123]",
        "Call me on [4155550132]",
        "Call me.[4155550132]",
        "发到[li.ming+shop@example.com.cn]谢谢",
        "身份证[11010519491231002X]",
        "card [4111 1111 1111 1111]",
        "加微信[abc_12345]",
        "微信号：[xiaoming]",
        "QQ [1234567]",
    ],
)
def test_each_kind_of_contact_is_masked(marked):
    before, contact, after = marked.replace("]", "[").split("[")
    assert mask_contacts(before + contact + after) == before + "•" * len(contact) + after


@pytest.mark.parametrize(
    "text",
    [
        "Paid $1,299.00 on 2026-03-01 at 09:30",
        "2026年3月1日花了3999元",
        "version 10.2.1 and KFR-72LW/A390-X1",
        "微信支付不了，打电话10086也没用",
        "wechat crashes, and whatsapp: crashes all day",
        "@shop 5/5, 1000000%",
    ],
)
def test_other_figures_stay(text):
    assert mask_contacts(text) == text


def test_a_products_number_stays_its_name():
    assert mask_name("100012043978") == "100012043978"


@settings(derandomize=True, max_examples=100)
@given(st.text("0123456789 -+@.()ab微信qq："))
def test_masking_keeps_offsets(text):
    assert all(shown in (own, "•") for own, shown in zip(text, mask_contacts(text), strict=True))
