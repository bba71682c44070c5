import json
from datetime import datetime

import pytest
from openpyxl import Workbook

from baobian import Prediction

TWICE = [["好评", "2026-03-01 09:30:00", "a***1"]] * 2


def test_a_page_fetched_twice_is_counted_once(report, table):
    others = [["好评", "2026-03-01 09:30:00", "b***2"], ["好评", "2026-03-02 09:30:00", "a***1"]]
    path = table("评论,评论时间,用户昵称", TWICE + others)
    once, kept = report(path), report(path, "--keep-duplicates")
    assert (once.figures["rows"], once.figures["duplicates"]) == (3, 1)
    assert "Left out 1 duplicate" in once.err
    assert (kept.figures["rows"], kept.figures["duplicates"]) == (4, 0)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("text,product", ["好评", "杯子"]),
        ("text,date", ["好评", "2026-03-01"]),
        ("text,date,user", ["好评", "2026-03-01", "匿名用户"]),
        ("text,date,user", ["好评", "2026-03-01", ""]),
        ("text,date,user", ["好评", "", "a***1"]),
    ],
)
def test_equal_texts_alone_are_not_duplicates(report, table, header, row):
    assert report(table(header, [row, row])).figures["rows"] == 2


def test_files_with_their_own_columns_make_one_report(report, table):
    first = table("评论,评论时间,用户昵称,评分", [[*TWICE[0], "5星"], ["很差", "2026-03-02", "b", "1星"]], "march.csv")
    second = table(
        "rating,user,comment,date", [[10, "a***1", *TWICE[0][:2]], [8, "c", "bad", "13/4/2026"]], "april.csv"
    )
    figures = report(first, second, first, "--by", "file").figures
    assert figures["files"] == ["march.csv", "april.csv"]
    assert {group["name"]: group["counts"]["rows"] for group in figures["groups"]} == {"march.csv": 2, "april.csv": 1}
    assert figures["stars"]["scales"] == [5, 10]
    assert figures["trend"]["last"] == "2026-04-13"


def test_files_of_one_name_stay_apart(report, table):
    paths = [table("text", ["good"], f"{folder}/reviews.csv") for folder in "ab"]
    assert len(report(*paths, "--by", "file").figures["groups"]) == 2


def test_rows_without_a_verdict_or_a_date_are_counted(report, table):
    rows = [["bad", "2026-03-01"], ["maybe good", "soon"], ["此用户没有填写评价。", ""], ["", "2026-03-02"], ["good"]]
    figures = report(table("text,date", rows)).figures
    assert (figures["rows"], figures["scored"]) == (5, 3)
    assert figures["counts"] == {"negative": 1, "neutral": 0, "positive": 2}
    assert figures["not_scored"] == {"placeholder": 1, "empty": 1}
    assert figures["flags"] == {"uncertain": 1, "damaged": 1}
    assert figures["trend"]["undated"] == 3


def test_a_workbook_gives_its_dates_and_numbers(report, tmp_path):
    book = Workbook()
    for row in [["评论", "日期", "星级"], ["很好", datetime(2026, 3, 1, 9, 30), 5.0], ["很差", 46083, 4]]:
        book.active.append(row)
    book.save(tmp_path / "reviews.xlsx")
    figures = report(tmp_path / "reviews.xlsx").figures
    assert (figures["trend"]["first"], figures["trend"]["last"]) == ("2026-03-01", "2026-03-02")
    assert [each["row"] for each in figures["stars"]["disagreements"]] == [3]


def test_half_an_emoji_is_written(report, tmp_path):
    (path := tmp_path / "reviews.json").write_text(json.dumps([{"text": "bad price \ud83d", "shop": "\ud83d"}]))
    assert report(path, "--by", "shop").figures["groups"][0]["name"] == "\ufffd"


def test_an_unclear_column_stops_the_run_only_if_it_was_named(report, refusal, table):
    path = table("text,date,score", [["good", "01/03/2026", 240], ["bad", "02/03/2026", 17]])
    found = report(path)
    assert (found.figures["trend"], found.figures["stars"]) == (None, None)
    assert "--date-order dmy" in found.err
    assert "--stars" in found.err
    assert "--date-order dmy" in refusal(path, "--date", "date")
    assert "does not hold stars" in refusal(path, "--stars", "score")
    assert report(path, "--date-order", "dmy").figures["trend"]["first"] == "2026-03-01"


def test_likes_are_not_stars(report, table):
    rows = [["good", 0], ["bad", 0], ["good", 0], ["bad", 2], ["good", 1]]
    assert report(table("text,点赞数", rows)).figures["stars"] is None
    assert report(table("text,score", rows)).figures["stars"] is None
    assert report(table("text,score", rows), "--stars", "score").figures["stars"]["compared"] == 2


def test_the_reviews_date_is_preferred_and_a_tie_names_the_flag(report, table):
    row = ["good", "2026-03-01", "2026-04-01"]
    assert report(table("评论,日期,评论时间", [row])).figures["trend"]["first"] == "2026-04-01"
    tied = report(table("text,review_date,created_at", [row]))
    assert tied.figures["trend"] is None
    assert "Choose with --date" in tied.err


def test_relative_dates_take_as_of(report, table):
    path = table("text,date", [["good", "3天前"]])
    assert report(path, "--as-of", "2026-03-10").figures["trend"]["first"] == "2026-03-07"


def test_corrected_verdicts_replace_the_models(report, table):
    rows = [["the price is not bad", "正面"], ["slow delivery", "NaN"], ["good", "Negative "], ["bad", "spam"]]
    done = report(table("text,checked", rows), "--label", "checked", "--label-map", "spam=")
    assert done.figures["counts"] == {"negative": 2, "neutral": 0, "positive": 1}
    assert (done.figures["corrected"], done.figures["not_scored"]) == (2, {"left_out": 1})
    assert (done.counted("complaints"), done.counted("praise")) == ({"delivery": 1}, {"price": 1})


def test_mistakes_are_named(refusal, table, tmp_path):
    path = table("text,product,checked", [["good", "kettle", ""], ["bad", "lamp", ""]])
    assert 'no column "shop"' in refusal(path, "--by", "shop")
    assert "holds no dates" in refusal(path, "--date", "product")
    assert "holds no labels" in refusal(path, "--label", "checked")
    assert "There is no file" in refusal(path, tmp_path / "absent.csv")
    assert "End its name in .html" in refusal(path, "-o", tmp_path / "report.pdf")


def test_no_file_is_replaced_unasked(refusal, table, tmp_path):
    path = table("text", ["good"])
    before = path.read_bytes()
    assert "also an input" in refusal(path, "--json", path, "--force")
    assert "--force" in refusal(path, "--json", table("text", ["old"], "old.json"))
    assert "Cannot write" in refusal(path, "--json", path / "figures.json")
    assert path.read_bytes() == before


LONG = "The kettle's lid came off in the first week, and nobody has answered my letters."


@pytest.mark.parametrize(
    ("header", "first", "second", "rows"),
    [
        ("text,date", ["好评", "2026-03-01 10:20:30"], None, 1),
        ("text,date", ["好评", "2026/3/1 8:43"], None, 1),
        ("text,date", ["好评", "1772357431"], None, 1),
        ("text,date", ["好评", "2026-03-01T08:00:00+08:00"], None, 2),
        ("text,date", ["好评", "2026-03-01T00:00:00+05:30"], None, 2),
        ("text,date", [LONG, "2026-03-01"], None, 1),
        ("text,review_id", ["好评", "r1"], None, 1),
        ("id,text,date", [1, "好评", "2026-03-01 10:20:30"], [2, "好评", "2026-03-01 10:20:30"], 1),
        ("id,text,date", [1, "好评", "2026-03-01"], [2, "好评", "2026-03-01"], 2),
        ("order_id,user,text,date", [1, "t***1", "差", "2026-03-01"], [2, "t***1", "差", "2026-03-01"], 2),
        ("订单号,text,date", [1, "差", "2026-03-01 10:20:30"], [2, "差", "2026-03-01 10:20:30"], 2),
        ("product,user,text,date", ["lamp", "t", "差", "2026-03-01"], ["towel", "t", "差", "2026-03-01"], 2),
        ("order_id,product,text", [1, "lamp", "差"], [1, "towel", "差"], 2),
    ],
)
def test_what_tells_a_copy_from_another_review(report, table, header, first, second, rows):
    assert report(table(header, [first, second or first])).figures["rows"] == rows


def test_a_template_that_recurs_on_other_days_is_no_copy(report, table):
    assert report(table("text,date", [[LONG, "2026-03-01"], [LONG, "2026-03-02"]] * 2)).figures["rows"] == 4


def test_a_page_fetched_ten_times_gives_no_trend(report, table):
    page = [
        ["slow delivery" if n == 28 else "good", f"2026-{1 + n // 3:02}-{1 + n % 3:02} 10:20:30"] for n in range(30)
    ]
    figures = report(table("content,creationtime", [row for row in page for _ in range(10)])).figures
    assert (figures["rows"], figures["duplicates"], figures["trend"]["negative"]) == (30, 270, None)


def test_every_sheet_with_the_same_columns_is_read(report, tmp_path):
    february = [["Text", "ID"], ["bad price", 0], ["bad", 1], ["slow", 2]]
    sheets = {
        "Jan": [["id", "text"], [0, "good"], [1, "very good"]],
        "Feb": february,
        "Worst": february[:3],
        "Hidden": [["id", "text"], [7, "bad"]],
        "Notes": [["note"], ["Exported by a bad script"]],
        "Empty": [],
    }
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["Hidden"].sheet_state = "hidden"
    book.save(path := tmp_path / "months.xlsx")
    figures = report(path, "--by", "sheet").figures
    assert {group["name"]: group["counts"]["rows"] for group in figures["groups"]} == {"Jan": 2, "Feb": 3}
    assert (figures["files"], figures["complaints"][0]["quotes"][0]["sheet"]) == (["months.xlsx"], "Feb")
    assert report(path, "--sheet", "Jan").figures["rows"] == 2


@pytest.mark.parametrize("flag", ["unsupported_language", "damaged", "placeholder"])
def test_rows_without_a_verdict_are_in_no_share_or_quote(report, table, analyzer, monkeypatch, flag):
    predict = analyzer.predict
    monkeypatch.setattr(analyzer, "predict", lambda text: Prediction(flags=(flag,)) if "Muy" in text else predict(text))
    figures = report(table("text", ["Muy bien. The price is bad", "good"])).figures
    assert (figures["not_scored"], figures["negative"]["total"], figures["complaints"]) == ({flag: 1}, 1, [])
