"""Grouping and naming, on opinions that no model made."""

import re

import numpy as np
import pytest

from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.themes.discovery import find_themes
from baobian.themes.opinions import Opinions
from baobian.themes.smoothing import Smoothed
from baobian.themes.space import NONE, SCALE, unit

WIDTH = TOPIC_WIDTH + WORDING_WIDTH


def made_of(rows):
    """Each row is a phrase, its side, and the axes that its vector lies between.

    A term is written in [brackets], and a doubtful opinion ends in a question mark.
    """
    written, sides, axes = zip(*rows, strict=True)
    phrases = np.array([re.sub(r"[][]", "", each) for each in written], object)
    terms = np.array(["".join(re.findall(r"\[(.*)]", each)) for each in written], object)
    certainty = np.array([0.4 if each.endswith("?") else 1 for each in written], np.float32)
    vectors = SCALE * unit(np.array([np.eye(WIDTH)[np.atleast_1d(own)].sum(axis=0) for own in axes]))
    index, subject = np.arange(len(rows)), np.ones(len(rows), np.float32)
    return Opinions(index, index, np.array(sides, np.int8), certainty, subject, terms, phrases, vectors.astype(np.int8))


def themes_of(rows):
    def embed(phrases):
        return np.zeros((len(phrases), WIDTH), np.float32)

    themes, assigned = find_themes(made_of(rows), embed, (), np.full(len(rows), NONE), np.zeros(len(rows), bool))
    assert set(assigned) - {NONE} == set(range(len(themes)))
    names = [*(theme.name("en") for theme in themes), None]
    return {phrase: names[index] for (phrase, *_), index in zip(rows, assigned, strict=True)}


def test_a_misread_opinion_is_drawn_to_those_with_its_word():
    rows = [*[("lobbies hang", -1, 1)] * 20, *[("textures blur", -1, 2)] * 20, ("lobbies again", -1, 3)]
    lobbies, textures, stray = Smoothed(made_of(rows), ())(np.array([0, 20, 40]))
    assert stray @ lobbies > 0.2 > stray @ textures


def test_a_word_used_of_every_subject_joins_none():
    rows = [(f"awful {word}", -1, axis) for axis, word in enumerate(["lid", "handle", "cord"]) for _ in range(5)]
    lid, handle = Smoothed(made_of(rows), ())(np.array([0, 5]))
    assert lid @ handle < 0.05


def test_complaints_that_share_a_verb_are_named_by_a_plain_one_and_parted_from_praise():
    complaints = [("Norvo stopped syncing", -1, 1), *[("stopped syncing", -1, 1)] * 5]
    names = themes_of([*complaints, *[("syncing quickly", 1, 1), ("syncing smoothly", 1, 1)] * 3])
    assert names["Norvo stopped syncing"] == names["stopped syncing"] == "Stopped syncing"
    assert names["syncing quickly"] == "Syncing"


@pytest.mark.parametrize(
    ("phrases", "name"),
    [
        (["Won’t even open", "it won't open today", "cannot open anything"], "Won't open"),
        (["far too slow", "uploads are too slow", "slow"], "Too slow"),
        (["not worth 20 dollars", "really not worth buying", "is not even worth that"], "Not worth"),
        (["had to set up twice", "painful to set up", "set up took hours"], "Set up"),
        (["gets boring fast", "so boring", "boring after an hour"], "Boring"),
    ],
)
def test_complaints_are_named_by_what_they_have_in_common(phrases, name):
    assert set(themes_of([(phrase, -1, 1) for phrase in phrases]).values()) == {name}


def test_complaints_that_deny_one_verb_are_one_theme_with_their_commonest_words():
    names = themes_of([*[("stopped working", -1, 1)] * 6, *[("doesn't work", -1, 2)] * 3, *[("[lid] bent", -1, 3)] * 9])
    assert names == {"stopped working": "Stopped working", "doesn't work": "Stopped working", "[lid] bent": "Lid"}


THREE_THEMES = [(f"bad [{word}]", -1, axis) for axis, word in enumerate(["lid", "handle", "cord"]) for _ in range(12)]


def test_a_complaint_far_from_a_theme_joins_it_only_by_using_its_word():
    names = themes_of(
        [*THREE_THEMES, ("hinge of the lid", -1, [0, *range(10, 19)]), ("hinge", -1, [0, *range(20, 29)])]
    )
    assert (names["hinge of the lid"], names["hinge"]) == ("Lid", None)


def test_a_doubtful_complaint_needs_a_word_of_its_theme_where_a_sure_one_does_not():
    rows = [(phrase, -1, [0, 10 + n]) for n, phrase in enumerate(["loose lid?", "wobbly?", "creaks"])]
    names = themes_of([*THREE_THEMES, *rows])
    assert [names[phrase] for phrase, *_ in rows] == ["Lid", None, "Lid"]


def test_strays_that_share_a_subject_are_a_theme_and_those_that_share_another_word_are_none():
    perks = [
        (f"{word} [perks]", -1, [9, 10 + n, 20 + n, 30 + n]) for n, word in enumerate(["dull", "weak", "rare", "odd"])
    ]
    today = [
        (f"{word} today", -1, [8, 40 + n, 50 + n, 60 + n]) for n, word in enumerate(["fell", "sank", "burst", "shook"])
    ]
    names = themes_of([*THREE_THEMES, *perks, *today])
    assert [names[phrase] for phrase, *_ in [*perks, *today]] == ["Perks"] * 4 + [None] * 4


@pytest.mark.parametrize(("axes", "name"), [([5, 7], "Microphone"), ([7, 8], "Mic")])
def test_a_short_form_joins_its_word_only_if_their_opinions_are_alike(axes, name):
    rows = [*THREE_THEMES, *[("bad [microphone]", -1, [5, 6])] * 6, *[("bad [mic]", -1, axes)] * 3]
    assert themes_of(rows)["bad [mic]"] == name
