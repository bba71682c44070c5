"""Grouping and naming, on opinions that no model made."""

import numpy as np

from baobian.model.heads import TOPIC_WIDTH, WORDING_WIDTH
from baobian.themes.discovery import find_themes
from baobian.themes.opinions import Opinions
from baobian.themes.smoothing import Smoothed
from baobian.themes.space import NONE, SCALE

WIDTH = TOPIC_WIDTH + WORDING_WIDTH


def made_of(rows):
    """Each row is a phrase with no term, its side, and the axis that its vector lies along."""
    phrases, sides, axes = map(np.array, zip(*rows, strict=True))
    index, ones, terms = np.arange(len(rows)), np.ones(len(rows), np.float32), np.full(len(rows), "", object)
    vectors = (SCALE * np.eye(WIDTH)[axes]).astype(np.int8)
    return Opinions(index, index, sides.astype(np.int8), ones, ones, terms, phrases.astype(object), vectors)


def themes_of(rows):
    def embed(phrases):
        return np.zeros((len(phrases), WIDTH), np.float32)

    themes, assigned = find_themes(made_of(rows), embed, (), np.full(len(rows), NONE), np.zeros(len(rows), bool))
    return {phrase: themes[index].name("en") for (phrase, *_), index in zip(rows, assigned, strict=True)}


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
