"""The front door: load a model and ask it about texts."""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from baobian.errors import BaobianError
from baobian.explain.weights import Explanation, Span, weigh_words
from baobian.model.folder import BUNDLED, load_model, load_tokeniser
from baobian.model.hardware import check_device, parallel_map, thread_count
from baobian.model.manifest import Manifest, ModelFiles, decode_manifest, encode_manifest
from baobian.model.runtime import Runtime
from baobian.prediction import Prediction
from baobian.text.intake import as_text, in_chunks, reason_to_skip
from baobian.text.languages import is_foreign
from baobian.text.normalise import normalise

if TYPE_CHECKING:
    from baobian.aspects import Aspect, AspectSet

# Enough texts at a time to fill batches, and few enough to bound memory.
_CHUNK_TEXTS = 4096
_CHUNK_CHARACTERS = 1_000_000
_PART_CHARACTERS = 12_000  # what one thread takes at a time
_PARTS_A_THREAD = 3  # with fewer, one thread would be left to finish alone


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
        self._runtime = Runtime(files, manifest, device)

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
        """Each label's place from -1 to 1, or None where the labels have no order."""
        return self._manifest.polarities

    @property
    def priors(self) -> tuple[float, ...] | None:
        """The share of each label that the probabilities are calibrated for, or None where it is not known."""
        if self._manifest.priors is None and self._files == BUNDLED:
            return (1 / len(self.labels),) * len(self.labels)
        return self._manifest.priors

    def predict(self, text: object) -> Prediction:
        """Score one text. None, NaN and blank text are flagged `empty`; a number is read as its text."""
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[object]) -> list[Prediction]:
        """One prediction for each item, in order. A text's result does not depend on the others."""
        if isinstance(texts, str | bytes):
            raise BaobianError("predict_many takes several texts, and was given one.\nCall predict, or pass a list.")
        if isinstance(texts, Mapping):
            raise BaobianError("predict_many takes a list of texts, and was given a dict.\nPass its values().")
        if hasattr(texts, "columns"):
            raise BaobianError('predict_many takes one column, and was given a table.\nPass table["text"].')
        chunks = in_chunks(map(as_text, texts), _CHUNK_CHARACTERS, _CHUNK_TEXTS)
        return [prediction for chunk in chunks for prediction in self._predict_chunk(chunk)]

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

    def aspects(self, text: object, aspect_set: str | os.PathLike[str] | None = None) -> "list[Aspect]":
        """What one text says of each thing that it mentions, in reading order. An aspect can come more than once.

        `aspect_set` is "shops", "food", "hotels", "electronics", "apps", "general" or a TOML file.
        Without one, every built-in set is used.
        """
        return self.aspects_many([text], aspect_set)[0]

    def aspects_many(
        self, texts: Iterable[object], aspect_set: "str | os.PathLike[str] | AspectSet | None" = None
    ) -> "list[list[Aspect]]":
        """The aspects of each text, as `aspects` gives them."""
        from baobian.aspects import AspectSet, find_aspects, load_set  # its patterns would slow every start

        chosen = aspect_set if aspect_set is None or isinstance(aspect_set, AspectSet) else load_set(aspect_set)
        return find_aspects([as_text(text) for text in texts], chosen, self.predict_many)

    def _score(self, normalised: Sequence[str], threads: int | None = None) -> list[list[float]]:
        ids = self._tokeniser.encode(normalised)
        probabilities: list[list[float]] = self._runtime.probabilities(ids, threads or self._threads).tolist()
        return probabilities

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

    def _predict_chunk(self, texts: list[str]) -> list[Prediction]:
        """Threads take whole parts, so one tokenises while another is in the network. Like lengths fill batches."""
        distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
        parts = list(in_chunks(distinct, _PART_CHARACTERS))
        if self._threads == 1 or len(parts) < _PARTS_A_THREAD * self._threads:
            results = self._predict_distinct(distinct, self._threads)
        else:
            by_part = parallel_map(partial(self._predict_distinct, threads=1), parts, self._threads)
            results = {text: prediction for part in by_part for text, prediction in part.items()}
        return [results[text] for text in texts]

    def _predict_distinct(self, texts: list[str], threads: int) -> dict[str, Prediction]:
        results: dict[str, Prediction] = {}
        readable: dict[str, str] = {}
        for text in texts:
            if reason := reason_to_skip(text):
                results[text] = Prediction(flags=(reason,))
            elif not (normalised := self._tokeniser.normalise(text)):  # only a link, a tag or someone else's words
                results[text] = Prediction(flags=("empty",))
            elif self._manifest.languages and is_foreign(normalised, self._manifest.languages):
                results[text] = Prediction(flags=("unsupported_language",))
            else:
                readable[text] = normalised
        if readable:
            probabilities = self._score(list(readable.values()), threads)
            for (text, normalised), row in zip(readable.items(), probabilities, strict=True):
                results[text] = self._prediction(normalised, row)
        return results

    def _prediction(self, normalised: str, probabilities: list[float]) -> Prediction:
        confidence = max(probabilities)
        flags = ("uncertain",) if confidence < self._manifest.uncertain_below else ()
        # A model that lists no languages may have been trained on this one, so its verdict stands.
        foreign = ("unsupported_language",) if not self._manifest.languages and is_foreign(normalised) else ()
        score = None
        if self.polarities is not None:
            score = sum(share * polarity for share, polarity in zip(probabilities, self.polarities, strict=True))
        return Prediction(
            label=self.labels[probabilities.index(confidence)],
            confidence=confidence,
            score=score,
            probabilities=dict(zip(self.labels, probabilities, strict=True)),
            flags=flags + foreign,
        )


def _unpickle(model: str | tuple[ModelFiles, bytes], parser: str | None, threads: int | None, device: str) -> Analyzer:
    if isinstance(model, str):
        return Analyzer.load(model, parser=parser, threads=threads, device=device)
    files, manifest = model
    return Analyzer(files, decode_manifest(manifest, "this pickle"), parser, threads, device)
