from baobian import Prediction
from baobian.analysis.aspects import load_set
from baobian.report.judging import _judge_aspects


class Says:
    """Gives every text one label, and remembers what it was asked."""

    def __init__(self, label, hasty=None):
        self.label, self.asked, self._hasty = label, [], lambda: hasty or self

    def predict_many(self, texts):
        texts = list(texts)
        self.asked += texts
        return [Prediction(self.label, 0.9)] * len(texts)


WHOLES = [Prediction("positive", 0.9), Prediction("negative", 0.9)]


def test_only_a_passage_that_goes_against_its_review_gets_a_second_look():
    careful = Says("neutral", hasty=Says("positive"))
    found = _judge_aspects(["质量不错。", "物流太慢。"], WHOLES, careful, load_set("shops"))
    assert [aspect.prediction.label for (aspect,) in found] == ["positive", "neutral"]
    assert careful.asked == ["物流太慢"]


def test_a_model_with_no_quicker_way_is_asked_once():
    model = Says("positive")
    _judge_aspects(["质量不错。", "物流太慢。"], WHOLES, model, load_set("shops"))
    assert model.asked == ["质量不错", "物流太慢"]
