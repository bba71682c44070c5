import random

from baobian.reporting.aggregate.groups import MAX_GROUPS


def test_the_planted_story_is_told_with_its_counts(report, shop):
    done = report(shop, "--by", "product")
    assert done.out.splitlines() == [
        "28% of the reviews are negative (100 of 360), and 72% are positive.",
        "Fix first, by what the mean rating would regain: Price (+0.45 ★, 0.34–0.57), Delivery (+0.44 ★, 0.32–0.59).",
        "Most complained about: Price (60 reviews, 17%), Delivery (40 reviews, 11%).",
        "“kettle” does worse than the rest: 60% negative (72 of 120), against 12%.",
        "“kettle” stands out for complaints about Price: 50% of its reviews (60 of 120), against 0% elsewhere.",
        "It is getting worse: 50% negative from May 2026 on (60 of 120), up from 17% (40 of 240).",
        "Complaints about Delivery are rising: 33% of reviews from May 2026 on (40 of 120), up from 0% (0 of 240).",
        "Most praised: Delivery (260 reviews, 72%).",
        "Stars and words disagree in 6 reviews: 6 rated high but negative, 0 rated low but positive.",
    ]
    assert [finding["text"] for finding in done.figures["findings"]] == done.out.splitlines()
    assert [period["partial"] for period in done.figures["trend"]["periods"]] == [True, *[False] * 4, True]


def test_noise_is_not_reported(report, table):
    draw = random.Random(0)
    texts = ["good"] * 6 + ["bad price", "slow delivery"]
    rows = [[draw.choice(texts), draw.randrange(12), f"2026-{draw.randint(1, 12)}-15"] for _ in range(900)]
    done = report(table("text,shop,date", rows), "--by", "shop")
    assert done.kinds == ["overall", "fix_first", "complaints", "like_groups", "steady"]


def test_more_reviews_are_not_a_rise(report, table):
    months = {"2026-01-15": 10, "2026-02-15": 10, "2026-03-15": 80}
    rows = [[text, day] for day, n in months.items() for text in ["slow delivery", "good", "good"] * n]
    trend = report(table("text,date", rows)).figures["trend"]
    assert trend["rising"] == {}
    assert not trend["negative"]["real"]


def test_a_jump_in_the_last_month_of_a_long_export_is_found(report, table):
    rows = [
        ["slow delivery" if number < (18 if month == 23 else 4) else "good", f"{2024 + month // 12}-{month % 12 + 1}"]
        for month in range(24)
        for number in range(40)
    ]
    assert report(table("text,date", rows)).figures["trend"]["rising"]["delivery"]["since"] == "2025-12-01"


def test_periods(report, refusal, table):
    path = table("text,date", [["good", "2026-03-02"], ["bad", "2026-03-22"]])
    weeks = report(path, "--period", "week").figures["trend"]["periods"]
    assert [(week["start"], week["counts"]["rows"], week["partial"]) for week in weeks] == [
        ("2026-03-02", 1, False),
        ("2026-03-09", 0, False),
        ("2026-03-16", 1, False),
    ]
    assert "--period month" in refusal(table("text,date", [["good", "March 2026"]]), "--period", "day")


def test_a_stray_date_does_not_stretch_the_trend(report, table):
    rows = [["good", f"2026-03-{day:02}"] for day in range(1, 11) for _ in range(25)]
    trend = report(table("text,date", [*rows, ["good", "1999-01-01"]])).figures["trend"]
    assert trend["unit"] == "day"
    assert len(trend["periods"]) < 20


def test_thousands_of_groups_show_the_largest_and_sum_the_rest(report, table):
    rows = [["good", f"shop {number}"] for number in range(3000)] + [["bad", name] for name in ["Big", "big. ", "Big"]]
    groups = report(table("text,shop", rows), "--by", "shop").figures["groups"]
    assert len(groups) == MAX_GROUPS + 1
    assert (groups[0]["name"], groups[0]["counts"]["rows"], groups[0]["counts"]["small"]) == ("Big", 3, True)
    assert (groups[-1]["name"], groups[-1]["merged"]) == (None, 3001 - MAX_GROUPS)
    assert sum(group["counts"]["rows"] for group in groups) == len(rows)


def test_short_files_give_short_honest_reports(report, table):
    rows = [["good", "a", "2026-01-01"]] * 3 + [["bad", "b", "2026-06-01"]] * 2
    few = report(table("text,shop,date", rows), "--by", "shop")
    assert few.kinds == ["few", "no_subject"]
    assert 'data-chart="trend"' not in few.page
    assert report(table("text", ["good price"] * 30)).kinds == ["overall", "no_complaint", "praise"]
    assert report(table("text,date,stars", [["系统默认评论", "2026-01-01", 5]]), "--by", "file").kinds == ["nothing"]


def test_many_uncertain_verdicts_are_owned_up_to_at_the_top(report, table):
    assert report(table("text", ["maybe good"] * 10 + ["good"] * 20)).kinds[:2] == ["overall", "doubtful"]
    assert "doubtful" not in report(table("text", ["maybe good"] * 9 + ["good"] * 21)).kinds


def test_a_complaint_is_counted_once_and_only_if_sure(report, table):
    texts = ["slow delivery. Such bad delivery.", "good, but the price is bad", "good, but maybe the price is bad"]
    assert report(table("text", texts)).counted("complaints") == {"delivery": 1, "price": 1}


def test_quotes_are_real_and_their_judging_words_are_marked(report, shop):
    done = report(shop)
    lines = shop.read_text(encoding="utf-8").splitlines()
    for topic, word in zip(done.figures["complaints"], ["bad", "slow"], strict=True):
        (quote,) = topic["quotes"]  # the rest say the same
        assert quote["text"] in lines[quote["row"] - 1]
        assert [quote["text"][start:end] for start, end in quote["marks"]] == [word]
    assert "<mark>slow</mark>" in done.page


def test_a_long_quote_is_cut(report, table):
    done = report(table("text", ["bad " + "words and " * 500]))
    assert len(done.figures["unexplained"]["quotes"][0]["text"]) < 400


def test_the_language_follows_the_reviews_unless_it_is_named(report, table):
    path = table("text", ["快递太慢", "快递很差", "good"])
    assert "抱怨最多的是配送" in report(path).out
    assert "Most complained about: Delivery" in report(path, "--lang", "en").out


def test_a_model_of_five_stars_blames_with_its_lowest_two(report, table, analyzer):
    analyzer.labels, analyzer.polarities = tuple("12345"), (-1.0, -0.5, 0.0, 0.5, 1.0)
    done = report(
        table("text,mine", [["bad price", ""], ["good", "2"], ["plain", ""], ["good", ""]]), "--label", "mine"
    )
    assert done.figures["counts"] == {"1": 1, "2": 1, "3": 1, "4": 0, "5": 1}
    assert (done.figures["negative"]["count"], done.counted("complaints")) == (2, {"price": 1})


def test_a_model_whose_labels_have_no_order_reports_subjects(report, shop, analyzer):
    analyzer.labels, analyzer.polarities = ("angry", "calm", "glad"), None
    done = report(shop, "--by", "product")
    assert done.kinds == ["labels", "subjects"]
    assert done.figures["counts"] == {"angry": 100, "calm": 0, "glad": 260}
    assert done.counted("subjects") == {"delivery": 300, "price": 60}
    assert [line["name"] for line in done.data["charts"]["trend"]["series"]] == ["angry", "calm", "glad"]
