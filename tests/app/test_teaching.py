"""Learning from the queue's answers."""

import io
import zipfile
from itertools import product

import pytest

from baobian import Analyzer
from tests.app.using import table
from tests.fakes import RetrainedReader

LOAD = Analyzer.load  # before a fixture replaces it
THINGS = ["kettle", "lamp", "towel", "mug", "chair", "desk", "rug", "pan", "clock", "shelf"]
# The fake model takes a refund for neutral.
REVIEWS = [f"{said} {thing} {when}" for when, thing, said in product(["now", "too", "again"], THINGS, ["refund", "ok"])]


def answer(session, project, reviews, labels=("negative", "neutral"), asked=True):
    for review in reviews:
        session.correct(project, review, labels[review % 2], asked=asked).raise_for_status()


@pytest.fixture
def project(session, analyzer):
    analyzer.confidence = 0.6
    return session.add(table("text", REVIEWS))


@pytest.mark.slow
def test_a_lesson_reaches_the_other_reviews_and_next_month_and_can_be_undone(session, project, analyzer):
    answer(session, project, range(24))
    analyzer.read.clear()
    reply = session.client.post(f"{project}/learn").raise_for_status().json()
    assert "changed 18 verdicts" in reply["message"]
    assert (session.count(project, "negative"), analyzer.read) == (30, [])
    for page in ("queue", "changes"):
        assert "Of your 24 answers, the model had 50% right" in session.words(f"{project}/{page}")

    session.add(table("text", ["refund mug soon", "ok mug soon"]), "next.csv", project)
    assert [row["sentiment"] for row in session.scored_copy(project, 2)] == ["negative", "neutral"]
    session.client.put(f"{project}/edits/{reply['id']}", json={"undone": True})
    assert session.count(project, "negative") == 12
    assert session.client.get(f"{project}/model.zip").status_code == 404


def test_a_lesson_that_gains_nothing_is_not_applied(session, project):
    answer(session, project, range(20), ("neutral", "neutral"))
    reply = session.client.post(f"{project}/learn", headers={"accept-language": "zh"}).json()
    assert reply["id"] is None
    assert "未作改动" in reply["message"]
    assert session.stored(project).model() == "balanced"


def test_mistakes_picked_in_the_report_are_not_enough(session, project):
    answer(session, project, range(0, 44, 2), asked=False)
    assert "Give 20 more answers" in session.words(f"{project}/queue")
    assert "Answer 20 different reviews" in session.client.post(f"{project}/learn").json()["error"]


@pytest.mark.slow
def test_answers_given_before_an_upgrade_teach_the_new_encoder(session, project, analyzer):
    answer(session, project, range(24))
    analyzer.reader, analyzer.read = RetrainedReader(), []
    assert "changed 18 verdicts" in session.client.post(f"{project}/learn").json()["message"]
    assert (session.count(project, "negative"), analyzer.read) == (30, REVIEWS)


def test_a_page_cannot_send_a_probe(session, project):
    edit = {"type": "learn", "probe": {"weights": [[0]], "bias": [0]}, "priors": [1], "scores": {}}
    assert session.client.post(f"{project}/edits", json={"edit": edit, "after": 0}).status_code == 400


@pytest.mark.slow
def test_the_downloaded_model_gives_the_apps_verdicts_after_an_upgrade(session, monkeypatch, tmp_path):
    session.workspace.analyzer = LOAD
    texts = [f"The {thing} {said}" for thing, said in product(THINGS, ["is great", "is awful", "is good", "is bad"])]
    project = session.add(table("text", [*texts, "The lamp is good. " + "It came on a Monday in May. " * 60]))
    answer(session, project, range(24), ("neutral", "negative"))
    assert session.client.post(f"{project}/learn").json()["id"]

    monkeypatch.setattr("baobian.model.folder.BUNDLED", tmp_path / "gone")
    session.add(table("text", ["The sofa is great"]), "next.csv", project)
    zipfile.ZipFile(io.BytesIO(session.client.get(f"{project}/model.zip").content)).extractall(tmp_path)
    rows = session.workspace.snapshot(session.stored(project)).rows
    said = LOAD(tmp_path / "my-model").predict_many(rows.export.text[24:].tolist())
    assert rows.probabilities[24:].tolist() == [pytest.approx([*it.probabilities.values()], abs=0.01) for it in said]
    assert said[-1].label == "neutral"
