import logging

import pytest

from baobian.analyzer import Analyzer
from baobian.aspects import find_aspects, load_set
from baobian.prediction import Prediction
from baobian.text.intake import reason_to_skip

WEIGHTS = {"不错": 1, "好": 1, "great": 1, "慢": -1, "差": -1, "贵": -1, "slow": -1, "awful": -2}


class KeywordAnalyzer(Analyzer):
    """Adds up the keywords of a text, so that a label shows which words were read."""

    labels = ("negative", "neutral", "positive")

    def __init__(self):
        self.batches = []

    def predict_many(self, texts):
        self.batches.append(list(texts))
        return [self._weigh(text) for text in self.batches[-1]]

    def _weigh(self, text):
        if reason := reason_to_skip(text):
            return Prediction(flags=(reason,))
        total = sum(weight * text.lower().count(word) for word, weight in WEIGHTS.items())
        label = self.labels[(total >= 0) + (total > 0)]
        return Prediction(label, 0.9, total / (abs(total) + 1), {label: 0.9})


@pytest.fixture(autouse=True)
def _notices(caplog):
    caplog.set_level(logging.INFO, logger="baobian")


@pytest.fixture
def analyzer():
    return KeywordAnalyzer()


@pytest.fixture(scope="session")
def passages():
    """A text's aspects as `key=words`."""

    def passages(text, aspect_set=None):
        chosen = load_set(aspect_set) if aspect_set else None
        (found,) = find_aspects([text], chosen, KeywordAnalyzer().predict_many)
        return [f"{each.aspect}={text[each.start : each.end]}" for each in found]

    return passages


@pytest.fixture
def save_set(tmp_path):
    def save_set(content, encoding="utf-8"):
        path = tmp_path / "own.toml"
        path.write_text(content, encoding=encoding)
        return path

    return save_set
