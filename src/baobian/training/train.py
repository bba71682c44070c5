"""Train, export and calibrate: from a start to the contents of a model folder."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

import baobian
from baobian.formatting import pluralize
from baobian.metrics import Scores, measure
from baobian.model.manifest import Blend, Manifest, Network, Provenance
from baobian.model.runtime import Graph, Matrix, blended, softmax
from baobian.reviews import LabelledTexts
from baobian.text.intake import MAX_CHARACTERS
from baobian.text.languages import training_languages
from baobian.text.parsed import ParsedTokeniser
from baobian.text.tokeniser import Tokeniser
from baobian.training import processes
from baobian.training.calibration import fit_temperature, uncertainty_threshold
from baobian.training.checkpoint import EvalResult
from baobian.training.devices import choose_device
from baobian.training.examples import Examples
from baobian.training.export import export_graph
from baobian.training.loop import fit
from baobian.training.ngrams import fit_ngrams
from baobian.training.prepare import TrainingSetup
from baobian.training.quantise import quantise
from baobian.training.recipe import Recipe

logger = logging.getLogger(__name__)

_GRAPH, _NGRAMS = "model.onnx", "ngrams.onnx"
_LIBRARIES = ("torch", "transformers", "onnx", "onnxruntime", "tokenizers", "rjieba", "opencc")


@dataclass(frozen=True)
class Trained:
    """What `write_folder` takes, with the run's curve and its calibrated scores on dev."""

    manifest: Manifest
    files: dict[str, bytes]
    checks: list[EvalResult]
    scores: Scores


def train_model(
    start: TrainingSetup,
    train: LabelledTexts,
    dev: LabelledTexts,
    *,
    seed: int,
    data: Sequence[str] = (),
    checkpoint: Path | None = None,
    device: str | None = None,
) -> Trained:
    """`data` describes the texts, for the card. Under torchrun, every process but the first exits after the loop."""
    recipe, tokeniser, settings = start.recipe, start.tokeniser, start.recipe.training
    train_examples, dev_examples = encode(train, tokeniser), encode(dev, tokeniser)
    for origin in start.origins:
        logger.info(origin)
    logger.info(
        f"Training {recipe.architecture} on {pluralize(len(train.texts), 'row')} for up to "
        f"{pluralize(settings.epochs, 'epoch')}, in batches of {settings.batch_size}, "
        f"and checking on {len(dev.texts):,}."
    )
    chosen = choose_device(device)
    with processes.joined(chosen):
        checks = fit(start.model, recipe, train_examples, dev_examples, seed=seed, checkpoint=checkpoint, device=chosen)
        if processes.rank() > 0:
            raise SystemExit(0)

    logger.info("Exporting and calibrating.")
    graph, network = export_graph(start.model, dev_examples.ids, settings.window), describe(recipe, _GRAPH)
    figures = {}
    if settings.weights != "float32":
        floats = Graph(graph.SerializeToString(), replace(network, batched=True))
        float_logits = floats.logits(dev_examples.ids)
        quantise(graph, integer_products=settings.weights == "int8")
    files = {_GRAPH: graph.SerializeToString(), **tokeniser.files()}
    logits = Graph(files[_GRAPH], network).logits(dev_examples.ids)
    temperature = fit_temperature(logits, dev.targets)
    scores = measure(softmax(logits / temperature), dev.targets)
    figures["dev"] = headline(scores)
    if settings.weights != "float32":
        figures["dev, before int8"] = headline(measure(softmax(float_logits / temperature), dev.targets))

    manifest = Manifest(
        labels=train.labels.names,
        polarities=train.labels.polarities,
        text=recipe.text,
        languages=tuple(sorted(training_languages(list(map(tokeniser.normalise, train.texts))) | start.languages)),
        parser=tokeniser.pipeline if isinstance(tokeniser, ParsedTokeniser) else None,
        networks={"model": replace(network, temperature=temperature, scores=figures)},
        uncertain_below=uncertainty_threshold(len(train.labels.names)),
        provenance=Provenance(data=[*data, *start.origins], seed=seed, libraries=library_versions()),
    )
    trained = Trained(manifest, files, checks, scores)
    if start.with_ngrams:
        return _with_ngrams(trained, softmax(logits / temperature), fit_ngrams(train_examples, tokeniser), dev_examples)
    return trained


def _with_ngrams(alone: Trained, answers: Matrix, ngrams: bytes, dev: Examples) -> Trained:
    """Give the linear model the say that makes dev's labels likeliest, which may be none."""
    network = Network(graph=_NGRAMS, architecture="ngrams", recipe={}, window=MAX_CHARACTERS)
    targets, logits = dev.targets.argmax(axis=1), Graph(ngrams, network).logits(dev.ids)
    temperature = fit_temperature(logits, targets)
    linear, lengths = softmax(logits / temperature), [len(ids) for ids in dev.ids]
    blends = [Blend(first="ngrams", second="model", sure=1, unsure=0.999, share=share / 10) for share in range(3, 10)]
    mixes = [blended(linear, answers, lengths, blend) for blend in blends]
    best = int(np.argmax([np.log((mix * dev.targets).sum(axis=1) + 1e-12).sum() for mix in [answers, *mixes]])) - 1
    if best < 0:
        return alone
    logger.info(
        "Blending in a linear model of words and their pairs, with %.0f%% of the say.", 100 - 100 * blends[best].share
    )
    scores, own = measure(mixes[best], targets), {"dev": headline(measure(linear, targets))}
    networks = alone.manifest.networks | {"ngrams": replace(network, temperature=temperature, scores=own)}
    manifest = replace(alone.manifest, networks=networks, blend=replace(blends[best], scores={"dev": headline(scores)}))
    return Trained(manifest, alone.files | {_NGRAMS: ngrams}, alone.checks, scores)


def encode(data: LabelledTexts, tokeniser: Tokeniser) -> Examples:
    ids = tokeniser.encode([tokeniser.normalise(text) for text in data.texts])
    return Examples.labelled(ids, data.targets, len(data.labels.names))


def describe(recipe: Recipe, graph: str) -> Network:
    """The manifest's entry for a graph that is not calibrated yet."""
    return Network(
        graph=graph,
        architecture=recipe.architecture,
        recipe=msgspec.to_builtins(recipe),
        window=recipe.training.window,
        batched=recipe.training.weights != "int8",
    )


def headline(scores: Scores) -> dict[str, float]:
    return {name: round(getattr(scores, name), 4) for name in ("rows", "accuracy", "macro_f1", "macro_recall", "ece")}


def library_versions() -> dict[str, str]:
    return {"baobian": baobian.__version__} | {name: version(name) for name in _LIBRARIES}
