"""From an upload, through the confirmation screen, to a finished run."""

import gzip
import io
import tomllib
from pathlib import Path

import pytest
from openpyxl import Workbook

from baobian.app.files import Choices
from baobian.app.pages import FOLDER
from baobian.app.wording import choose_language
from baobian.reporting.render.wording import Wording
from tests.app.using import shop, table


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", shop([1])),
        ("A.CSV.GZ", gzip.compress(shop([1]))),
        ("no extension", shop([1]).replace(b",", b";")),
        ("titled.csv", b"Export of reviews\r\n\r\n" + shop([1])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_columns_are_found(session, name, content):
    project = session.upload(content, name)
    assert session.stored(project).files()[0].choices == Choices(
        text=("text",), date="date", stars="stars", group="product"
    )
    assert "30 rows · 1 Jan 2026 to 28 Jan 2026" in session.words(f"{project}/confirm")


@pytest.mark.parametrize(
    ("header", "row", "question", "answer", "day"),
    [
        ("comment,review", ["It is good", "It is bad"], "Which columns hold", {"text": ["review"]}, None),
        ("text,date", ["bad", "01/03/2026"], "How are these dates written?", {"date_order": "dmy"}, "2026-03-01"),
        ("text,date", ["bad", "3天前"], "On which day", {"as_of": "2026-03-10"}, "2026-03-07"),
        ("text,date", ["bad", "soon"], "Which column holds the review’s date?", {"date": ""}, None),
        ("text,date,time", ["bad", "2026-01-01", "2026-02-02"], "Which column holds", {"date": "time"}, "2026-02-02"),
    ],
)
def test_an_ambiguity_is_a_question_that_names_no_parameter(session, header, row, question, answer, day):
    project = session.upload(table(header, [row]))
    words = session.words(f"{project}/confirm")
    assert question in words
    assert "=" not in words
    assert "--" not in words
    session.choose(project, **answer)
    assert question not in session.words(f"{project}/confirm")
    session.run(project)
    export = session.stored(project).load().rows.export
    assert (export.text[0].endswith("bad"), export.iso_date(0)) == (True, day)


def test_an_open_question_holds_the_run_back(session):
    project = session.upload(table("text,date,time", [["bad", "2026-01-01", "2026-02-02"]]))
    session.client.post(f"{project}/run")
    assert session.workspace.job(session.stored(project)) is None


def test_columns_that_are_turned_down_are_not_read(session):
    export = session.stored(session.add(shop([1]), date="", stars="", group="")).load().rows.export
    assert (export.iso_date(0), export.stars.max(), export.columns["group"].values) == (None, 0, ("",))


def test_another_sheet_brings_its_own_columns(session):
    book, file = Workbook(), io.BytesIO()
    for row in (["text"], ["good"]):
        book.active.append(row)
    for row in (["评论内容", "星级"], ["用了两天就坏，质量很差", 1]):
        (book["二月"] if "二月" in book else book.create_sheet("二月")).append(row)
    book.save(file)
    project = session.add(file.getvalue(), "book.xlsx", sheet="二月")
    assert session.count(project, "negative", stars="1") == session.count(project) == 1


@pytest.mark.parametrize(("content", "cause"), [(b"%PDF-1.7", "is a document"), (b"", "is empty")])
def test_a_wrong_file_is_named_and_leaves_nothing(session, project, content, cause):
    for query in ({}, {"project": session.stored(project).id}):
        reply = session.client.post("/files", params={"name": "wrong.csv", **query}, content=content)
        assert (reply.status_code, reply.json()["error"].startswith(f"wrong.csv {cause}")) == (422, True)
    assert [len(each.files()) for each in session.workspace.projects()] == [1]
    assert session.count(project) == 120


def test_removing_the_only_file_removes_the_project(session):
    project = session.upload(shop([1]))
    assert session.client.delete(f"{project}/files/1").json() == {"location": "/"}
    assert list(session.workspace.folder.iterdir()) == []


def test_a_cancelled_run_stores_nothing_and_can_be_run_again(session, analyzer):
    project = session.upload(shop([1]))
    analyzer.proceed.clear()
    session.client.post(f"{project}/run")
    assert "Reading your reviews" in session.words(project)
    session.client.delete(f"{project}/run")
    assert session.client.get(f"{project}/run").json()["status"] == "Cancelling…"
    analyzer.proceed.set()
    session.workspace.job(session.stored(project)).wait()
    assert "Check the columns" in session.words(project)
    session.run(project)
    assert session.count(project) == 30


def test_a_file_with_nothing_to_score_still_opens(session):
    project = session.add(table("text,stars", [["", 5], [" ", 4]]), text=["text"])
    assert "no review could be scored" in session.words(project)
    assert "No review is left" in session.words(f"{project}/queue")


@pytest.mark.parametrize(
    ("chosen", "accepted", "language"),
    [(None, "zh-TW,zh;q=0.9,en;q=0.8", "zh"), (None, "fr, en;q=0.9, zh", "en"), ("en", "zh", "en"), ("../x", "", "en")],
)
def test_the_language_is_the_users_else_the_browsers(chosen, accepted, language):
    assert choose_language(chosen, accepted) == language


def test_both_languages_have_every_word_and_replace_none_of_the_reports():
    en, zh = (tomllib.loads((FOLDER / "wording" / f"{each}.toml").read_text("utf-8")) for each in ("en", "zh"))
    assert {name: list(words) for name, words in en.items()} == {name: list(words) for name, words in zh.items()}
    assert en.keys().isdisjoint(Wording("en").sections)


def test_the_packaged_example_is_the_repositorys():
    example = Path(__file__).parents[2] / "examples" / "reviews.csv"
    assert (FOLDER / "example.csv").read_bytes() == example.read_bytes(), f"Copy {example} to {FOLDER}/example.csv."
