"""Edits to themes and complaints, their undoing, and how they carry over to the next file."""

import html
import re

import pytest

from baobian.app.workspace import Workspace
from baobian.themes.file import parse_themes
from tests.app.using import Session, shop, table

ZIPPERS = table("text", ["The zipper is bad", "What a bad zipper", "So bad a zipper"])


@pytest.fixture
def project(session):
    """Ten reviews complain of the price and ten of the delivery. The first is one on the price."""
    return session.add(shop([4, 5]))


def complaints(session, project, **view):
    """Each theme's count, as the report shows it."""
    page = session.client.get(project, params=view).raise_for_status().text.partition('id="complaints"')[2]
    found = re.findall(r'data-show="negative\d+" data-count="(\d+)" data-title="([^"]*)"', page.split("</section>")[0])
    return {html.unescape(title).removeprefix("Complaints about "): int(count) for count, title in found}


@pytest.mark.parametrize(
    ("edit", "counts", "told"),
    [
        ({"type": "rename", "theme": "price", "name": " Cost "}, {"Cost": 10, "Delivery": 10}, "Renamed a theme"),
        ({"type": "merge", "theme": "price", "into": "delivery"}, {"Delivery": 20}, "Merged “Price” into “Delivery”"),
        ({"type": "hide", "theme": "price", "hidden": True}, {"Delivery": 10}, "Hid “Price”"),
        ({"type": "move", "opinion": 0, "theme": "delivery"}, {"Price": 9, "Delivery": 11}, "Moved to “Delivery”"),
        ({"type": "move", "opinion": 0}, {"Price": 9, "Delivery": 10}, "Has no theme"),
        ({"type": "move", "opinion": 0, "dismissed": True}, {"Price": 9, "Delivery": 10}, "Not a complaint"),
    ],
)
def test_an_edit_changes_the_figures_is_kept_and_can_be_undone(session, project, analyzer, edit, counts, told):
    before = session.words(project)
    analyzer.read.clear()
    reply = session.edit(project, **edit).raise_for_status()
    assert complaints(Session(Workspace(session.workspace.folder)), project) == counts
    assert told in session.words(f"{project}/changes")
    assert session.edit(project, **edit).status_code == 409  # from a tab that has not seen the first
    session.undo(project, reply)
    assert (session.words(project), analyzer.read) == (before, [])


@pytest.mark.parametrize(
    "edit",
    [
        {"type": "rename", "theme": "price", "name": " "},
        {"type": "rename", "theme": "price", "name": "DELIVERY"},
        {"type": "hide", "theme": "colour", "hidden": True},
        {"type": "merge", "theme": "price", "into": "price"},
        {"type": "move", "opinion": 9999},
        {"type": "move", "opinion": 0, "theme": "colour"},
    ],
)
def test_an_edit_that_cannot_hold_is_refused(session, project, edit):
    assert session.edit(project, **edit).status_code == 422
    assert session.stored(project).log() == []


def test_a_dismissed_complaint_tells_of_no_harm(session):
    project = session.add(table("text", ["The bad battery caught fire", "The lid is bad and burnt me"]))
    session.edit(project, "move", opinion=0, dismissed=True)
    assert session.count(project, "harm") == 1
    (complaint,) = session.client.get(f"{project}/verdicts/0").json()["complaints"]
    assert (complaint["phrase"], complaint["dismissed"]) == ("bad battery caught fire", True)


def test_an_edit_waits_while_its_theme_is_undone(session, project):
    added = session.add_theme(project, "Packing")
    session.edit(project, "move", opinion=0, theme="packing").raise_for_status()
    session.edit(project, "rename", added.json()["id"], theme="packing", name="Boxes").raise_for_status()
    session.undo(project, added)
    assert complaints(session, project) == {"Price": 10, "Delivery": 10}
    session.undo(project, added, False)
    assert complaints(session, project) == {"Price": 9, "Delivery": 10, "Boxes": 1}


def test_a_redone_merge_closes_no_circle(session, project):
    first = session.edit(project, "merge", theme="price", into="delivery")
    session.undo(project, first)
    session.edit(project, "merge", theme="delivery", into="price").raise_for_status()
    session.undo(project, first, False)
    assert complaints(session, project) == {"Delivery": 20}


def test_next_month_keeps_the_edits_and_shows_a_new_theme_as_new(session, project):
    session.edit(project, "rename", theme="price", name="Cost")
    session.edit(project, "move", opinion=0, theme="delivery")
    session.add(shop([6]), "june.csv", project)
    session.add(ZIPPERS, "july.csv", project)
    session.add(table("text", ["The lid is bad", "A bad lid"]), "rival.csv", project, rival=True)
    assert complaints(session, project) == {"Cost": 14, "Delivery": 21, "Zipper": 3}
    assert re.findall(r"(\w+) new \d", session.words(f"{project}/themes")) == ["Zipper"]
    assert complaints(session, project, theme="zipper") == {"Zipper": 3}


@pytest.mark.parametrize("name", ["Fastener", "Zipper"])
def test_an_added_theme_is_not_found_again_next_month(session, project, name):
    session.add(table("text", ["My zipper is bad"]), "june.csv", project)
    added = session.add_theme(project, name, "a bad zipper").raise_for_status()
    assert complaints(session, project)[name] == 1
    session.add(ZIPPERS, "july.csv", project)
    assert complaints(session, project) == {"Price": 10, "Delivery": 10, name: 4}
    assert not re.search(r"new \d", session.words(f"{project}/themes"))
    session.undo(project, added)
    assert complaints(session, project)["Zipper"] == 4


def test_a_file_is_taken_out_with_its_themes_and_moves(session, project):
    before = session.words(f"{project}/themes")
    session.add(ZIPPERS, "june.csv", project)
    (complaint,) = session.client.get(f"{project}/verdicts/60").json()["complaints"]
    session.edit(project, "move", opinion=complaint["opinion"], theme="price").raise_for_status()
    session.client.delete(f"{project}/files/2").raise_for_status()
    assert (session.words(f"{project}/themes"), session.stored(project).log()) == (before, [])


def test_the_downloads_hold_the_edits(session, project):
    session.edit(project, "rename", theme="price", name="价钱")
    session.edit(project, "merge", theme="delivery", into="price")
    session.add_theme(project, "Assembly", "screws were missing", "")
    themes = {theme.key: theme for theme in parse_themes(session.client.get(f"{project}/themes.toml").text, "")}
    assert (themes["price"].name("en"), themes["delivery"].merge_into) == ("价钱", "price")
    assert themes["assembly"].examples == ("Assembly", "screws were missing")
    assert {row["complaints"] for row in session.scored_copy(project)} == {"", "价钱"}
