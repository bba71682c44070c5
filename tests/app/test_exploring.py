"""Filters, comparisons and downloads."""

import io

import pytest
from openpyxl import Workbook, load_workbook

from tests.app.using import shop, table


@pytest.mark.parametrize(
    ("view", "reviews", "negative"),
    [
        ({}, 120, 20),
        ({"since": "2026-02-01", "until": "2026-02-28"}, 30, 5),
        ({"group": 0}, 40, 20),
        ({"stars": "4-5"}, 100, 0),
        ({"theme": "price", "since": "2026-04-01"}, 5, 5),
        ({"words": "BAD ｐｒｉｃｅ"}, 20, 20),
    ],
)
def test_a_filter_selects_its_reviews(session, project, view, reviews, negative):
    assert (session.count(project, **view), session.count(project, "negative", **view)) == (reviews, negative)
    assert (f"{reviews} of 120 reviews" if view else "120 reviews") in session.words(project, **view)


@pytest.mark.parametrize(
    "view", [{"words": "zebra"}, {"group": 99}, {"file": 9}, {"theme": "x"}, {"until": "2020-01-01"}]
)
def test_a_filter_that_leaves_nothing_says_so(session, project, view):
    assert "No review passes these filters." in session.words(project, **view)


def test_words_are_found_in_either_script(session):
    project = session.add(table("text", ["快遞很慢", "快递好", "It’s good"]))
    assert [session.count(project, words=words) for words in ("快递", "快遞", "it's")] == [2, 2, 1]


def test_the_period_before_and_another_group_are_compared(session):
    project = session.add(shop(range(3, 7)))
    words = session.words(project, since="2026-05-01", against="previous")
    assert "It is worse than the period before (1 Mar 2026 to 28 Apr 2026)" in words
    assert "Compared with “kettle”" in session.words(project, against="group:0")
    assert session.count(project, against="group:0") == 80
    assert "no reviews to compare with" in session.words(project, since="2026-03-01", against="previous")


def test_a_rival_is_only_compared_with(session, project):
    session.add(table("text", [f"maybe bad {number}" for number in range(40)]), "rival.csv", project, rival=True)
    assert session.count(project) == 120
    assert "maybe" not in session.words(f"{project}/queue")
    words = session.words(project, group=1, against="file:2")
    assert "It is better than “rival.csv”" in words
    assert "(40 of 40)" in words


def test_paging_misses_no_review_after_a_correction(session, project):
    def page(after):
        reply = session.client.get(f"{project}/reviews", params={"show": "positive", "after": after}).json()
        return [review[-1]["review"] for review in reply["reviews"]]

    first = page(-1)
    session.correct(project, first[0], "negative")
    assert len({*first, *page(first[-1])}) == 100


def test_a_downloaded_report_names_its_filters_and_hides_contacts(session):
    project = session.add(table("text,stars", [["bad price, call 13812345678", 1], ["good", 5]]), "三月/a.csv")
    assert "13812345678" in session.client.get(f"{project}/reviews").text
    reply = session.client.get(f"{project}/report.html", params={"stars": "1-2", "words": "price"})
    assert "Stars: 1–2" in reply.text
    assert "Words: price" in reply.text
    assert "13812345678" not in reply.text
    assert reply.headers["content-disposition"].endswith("''%E4%B8%89%E6%9C%88_a%20report.html")


def test_the_summary_is_a_workbook(session, project):
    book = load_workbook(io.BytesIO(session.client.get(f"{project}/report.xlsx").content))
    assert "kettle" in {cell for sheet in book for row in sheet.values for cell in row}


def test_a_scored_copy_has_every_row_and_the_corrections(session, analyzer):
    rows = [["a", "The price is bad"], ["b", "=good"], ["a", "The price is bad"], ["c", ""], ["d", "It is bad"]]
    project = session.add(table("order_id,text", rows))
    session.correct(project, 3, "positive")
    analyzer.read.clear()
    copy = session.scored_copy(project)
    assert [(row["order_id"], row["sentiment"], row["sentiment_flags"]) for row in copy] == [
        ("a", "negative", ""),
        ("b", "positive", ""),
        ("a", "negative", "duplicate"),
        ("c", "", "empty"),
        ("d", "positive", "corrected"),
    ]
    assert (copy[0]["complaints"], copy[1]["text"], copy[4]["sentiment_score"]) == ("Price", "'=good", "1.0")
    assert analyzer.read == []


def test_every_sheet_that_was_read_is_scored(session):
    book, file = Workbook(), io.BytesIO()
    for sheet, text in ((book.active, "good"), (book.create_sheet("February"), "bad")):
        sheet.append(["text", "sentiment"])
        sheet.append([text, "theirs"])
    book.save(file)
    project = session.add(file.getvalue(), "book.xlsx")
    copy = load_workbook(io.BytesIO(session.client.get(f"{project}/files/1/scored").content))
    assert [(sheet["C1"].value, sheet["C2"].value) for sheet in copy] == [
        ("new_sentiment", "positive"),
        ("new_sentiment", "negative"),
    ]
