import logging

import pytest

from baobian import Analyzer
from baobian.aspects import load_set
from baobian.aspects.choice import for_one_text
from baobian.aspects.lexicon import Role, prepare


@pytest.fixture(autouse=True)
def _notices(caplog):
    caplog.set_level(logging.INFO, logger="baobian")


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer.load()


@pytest.fixture(scope="session")
def terms():
    """The listed terms in a text, as `key=term`."""

    def terms(text, aspect_set=None):
        text = prepare(text)
        found = (load_set(aspect_set) if aspect_set else for_one_text(text)).lexicon.find(text)
        return [f"{each.aspect}={text[each.start : each.end]}" for each in found if each.role is not Role.SIGN]

    return terms


@pytest.fixture
def save_set(tmp_path):
    def save_set(content, encoding="utf-8"):
        path = tmp_path / "own.toml"
        path.write_text(content, encoding=encoding)
        return path

    return save_set
