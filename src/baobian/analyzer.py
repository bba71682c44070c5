"""The front door: load a model and ask it about texts."""

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

from numpy.typing import ArrayLike

from baobian.errors import BaobianError, Parameter
from baobian.explain.weights import Explanation, Span, weigh_words
from baobian.model.batching import map_texts
from baobian.model.folder import BUNDLED, load_model, load_tokeniser
from baobian.model.hardware import check_device, thread_count
from baobian.model.manifest import Manifest, ModelFiles, decode_manifest, encode_manifest
from baobian.model.probe import ProbeRuntime, load_probe
from baobian.model.runtime import Runtime
from baobian.opinions.opinion import Opinion
from baobian.opinions.reader import OpinionReader, Reading
from baobian.prediction import Prediction, to_prediction
from baobian.text.aligned import AlignedText
from baobian.text.intake import as_text, as_texts, in_chunks, screen
from baobian.text.languages import is_foreign
from baobian.text.normalise import normalise
from baobian.text.tokeniser import TokenIds

if TYPE_CHECKING:
    from baobian.aspects import Aspect, AspectSet

_READING_CHARACTERS = 200_000  # read at a time, since a reading is many times the size of its text


class Analyzer:
    """A loaded model. Make one with `Analyzer.load`; it can be shared between threads, and pickled."""

    def __init__(
        self,
        files: ModelFiles,
        manifest: Manifest,
        parser: str | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        check_device(device)
        self._threads = thread_count(threads)
        self._files, self._manifest = files, manifest
        self._options = (parser, threads, device)
        self._tokeniser = load_tokeniser(files, manifest, parser)
        probe = load_probe(files, manifest)
        self._runtime = ProbeRuntime(files, manifest, probe, device) if probe else Runtime(files, manifest, device)
        self._own_encoder = next(
            (graph for graph in self._runtime.graphs.values() if "tags" in graph.network.heads), None
        )
        self._reader: OpinionReader | None = None
        self._opening = threading.Lock()

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] = "balanced",
        *,
        parser: str | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> Self:
        """Open "balanced", "fast", "accurate" or a model folder. Nothing is downloaded.

        `parser` is a spaCy pipeline's name or folder, for a model that needs one and can't find its own.
        `threads` is by default the number of cores, or a container's limit. `device` is "cpu" or "cuda".
        """
        if not isinstance(model, str | os.PathLike):
            cause = f"Expected a model's name or folder, and got {type(model).__name__}."
            raise BaobianError(f"{cause}\nLeave out ", Parameter("model"), " to use the default.")
        return cls(*load_model(model if isinstance(model, str) else Path(model)), parser, threads, device)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle holds a user's whole model. The bundled files are found again wherever baobian is installed."""
        if self._files == BUNDLED:
            name = "balanced" if len(self._manifest.networks) > 1 else next(iter(self._manifest.networks))
            return _unpickle, (name, *self._options)
        return _unpickle, ((self._files, encode_manifest(self._manifest)), *self._options)

    @property
    def labels(self) -> tuple[str, ...]:
        """The model's labels; from most negative to most positive, where they have an order."""
        return self._manifest.labels

    @property
    def polarities(self) -> tuple[float, ...] | None:
        """Each label's polarity from -1 to 1, or None where the labels have no order."""
        return self._manifest.polarities

    @property
    def priors(self) -> tuple[float, ...] | None:
        """The share of each label that the probabilities are calibrated for, or None where it is not known."""
        return self._manifest.priors

    def predict(self, text: object) -> Prediction:
        """Score one text. None, NaN and blank text are flagged `empty`; a number is read as its text."""
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[object]) -> list[Prediction]:
        """One prediction for each item, in order. A text's result does not depend on the others."""
        return list(map_texts(self._predict, as_texts(texts, "predict_many"), self._threads))

    def explain(self, text: object) -> Explanation:
        """Score one text, and weigh each word's support for the label. A text that is not scored has no spans."""
        source = as_text(text)
        prediction = self.predict(source)
        if prediction.label is None:
            return Explanation(prediction)
        normalised = normalise(source, self._tokeniser.settings)
        words = self._tokeniser.words(normalised.text)
        spans = weigh_words(source, normalised, words, self._score, self.labels.index(prediction.label))
        return Explanation(prediction, spans, self._attention(source, normalised.text))

    def opinions(self, text: object) -> list[Opinion]:
        """Each judgement in one text, in reading order. It needs no list of terms. A text that is not scored has none.

        Opinions, aspects and emotion come from the bundled encoder, whichever model gives the verdict.
        """
        return self.opinions_many([text])[0]

    def opinions_many(self, texts: Iterable[object]) -> list[list[Opinion]]:
        """The opinions of each text, as `opinions` gives them."""
        return [reading.opinions for reading in self.reader.read(as_texts(texts, "opinions_many"))]

    def aspects(self, text: object, aspect_set: str | os.PathLike[str] | None = None) -> "list[Aspect]":
        """What one text says of each aspect of a set, in reading order. An aspect can come more than once.

        Args:
            text: The text.
            aspect_set: "shops", "food", "hotels", "electronics", "apps", "general" or a TOML file.
                Without one, every built-in set is used.
        """
        return self.aspects_many([text], aspect_set)[0]

    def aspects_many(
        self, texts: Iterable[object], aspect_set: "str | os.PathLike[str] | AspectSet | None" = None
    ) -> "list[list[Aspect]]":
        """The aspects of each text, as `aspects` gives them."""
        from baobian.aspects import AspectSet, find_aspects, load_set  # its patterns would slow every start

        chosen = aspect_set if aspect_set is None or isinstance(aspect_set, AspectSet) else load_set(aspect_set)
        sources = list(as_texts(texts, "aspects_many"))
        readings = zip(sources, self.reader.read(sources), strict=True)
        return [find_aspects(text, reading, chosen, self.reader) for text, reading in readings]

    def emotion(self, text: object) -> Prediction:
        """The writer's emotion: anger, fear, joy, sadness, surprise or none. It has no `score`."""
        return self.emotion_many([text])[0]

    def emotion_many(self, texts: Iterable[object]) -> list[Prediction]:
        """The emotion of each text, as `emotion` gives it."""
        return list(map(self.reader.emotion, self.reader.read(as_texts(texts, "emotion_many"))))

    @property
    def reader(self) -> OpinionReader:
        """The encoder's further heads, for baobian's own use. A model that lacks them borrows the bundled ones."""
        with self._opening:
            if self._reader is None:
                _, threads, device = self._options
                self._reader = (
                    OpinionReader(self._own_encoder, self._tokeniser, self._manifest, self._threads)
                    if self._own_encoder
                    else self.load("accurate", threads=threads, device=device).reader
                )
        return self._reader

    def read_many(self, texts: Iterable[str]) -> Iterator[tuple[Prediction, Reading]]:
        """Each text's verdict and reading, for baobian's own use. Where it can, one pass of the encoder gives both."""
        for chunk in in_chunks(texts, _READING_CHARACTERS):
            readings = dict(zip(chunk, self.reader.read(chunk), strict=True))
            # The encoder's tokens serve any network that shares its folder.
            shared = self._own_encoder or self._files == BUNDLED
            verdicts = (
                self._from_readings(readings) if shared else dict(zip(chunk, self.predict_many(chunk), strict=True))
            )
            yield from ((verdicts[text], readings[text]) for text in chunk)

    def _score(self, normalised: Sequence[str]) -> list[list[float]]:
        probabilities = self._runtime.probabilities(self._tokeniser.encode(normalised), self._threads)
        return list(probabilities.tolist())

    def _attention(self, source: str, normalised: str) -> dict[str, tuple[Span, ...]]:
        graph = next((graph for graph in self._runtime.graphs.values() if graph.channels), None)
        if graph is None:
            return {}
        tokens = self._tokeniser.tokens(source)
        return {
            channel: tuple(
                Span(source[start:end], start, end, weight)
                for (_, start, end), weight in zip(tokens, weights, strict=True)
            )
            for channel, weights in graph.attention(self._tokeniser.encode([normalised])[0]).items()
        }

    def _predict(self, texts: list[str], threads: int) -> dict[str, Prediction]:
        readable, skipped = screen(texts, self._tokeniser.settings, self._manifest.languages)
        ids = self._tokeniser.encode([aligned.text for aligned in readable.values()])
        return self._verdicts(readable, skipped, ids, threads)

    def _from_readings(self, readings: Mapping[str, Reading]) -> dict[str, Prediction]:
        readable = {text: each.normalised for text, each in readings.items() if each.normalised}
        skipped = {text: each.flag for text, each in readings.items() if each.flag}
        read = [readings[text] for text in readable]
        outputs = (each.vector if self._manifest.probe else each.logits for each in read if self._own_encoder)
        known = {index: output for index, output in enumerate(outputs) if output is not None}
        return self._verdicts(readable, skipped, [each.ids for each in read], self._threads, known)

    def _verdicts(
        self,
        readable: Mapping[str, AlignedText],
        skipped: Mapping[str, str],
        ids: Sequence[TokenIds],
        threads: int,
        known: Mapping[int, ArrayLike] | None = None,
    ) -> dict[str, Prediction]:
        manifest = self._manifest
        results = {text: Prediction(flags=(flag,)) for text, flag in skipped.items()}
        if not readable:
            return results
        rows = self._runtime.probabilities(ids, threads, known).tolist()
        for (text, aligned), row in zip(readable.items(), rows, strict=True):
            prediction = to_prediction(row, manifest.labels, manifest.polarities, manifest.uncertain_below)
            # A model that lists no languages may have been trained on this one, so its verdict stands.
            if not manifest.languages and is_foreign(aligned.text):
                prediction = replace(prediction, flags=(*prediction.flags, "unsupported_language"))
            results[text] = prediction
        return results


def as_analyzer(
    model: str | os.PathLike[str] | Analyzer, parser: str | None, threads: int | None, device: str
) -> Analyzer:
    """`model` itself if it is loaded already, or else the model that it names."""
    if hasattr(model, "predict_many"):
        return cast(Analyzer, model)
    return Analyzer.load(model, parser=parser, threads=threads, device=device)


def _unpickle(model: str | tuple[ModelFiles, bytes], parser: str | None, threads: int | None, device: str) -> Analyzer:
    if isinstance(model, str):
        return Analyzer.load(model, parser=parser, threads=threads, device=device)
    files, manifest = model
    return Analyzer(files, decode_manifest(manifest, "this pickle"), parser, threads, device)
