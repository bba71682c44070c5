import re

import pytest

from baobian.app.workspace import Workspace
from tests.app.using import Session, table


def test_the_figures_follow_a_correction_and_its_undoing(session, project):
    edit = session.correct(project, 0, "positive").json()["id"]
    assert session.count(project, "negative") == 19
    assert "Price (19 reviews" in session.words(project)
    for undone, negative in ((True, 20), (False, 19)):
        session.client.put(f"{project}/edits/{edit}", json={"undone": undone})
        assert session.count(project, "negative") == negative


def test_undoing_uncovers_the_correction_before(session, project):
    first = session.correct(project, 0, "positive").json()["id"]
    second = session.correct(project, 0, "neutral", after=first).json()["id"]
    session.client.put(f"{project}/edits/{second}", json={"undone": True})
    verdict = session.client.get(f"{project}/verdicts/0").json()
    assert verdict == {"review": 0, "encoder": "keywords", "label": "positive", "after": first, "complaints": []}


def test_two_apps_keep_each_others_changes_and_refuse_a_stale_one(session, project):
    other = Session(Workspace(session.workspace.folder))
    assert other.count(project, "negative") == 20
    session.correct(project, 0, "positive").raise_for_status()
    other.correct(project, 3, "positive").raise_for_status()
    assert other.correct(project, 0, "neutral").status_code == 409
    assert session.count(project, "positive") == other.count(project, "positive") == 102


@pytest.mark.parametrize(("review", "label"), [(120, "positive"), (-1, "positive"), (10**30, "positive"), (0, "odd")])
def test_an_impossible_correction_is_not_logged(session, project, review, label):
    assert session.correct(project, review, label).status_code in (400, 422)
    assert session.stored(project).log() == []


def test_the_queue_starts_with_the_least_sure_and_asks_each_text_once(session):
    rows = [["good", 5], ["maybe bad", 1], ["maybe bad", 1], ["bad, they say", 5], ["", 3]]
    project = session.add(table("text,stars", rows))

    def next_review(**query):
        found = re.search(r'data-review="(\d+)"', session.client.get(f"{project}/queue", params=query).text)
        return found and int(found[1])

    assert next_review(skip=[3, 1]) == 0
    asked = []
    while (review := next_review()) is not None:
        asked.append(review)
        session.correct(project, review, "negative").raise_for_status()
    assert sorted(asked[:2]) in ([1, 3], [2, 3])  # either copy
    assert asked[2:] == [0]
    assert "3 checked, 1 changed" in session.words(f"{project}/queue")
