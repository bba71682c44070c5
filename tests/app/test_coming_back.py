"""Stored projects, and next month's export."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from baobian.app.project import DATABASE, FORMAT
from baobian.app.workspace import Workspace
from tests.app.using import Session, shop, table

LONG = "The kettle was good for a week, and then its lid would no longer shut at all"


def test_a_project_reopens_without_the_model(session, project, analyzer):
    session.correct(project, 0, "positive")
    analyzer.read.clear()
    later = Session(Workspace(session.workspace.folder))
    assert "reviews 120 reviews · 1 file" in later.words("/")
    assert (later.count(project, "negative"), analyzer.read) == (19, [])


def test_next_month_keeps_the_corrections_and_scores_only_what_is_new(session, project, analyzer):
    session.correct(project, 90, "positive")
    analyzer.read.clear()
    session.add(shop([4, 5]), project=project)
    assert (len(analyzer.read), session.count(project), session.count(project, "negative")) == (30, 150, 34)
    words = session.words(project)
    assert "“reviews.csv (2)” added 30 reviews. 30 repeated rows counted once. New: Delivery Compare" in words
    assert "Compared with “reviews.csv”" in session.words(project, file=2, against="others")
    assert session.count(project, words="slow") == 10


def test_next_month_is_read_with_the_columns_that_were_chosen(session):
    project = session.add(table("comment,review", [["It is good", "It is bad"]]), text=["review"])
    session.add(table("review,comment", [["So bad", "So good"]]), project=project)
    assert session.count(project, "negative") == 2


@pytest.mark.parametrize(
    ("first", "second", "total"),
    [
        (["好评", "好评", "差"], ["好评", "好评", "差"], 3),  # the same file again
        ([LONG, "好评", "好评"], [LONG, "好评", "好评", "好评", "差"], 5),  # a longer export
        (["好评", "差"], ["好评", "很好"], 4),  # other buyers with the same two words
    ],
)
def test_rows_with_nothing_to_identify_them_count_once_where_files_overlap(session, first, second, total):
    project = session.add(table("text", first))
    session.add(table("text", second), project=project)
    assert session.count(project) == total
    assert all(row["sentiment"] for row in session.scored_copy(project, 2))


def test_the_latest_file_can_be_taken_out_and_added_again(session, project):
    session.correct(project, 0, "positive")
    before = session.words(project)
    session.add(shop([4, 5]), "may.csv", project)
    session.correct(project, 121, "negative")
    assert session.client.delete(f"{project}/files/1").status_code == 409
    session.client.delete(f"{project}/files/2").raise_for_status()
    assert session.words(project) == before
    assert len(list((session.stored(project).folder / "files").iterdir())) == 1
    session.add(shop([5]), "may.csv", project)
    assert (session.count(project, "negative"), len(session.scored_copy(project, 3))) == (34, 30)


def test_deleting_leaves_no_file(session, project):
    assert session.count(project) == 120
    session.client.delete(project).raise_for_status()
    assert list(session.workspace.folder.iterdir()) == []
    assert session.client.get(project).status_code == 404


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_every_format_opens_whole(session, format):
    """`make_fixture.py` wrote these."""
    shutil.copytree(Path(__file__).with_name("formats") / str(format), session.workspace.folder / ("0" * 12))
    project = "/projects/" + "0" * 12
    assert "A small shop Not added yet 4 reviews · 4 files" in session.words("/")
    assert (session.count(project), session.count(project, "negative"), session.count(project, words="快递")) == (
        4,
        2,
        1,
    )
    assert "Compared with “rival.csv”" in session.words(project, against="file:3")
    assert session.words(f"{project}/changes").count("Undone") == 1
    assert [(row["sentiment"], row["complaints"], row["praise"]) for row in session.scored_copy(project)] == [
        ("negative", "Lids", ""),
        ("neutral", "", ""),
        ("positive", "", "Cost"),
    ]
    assert "After learning it has 75% right" in session.words(f"{project}/queue")
    session.run(project)
    assert session.count(project) == 5


def test_a_newer_or_damaged_project_is_explained_and_spoils_no_other(session, project):
    newer, damaged = (session.stored(session.upload(shop([1]))) for _ in range(2))
    with closing(sqlite3.connect(newer.folder / DATABASE)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT + 1}")
    (damaged.folder / DATABASE).write_bytes(b"not a database" * 100)
    words = session.words("/")
    assert all(part in words for part in ("Upgrade baobian", "restore the folder", "120 reviews"))
    session.client.delete(f"/projects/{damaged.id}").raise_for_status()
    assert not damaged.folder.exists()
