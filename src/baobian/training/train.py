"""Train, export and calibrate: from labelled texts to the contents of a model folder."""

import logging
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

import baobian
from baobian.errors import Parameter
from baobian.formatting import pluralize
from baobian.metrics import headline, measure
from baobian.model.cascade import Cascade, Figures
from baobian.model.hardware import RUNTIME_VERSION
from baobian.model.manifest import Manifest, Network, Provenance
from baobian.model.runtime import Graph, Matrix, softmax
from baobian.progress import Progress
from baobian.reviews import LabelledTexts
from baobian.text.intake import MAX_CHARACTERS
from baobian.text.languages import training_languages
from baobian.text.parsed import ParsedTokeniser
from baobian.text.tokeniser import Tokeniser
from baobian.training import processes
from baobian.training.calibration import fit_priors, fit_temperature, uncertainty_threshold
from baobian.training.checkpoint import EvalResult
from baobian.training.config import TrainConfig, set_up
from baobian.training.devices import choose_device, limit_threads
from baobian.training.examples import Examples
from baobian.training.export import export_graph
from baobian.training.loop import fit
from baobian.training.memory import HeapTrimmer
from baobian.training.ngrams import fit_ngrams
from baobian.training.prepare import TrainingSetup
from baobian.training.quantise import quantise
from baobian.training.recipe import Recipe
from baobian.training.splits import split_off_dev
from baobian.training.tfidf import Tfidf

logger = logging.getLogger(__name__)

_GRAPH, _NGRAMS = "model.onnx", "ngrams.onnx"
_BASELINE = "dev, TF-IDF baseline"
_MAX_SHORTFALL = 0.05  # in accuracy against the baseline, before a warning
_LIBRARIES = ("torch", "transformers", "onnx", "tokenizers", "rjieba", "opencc")


@dataclass(frozen=True)
class TrainedModel:
    """What `write_folder` takes, with the run's dev curve and the network's size."""

    manifest: Manifest
    files: dict[str, bytes]
    checks: list[EvalResult]
    n_parameters: int


def train_model(
    config: TrainConfig,
    train: LabelledTexts,
    dev: LabelledTexts | None = None,
    *,
    file_names: tuple[str | None, str | None] = (None, None),
    with_baseline: bool = False,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
) -> TrainedModel:
    """Every entry point trains through this. Under torchrun, each process returns the same model.

    Args:
        dev: By default, it is split off `train`.
        file_names: Those of `train` and `dev`, for the card.
        with_baseline: Also measure TF-IDF on `dev`, for the card.
    """
    seed, device, dev_rows = int(config.seed), choose_device(config.device), "rows" if dev else "others"
    train, dev = (train, dev) if dev else split_off_dev(train, seed)
    of_train, of_dev = (f" of {name}" if name else "" for name in file_names)
    sources = [
        f"Trained on {len(train.texts):,} rows{of_train}.",
        f"Checked and calibrated on {len(dev.texts):,} {dev_rows}{of_dev}.",
    ]
    with limit_threads(config.threads):
        setup = set_up(config, train)
        recipe, tokeniser = setup.recipe, setup.tokeniser
        train_examples, dev_examples = encode(train, tokeniser), encode(dev, tokeniser)
        _announce(setup, train, dev)
        with processes.joined(device):
            checks = fit(
                setup.model,
                recipe,
                train_examples,
                dev_examples,
                seed=seed,
                checkpoint=checkpoint,
                device=device,
                progress=progress,
            )

        if setup.extra_words:
            setup.extra_words.add_to(setup.model.embed)
            dev_examples = encode(dev, tokeniser)
        logger.info("Exporting and calibrating.")
        HeapTrimmer().trim_if_grown()  # the export's large buffers can't reuse what training freed
        network, graph, probabilities = _export(setup, dev_examples, config.threads)
        networks, files, cascade = {"model": network}, {_GRAPH: graph, **tokeniser.files()}, None
        if setup.with_ngrams:
            ngrams = fit_ngrams(train_examples, tokeniser)
            if weighted := _weigh_ngrams(ngrams, probabilities, dev_examples, config.threads):
                networks["ngrams"], cascade, probabilities = weighted
                files[_NGRAMS] = ngrams
        if with_baseline:
            _add_baseline((cascade or network).scores, config, train, dev)

    languages = training_languages([tokeniser.normalise(text) for text in train.texts]) | setup.languages
    manifest = Manifest(
        labels=train.labels.names,
        polarities=train.labels.polarities,
        priors=fit_priors([(probabilities, dev_examples.targets.argmax(axis=1))]),
        text=recipe.text,
        languages=tuple(sorted(languages)),
        parser=tokeniser.pipeline if isinstance(tokeniser, ParsedTokeniser) else None,
        networks=networks,
        cascade=cascade,
        uncertain_below=uncertainty_threshold(len(train.labels.names)),
        provenance=Provenance(data=[*sources, *setup.origins], seed=seed, libraries=library_versions()),
    )
    return TrainedModel(manifest, files, checks, sum(weight.numel() for weight in setup.model.parameters()))


def dev_scores(manifest: Manifest) -> tuple[dict[str, float], dict[str, float]]:
    """The model's figures and the baseline's, as `train_model` recorded them."""
    scores = (manifest.cascade or manifest.networks["model"]).scores
    return scores["dev"], scores[_BASELINE]


def _announce(setup: TrainingSetup, train: LabelledTexts, dev: LabelledTexts) -> None:
    settings = setup.recipe.training
    for origin in setup.origins:
        logger.info(origin)
    logger.info(
        f"Training {setup.recipe.architecture} on {pluralize(len(train.texts), 'row')} for up to "
        f"{pluralize(settings.epochs, 'epoch')}, in batches of {settings.batch_size}, "
        f"and checking on {len(dev.texts):,}."
    )


def _export(setup: TrainingSetup, dev: Examples, threads: int | None) -> tuple[Network, bytes, Matrix]:
    """The calibrated manifest entry, the graph as it is stored, and its probabilities on `dev`."""
    settings, network, targets = setup.recipe.training, describe(setup.recipe, _GRAPH), dev.targets.argmax(axis=1)
    graph, unquantised = export_graph(setup.model, dev.ids, settings.window), {}
    if settings.weights != "float32":
        floats = Graph(graph.SerializeToString(), replace(network, batched=True))
        unquantised["dev, before int8"] = floats.logits(dev.ids, threads)
        quantise(graph, integer_products=settings.weights == "int8")
    stored = graph.SerializeToString()
    del graph  # ONNX Runtime is about to make two more copies
    logits = Graph(stored, network).logits(dev.ids, threads)
    temperature = fit_temperature(logits, targets)
    scores = {
        name: headline(measure(softmax(each / temperature), targets))
        for name, each in ({"dev": logits} | unquantised).items()
    }
    return replace(network, temperature=temperature, scores=scores), stored, softmax(logits / temperature)


def _weigh_ngrams(
    ngrams: bytes, neural: Matrix, dev: Examples, threads: int | None
) -> tuple[Network, Cascade, Matrix] | None:
    """Give the linear model the ensemble weight with the lowest dev loss. None if the network does best alone."""
    network = Network(graph=_NGRAMS, architecture="ngrams", recipe={}, window=MAX_CHARACTERS)
    targets, logits = dev.targets.argmax(axis=1), Graph(ngrams, network).logits(dev.ids, threads)
    temperature = fit_temperature(logits, targets)
    linear = softmax(logits / temperature)

    def loss(probabilities: Matrix) -> float:
        return float(-np.log((probabilities * dev.targets).sum(axis=1) + 1e-12).sum())

    def mixed(weight: float) -> Matrix:
        return linear + weight * (neural - linear)

    weight = min((tenths / 10 for tenths in range(3, 10)), key=lambda weight: loss(mixed(weight)))
    best, ensemble = Cascade(first="ngrams", second="model", upper=1, lower=0.999, weight=weight), mixed(weight)
    if loss(ensemble) >= loss(neural):
        return None
    logger.info("Adding a linear model of words and their pairs, with a weight of %.0f%%.", 100 - 100 * weight)
    return (
        replace(network, temperature=temperature, scores={"dev": headline(measure(linear, targets))}),
        replace(best, scores={"dev": headline(measure(ensemble, targets))}),
        ensemble,
    )


def _add_baseline(scores: Figures, config: TrainConfig, train: LabelledTexts, dev: LabelledTexts) -> None:
    scores[_BASELINE] = headline(measure(Tfidf(train).probabilities(dev.texts), dev.targets))
    if scores["dev"]["accuracy"] >= scores[_BASELINE]["accuracy"] - _MAX_SHORTFALL:
        return
    warning = "This model did clearly worse than TF-IDF, so don't rely on it yet. Label more rows"
    if config.architecture or config.recipe:
        logger.warning(f"{warning}, or leave out %s and %s to fine-tune.", Parameter("arch"), Parameter("recipe"))
    else:
        logger.warning(f"{warning}.")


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


def library_versions() -> dict[str, str]:
    own = {"baobian": baobian.__version__, "onnxruntime": RUNTIME_VERSION}
    return own | {name: version(name) for name in _LIBRARIES}
