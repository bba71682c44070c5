from baobian import Prediction
from baobian.aspects import load_set
from baobian.reporting.judging import _judge_aspects


class Says:
    """Gives every text one label, and remembers what it was asked."""

    def __init__(self, label, hasty=None, flags=()):
        self.prediction, self.asked, self._hasty = Prediction(label, 0.9, flags=flags), [], lambda: hasty or self

    def predict_many(self, texts):
        texts = list(texts)
        self.asked += texts
        return [self.prediction] * len(texts)


WHOLES = [Prediction("positive", 0.9), Prediction("negative", 0.9)]


def test_a_sure_passage_gets_a_second_look_only_if_it_goes_against_its_review():
    careful = Says("neutral", hasty=Says("positive"))
    found = _judge_aspects(["质量不错。", "物流太慢。"], WHOLES, careful, load_set("shops"))
    assert [aspect.prediction.label for (aspect,) in found] == ["positive", "neutral"]
    assert careful.asked == ["物流太慢"]


def test_an_unsure_passage_is_not_made_a_complaint_by_agreeing_with_its_review():
    careful = Says("positive", hasty=Says("negative", flags=("uncertain",)))
    ((smell,),) = _judge_aspects(["担心有异味，结果没有。"], WHOLES[1:], careful, load_set("shops"))
    assert smell.prediction.label == "positive"


def test_a_model_with_no_quicker_way_is_asked_once():
    model = Says("positive")
    _judge_aspects(["质量不错。", "物流太慢。"], WHOLES, model, load_set("shops"))
    assert model.asked == ["质量不错", "物流太慢"]
