"""The one stand-in for a model, for tests of everything around it."""

import re
import zlib
from dataclasses import replace

import numpy as np

from baobian.analyzer import Analyzer
from baobian.model.heads import SIDES, TOPIC_WIDTH, WORDING_WIDTH
from baobian.opinions.opinion import Finding, Opinion
from baobian.opinions.reader import Reading
from baobian.prediction import Prediction
from baobian.text.aligned import AlignedText
from baobian.text.intake import reason_to_skip

SUBJECTS = (
    "delivery|courier|快递|物流",
    "price|价格",
    "battery|电池",
    "screen|屏幕",
    "lid|盖子",
    "zipper|拉链",
    "handle|把手",
    "service|服务",
    "quality|质量",
)

_KEYWORD = re.compile("(?P<negative>bad|slow|差|慢)|(?P<positive>good|好)")
_SUBJECT = re.compile("|".join(f"({words})" for words in SUBJECTS).replace("lid", r"\blid"), re.IGNORECASE)
_CLAUSE = re.compile(r"[^,.;!?，。；！？\n]+")
_HARM = re.compile("burn|fire|shock|烫伤|起火|漏电")
_OTHER = re.compile("my old|rival|以前的", re.IGNORECASE)


class KeywordReader:
    """A clause with a keyword is an opinion. Its term is one of `SUBJECTS`, and without one it is mere venting.

    The term decides its theme, and the keyword its issue. "burn" or "fire" in the clause tells of harm, "my old" of
    another product, and "maybe" makes it uncertain.
    """

    checksum = "keywords"

    def read(self, texts):
        return map(self._read, texts)

    def embed(self, phrases):
        return np.array([self._about(phrase) for phrase in phrases], np.float32).reshape(
            -1, TOPIC_WIDTH + WORDING_WIDTH
        )

    def side(self, probabilities):
        shares = dict(zip(SIDES, probabilities.tolist(), strict=True))
        label = max(shares, key=shares.get)
        flags = ("uncertain",) * (shares[label] < 0.7)
        return Prediction(label, shares[label], shares["positive"] - shares["negative"], shares, flags)

    def _read(self, text):
        if reason := _reason_to_skip(text):
            return Reading(flag=reason)
        findings, sides = [], np.tile(np.float32([0.05, 0.9, 0.05]), (len(text), 1))
        for clause in _CLAUSE.finditer(text):
            if keyword := _KEYWORD.search(text, *clause.span()):
                confidence = 0.6 if "maybe" in clause[0] else 0.9
                shares = [confidence if side == keyword.lastgroup else (1 - confidence) / 2 for side in SIDES]
                sides[slice(*clause.span())] = shares
                term = _SUBJECT.search(text, *clause.span())
                opinion = Opinion(
                    *keyword.span(), *(term.span() if term else (None, None)), self.side(np.array(shares))
                )
                tags = (float(bool(found)) for found in (term, _OTHER.search(clause[0]), _HARM.search(clause[0])))
                findings.append(Finding(opinion, 1.0, *tags, about=self._about(clause[0])))
        characters = np.arange(len(text))[:, None] + np.array([0, 1])
        return Reading(tuple(findings), AlignedText(text), characters, sides)

    def _about(self, words):
        about = np.zeros(TOPIC_WIDTH + WORDING_WIDTH, np.float16)
        term, keyword = _SUBJECT.search(words), _KEYWORD.search(words)
        about[term.lastindex if term else 0] = 1
        about[TOPIC_WIDTH + zlib.crc32((keyword[0] if keyword else words).encode()) % WORDING_WIDTH] = 1
        return about


class RetrainedReader(KeywordReader):
    """A later release's. Its vectors mean other things, it misses opinions on a lid, and it knows "awful"."""

    checksum = "retrained"

    def _read(self, text):
        reading = super()._read(text.replace("awful", "slow "))
        return replace(reading, findings=() if "lid" in text else reading.findings)

    def _about(self, words):
        return np.roll(super()._about(words), 1)


def _vector(text, prediction):
    """The verdict's logits, and then a bag of hashed words."""
    words = np.zeros(64)
    words[[zlib.crc32(word.encode()) % len(words) for word in re.findall(r"[a-z]+|[^\W\d]", text.lower())]] = 1
    return np.concatenate([np.log(np.clip(list(prediction.probabilities.values()), 1e-6, 1)), words])


def _reason_to_skip(text):
    return reason_to_skip(text) or ("empty" if re.fullmatch(r"https?://\S+", text) else None)


class KeywordAnalyzer:
    """The first keyword of a text decides its verdict, and a text with none gets the middle label.

    "maybe" makes a verdict uncertain, and leans it towards the last label. A test may set any attribute.
    """

    def __init__(self, confidence=0.8):
        self.labels, self.polarities = ("negative", "neutral", "positive"), (-1.0, 0.0, 1.0)
        self.confidence = confidence
        self.reader = KeywordReader()

    @property
    def priors(self):
        return (1 / len(self.labels),) * len(self.labels)

    def predict(self, text):
        if reason := _reason_to_skip(text):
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

    def read_many(self, texts):
        for text, said, reading in zip(texts, self.predict_many(texts), self.reader.read(texts), strict=True):
            yield said, replace(reading, vector=_vector(text, said)) if said.label else reading

    aspects, aspects_many = Analyzer.aspects, Analyzer.aspects_many
    opinions, opinions_many = Analyzer.opinions, Analyzer.opinions_many

    def _probabilities(self, label, confidence, lean):
        """The other labels share what is left, and the last has `lean` times the weight of each."""
        weights = {other: lean if other == self.labels[-1] else 1 for other in self.labels if other != label}
        rest = (1 - confidence) / sum(weights.values())
        return {other: confidence if other == label else rest * weights[other] for other in self.labels}
