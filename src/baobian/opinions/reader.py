"""Read texts with the encoder's further heads: opinions, emotion and vectors."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from baobian.model.batching import map_texts, overlapping_windows
from baobian.model.heads import EMOTIONS, HARM, INSIDE, OTHER, SIDES, SUBJECT, TOPIC_WIDTH, WORDING_WIDTH
from baobian.model.manifest import Manifest
from baobian.model.probe import Vectors, join_outputs
from baobian.model.runtime import Graph, softmax
from baobian.opinions.decoding import TokenOpinion, Vector, decode
from baobian.opinions.opinion import Finding, Opinion
from baobian.prediction import Prediction, to_prediction
from baobian.text.aligned import AlignedText, Offsets
from baobian.text.intake import screen
from baobian.text.scripts import HAN
from baobian.text.tokeniser import TokenIds, Tokeniser

CLAUSE_END = re.compile(r"(?:[，。！？；,!?;\n【]|\.(?!\d))+")  # in a text as typed, or normalised

_OUTPUTS = ("logits", "features", "emotion", "tags", "sides", "links", "about")
_POLARITIES = (-1.0, 0.0, 1.0)
_UNCERTAIN_EMOTION = 0.5
_WITHIN_WORD = re.compile(rf"(?<=[^\W{HAN}])(?=[^\W{HAN}]|'\w)|(?<=\w')(?=\w)")
_EDGE_MARKS = " ,.;:!?。、~"


@dataclass(frozen=True, slots=True)
class Reading:
    """What the encoder made of one text. A text that is not scored has only the `flag` that says why.

    Attributes:
        tokens: Each token's span in the normalised text, (tokens, 2).
        sides: Each token's logits for what the text thinks of the thing that it names, (tokens, sides).
        logits: The encoder's own verdict, if the text fitted one window.
        emotion: Its logits for the emotions, likewise.
        vector: What a probe reads, as the mean over the text's windows.
    """

    findings: tuple[Finding, ...] = ()
    normalised: AlignedText | None = None
    tokens: NDArray[np.int64] = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    sides: Vector = field(default_factory=lambda: np.zeros((0, len(SIDES)), np.float32))
    logits: Vector | None = None
    emotion: Vector | None = None
    vector: Vectors | None = None
    ids: TokenIds = field(default_factory=lambda: np.zeros((0, 1), np.int32))
    flag: str = ""

    @property
    def opinions(self) -> list[Opinion]:
        return [finding.opinion for finding in self.findings]


_WindowReading = tuple[list[TokenOpinion], Vector, tuple[Vector, Vector], Vectors]  # opinions, sides, logits, vector


class OpinionReader:
    def __init__(self, graph: Graph, tokeniser: Tokeniser, manifest: Manifest, threads: int) -> None:
        self._graph, self._tokeniser, self._manifest, self._threads = graph, tokeniser, manifest, threads

    @property
    def checksum(self) -> str:
        """That of the encoder's graph. Vectors are comparable only where it is the same."""
        return self._manifest.checksums.get(self._graph.network.graph, "")

    def read(self, texts: Iterable[str]) -> Iterator[Reading]:
        return map_texts(self._read, texts, self._threads)

    def emotion(self, reading: Reading) -> Prediction:
        """A long text is read again, in the windows that give a verdict: overlapping ones count some words twice."""
        if reading.flag:
            return Prediction(flags=(reading.flag,))
        if (logits := reading.emotion) is None:
            (logits,) = self._graph.pooled([reading.ids], ["emotion"], self._threads)["emotion"]
        return to_prediction(self._probabilities(logits, "emotion"), EMOTIONS, None, _UNCERTAIN_EMOTION)

    def embed(self, phrases: Sequence[str]) -> Vector:
        """What each short text is about, comparable with `Finding.about`. A blank one gets zeros."""
        normalised = [self._tokeniser.normalise(phrase) for phrase in phrases]
        ids = [own[: self._graph.network.window] for own in self._tokeniser.encode(normalised)]
        vectors = self._graph.map(ids, ["about"], lambda _, outputs: outputs["about"].mean(axis=0), self._threads)
        present = np.array(list(map(bool, normalised)), np.float32)[:, None]
        return np.array(vectors, np.float32).reshape(-1, TOPIC_WIDTH + WORDING_WIDTH) * present

    def side(self, logits: Vector) -> Prediction:
        return to_prediction(self._probabilities(logits, "sides"), SIDES, _POLARITIES, self._manifest.uncertain_below)

    def _probabilities(self, logits: Vector, head: str) -> list[float]:
        return list(softmax(logits[None].astype(np.float64) / self._graph.network.heads[head])[0].tolist())

    def _read(self, texts: list[str], threads: int) -> dict[str, Reading]:
        readable, skipped = screen(texts, self._tokeniser.settings, self._manifest.languages)
        normalised = [aligned.text for aligned in readable.values()]
        ids, tokens = self._tokeniser.encode_with_spans(normalised)
        tokens = [spans or [(0, 1)] for spans in tokens]
        word_starts = list(map(_word_starts, normalised, tokens))
        clauses = list(map(_clauses, normalised, tokens))
        windows = [
            (text, window)
            for text, own in enumerate(ids)
            for window in overlapping_windows(len(own), self._graph.network.window)
        ]

        def read_window(index: int, outputs: Mapping[str, Vector]) -> _WindowReading:
            text, (start, end, core) = windows[index]
            found = (
                each._replace(words=_shifted(each.words, start), term=each.term and _shifted(each.term, start))
                for each in decode(outputs, word_starts[text][start:end], clauses[text][start:end])
                if each.words[0] + start in core
            )
            sides = outputs["sides"][core.start - start : core.stop - start].copy()
            return (
                list(found),
                sides,
                (outputs["logits"], outputs["emotion"]),
                join_outputs(outputs, self._graph.network),
            )

        parts = self._graph.map(
            [ids[text][start:end] for text, (start, end, _) in windows], _OUTPUTS, read_window, threads
        )
        by_text: list[list[_WindowReading]] = [[] for _ in ids]
        for (text, _), part in zip(windows, parts, strict=True):
            by_text[text].append(part)
        results = {text: Reading(flag=flag) for text, flag in skipped.items()}
        for (source, aligned), own_ids, spans, own in zip(readable.items(), ids, tokens, by_text, strict=True):
            found, sides, logits, vectors = zip(*own, strict=True)
            findings = self._findings([each for part in found for each in part], aligned, spans)
            verdict, emotion = logits[0] if len(own) == 1 else (None, None)
            results[source] = Reading(
                findings,
                aligned,
                np.array(spans),
                np.concatenate(sides),
                verdict,
                emotion,
                np.mean(vectors, axis=0),
                own_ids,
            )
        return results

    def _findings(self, found: list[TokenOpinion], aligned: AlignedText, tokens: list[Offsets]) -> tuple[Finding, ...]:
        def characters(run: Offsets | None) -> Offsets | None:
            if run is None:
                return None
            start, end = tokens[run[0]][0], tokens[run[1] - 1][1]
            words = aligned.text[start:end]
            start += len(words) - len(words.lstrip(_EDGE_MARKS))
            return (start, start + length) if (length := len(words.strip(_EDGE_MARKS))) else None

        located = [(each, words, characters(each.term)) for each in found if (words := characters(each.words))]
        if not located:
            return ()
        spans = list({span for _, *own in located for span in own if span})
        source = dict(zip(spans, aligned.to_source(spans), strict=True))
        findings = []
        for each, words, term in located:
            term_start, term_end = source[term] if term else (None, None)
            opinion = Opinion(*source[words], term_start, term_end, self.side(each.sides))
            certainty, subject, other, harm = each.tags[[INSIDE, SUBJECT, OTHER, HARM]].tolist()
            findings.append(Finding(opinion, certainty, subject, other, harm, each.about.astype(np.float16)))
        return tuple(findings)


def _word_starts(text: str, tokens: list[Offsets]) -> NDArray[np.bool_]:
    return np.array([not _WITHIN_WORD.match(text, start) for start, _ in tokens])


def _clauses(text: str, tokens: list[Offsets]) -> NDArray[np.int64]:
    return np.searchsorted([mark.end() for mark in CLAUSE_END.finditer(text)], [end for _, end in tokens])


def _shifted(span: Offsets, offset: int) -> Offsets:
    return span[0] + offset, span[1] + offset
