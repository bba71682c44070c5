"""The one stand-in for a model, for tests of everything around it."""

import re

from baobian.aspects import find_aspects
from baobian.explain.weights import Explanation, Span
from baobian.prediction import Prediction
from baobian.text.intake import reason_to_skip

_KEYWORD = re.compile("(?P<negative>bad|slow|差|慢)|(?P<positive>good|好)")


class KeywordAnalyzer:
    """The first keyword of a text decides its verdict, and a text with none gets the middle label.

    "maybe" makes a verdict uncertain, and leans it towards the last label. A test may set any attribute.
    """

    def __init__(self, confidence=0.8):
        self.labels, self.polarities = ("negative", "neutral", "positive"), (-1.0, 0.0, 1.0)
        self.confidence = confidence
        self.explained = []

    @property
    def priors(self):
        return (1 / len(self.labels),) * len(self.labels)

    def predict(self, text):
        if reason := reason_to_skip(text) or ("empty" if re.fullmatch(r"https?://\S+", text) else None):
            return Prediction(flags=(reason,))
        keyword = _KEYWORD.search(text)
        index = {"negative": 0, "positive": -1}[keyword.lastgroup] if keyword else len(self.labels) // 2
        uncertain = "maybe" in text
        confidence = 0.6 if uncertain else self.confidence
        shares = self._probabilities(self.labels[index], confidence, lean=3 if uncertain else 1)
        score = None
        if self.polarities:
            score = round(sum(p * polarity for p, polarity in zip(shares.values(), self.polarities, strict=True)), 9)
        return Prediction(self.labels[index], confidence, score, shares, ("uncertain",) * uncertain)

    def predict_many(self, texts):
        return [self.predict(text) for text in texts]

    def aspects_many(self, texts, aspect_set):
        return find_aspects(texts, aspect_set, self.predict_many)

    def explain(self, text):
        self.explained.append(text)
        spans = (Span(word[0], *word.span(), 1.0) for word in _KEYWORD.finditer(text))
        return Explanation(self.predict(text), tuple(spans))

    def _probabilities(self, label, confidence, lean):
        """The other labels share what is left, and the last has `lean` times the weight of each."""
        weights = {other: lean if other == self.labels[-1] else 1 for other in self.labels if other != label}
        rest = (1 - confidence) / sum(weights.values())
        return {other: confidence if other == label else rest * weights[other] for other in self.labels}
