"""A project that an earlier release's encoder read."""

import shutil
from pathlib import Path

import pytest

from baobian.app.project import FORMAT
from baobian.app.theme_edits import MoveComplaint
from baobian.reporting.annotate import annotate, renewal
from baobian.themes.file import parse_themes
from tests.app.test_themes import complaints
from tests.app.using import shop, table
from tests.fakes import RetrainedReader

# The later encoder finds an opinion more in the first and none in the second, so every id after them may move.
FIRST = ["The price is awful, the screen is awful, a bad day", "The lid is bad", "My zipper is bad"]
EDITED = {"Cost": 9, "Delivery": 11, "Fastener": 1}


def complaint(session, project, review):
    return session.client.get(f"{project}/verdicts/{review}").json()["complaints"][-1]


@pytest.fixture
def project(session, analyzer):
    project = session.add(table("text", FIRST))
    session.add(shop([4, 5]), "spring.csv", project)
    session.correct(project, 4, "neutral").raise_for_status()
    session.edit(project, "rename", theme="price", name="Cost").raise_for_status()
    session.add_theme(project, "Fastener", "a bad zipper").raise_for_status()
    for review, fields in {1: {"theme": "delivery"}, 3: {"dismissed": True}}.items():
        session.edit(project, "move", opinion=complaint(session, project, review)["opinion"], **fields)
    analyzer.reader, analyzer.read = RetrainedReader(), []
    return project


def test_it_opens_and_takes_corrections_with_no_reading(session, project, analyzer):
    session.edit(project, "hide", theme="delivery", hidden=False).raise_for_status()
    assert (complaints(session, project), analyzer.read) == (EDITED, [])


def test_the_next_file_joins_the_same_themes_and_every_edit_holds(session, project, analyzer):
    log = session.stored(project).log()
    session.add(shop([6]), "june.csv", project)
    assert complaints(session, project).items() >= {"Cost": 15, "Delivery": 21, "Fastener": 1}.items()
    assert len(analyzer.read) == 63 + 30
    assert session.client.get(f"{project}/verdicts/4").json()["label"] == "neutral"
    lid, dismissed = complaint(session, project, 1), complaint(session, project, 3)
    assert (lid["phrase"], lid["theme"], lid["after"], dismissed["dismissed"]) == ("lid is bad", "delivery", 4, True)
    assert [(it.id, it.time) for it in session.stored(project).log()] == [(it.id, it.time) for it in log]

    session.client.put(f"{project}/edits/{dismissed['after']}", json={"undone": True})
    session.client.delete(f"{project}/files/3").raise_for_status()
    assert complaints(session, project).items() >= {"Cost": 11, "Delivery": 11}.items()


def test_adding_a_theme_reads_the_reviews_once_and_no_waiting_file(session, project, analyzer):
    session.upload(shop([6]), "june.csv", project)
    session.add_theme(project, "Display", "screen").raise_for_status()
    session.add_theme(project, "Grip", "a bad handle").raise_for_status()
    assert complaints(session, project) == EDITED | {"Cost": 10, "Display": 1}
    assert len(analyzer.read) == 63


def test_a_page_from_before_cannot_move_the_wrong_complaint(session, project):
    shown = session.client.get(f"{project}/verdicts/6").json()
    session.add(shop([6]), "june.csv", project)
    edit = {"type": "move", "opinion": shown["complaints"][0]["opinion"]}
    editing = {"edit": edit, "after": 0, "encoder": shown["encoder"]}
    assert session.client.post(f"{project}/edits", json=editing).status_code == 409


def test_a_move_made_meanwhile_is_not_lost(session, project, monkeypatch):
    def renew(*arguments):
        session.stored(project).append(MoveComplaint(2, "delivery"), after=0)
        return renewal.renew(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr("baobian.app.upgrading.renew", renew)
        assert session.add_theme(project, "Grip").status_code == 409
    session.add_theme(project, "Grip").raise_for_status()
    assert complaint(session, project, 2)["theme"] == "delivery"


def test_reviews_with_no_opinion_are_read_anew(session, analyzer):
    project = session.add(table("text", ["It came on Monday"]))
    analyzer.reader = RetrainedReader()
    session.add(shop([4]), "april.csv", project)
    assert complaints(session, project) == {"Price": 5}


def test_a_stored_format_keeps_its_edits_but_for_a_probe_with_no_encoder(session, analyzer):
    shutil.copytree(Path(__file__).with_name("formats") / str(FORMAT), session.workspace.folder / ("0" * 12))
    project, analyzer.reader = "/projects/" + "0" * 12, RetrainedReader()
    session.run(project)
    said = [(row["sentiment"], row["complaints"], row["praise"]) for row in session.scored_copy(project)]
    assert said == [("negative", "Lids", ""), ("neutral", "", ""), ("positive", "", "Cost")]
    assert "After learning" not in session.words(f"{project}/changes")


def test_two_encoders_rows_are_never_joined_but_a_themes_file_carries_over(session, project, analyzer):
    rows = session.stored(project).load().rows
    with pytest.raises(ValueError, match="two encoders"):
        annotate(rows.export, analyzer, earlier=rows)
    later = annotate(rows.export, analyzer, themes=parse_themes(session.client.get(f"{project}/themes.toml").text, ""))
    assert [later.topics[topic].name("en") for topic in later.counted.topic].count("Cost") == 11
