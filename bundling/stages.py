"""Each network is first an ordinary float model folder, so that a stopped build keeps what it finished."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import onnx

from baobian.model.folder import load_tokeniser, open_folder, write_folder
from baobian.model.manifest import Manifest, Network, Provenance
from baobian.model.runtime import Graph
from baobian.text.tokeniser import Tokeniser
from baobian.training.checkpoint import EvalResult
from baobian.training.examples import Examples
from baobian.training.export import export_graph, load_weights
from baobian.training.loop import fit
from baobian.training.prepare import TrainingSetup, build_network
from baobian.training.quantise import quantise
from baobian.training.recipe import Recipe
from baobian.training.train import describe, library_versions
from bundling.corpora import LABELS
from bundling.integer_lstm import rewrite_bilstm
from bundling.mix import SEED, dev_examples

GRAPH = "model.onnx"


@dataclass(frozen=True)
class TrainedModel:
    """A finished network."""

    recipe: Recipe
    tokeniser: Tokeniser
    network: Network
    graph: bytes

    @classmethod
    def open(cls, folder: Path, *, quantised: bool = True) -> Self:
        manifest = open_folder(folder)[1]
        (network,) = manifest.networks.values()
        recipe, graph = msgspec.convert(network.recipe, Recipe), onnx.load(folder / network.graph)
        if quantised:
            quantise(graph, integer_products=recipe.training.weights == "int8")
            if recipe.architecture == "bilstm":
                graph = rewrite_bilstm(graph)
        return cls(recipe, load_tokeniser(folder, manifest), network, graph.SerializeToString())

    @classmethod
    def bundled(cls, name: str) -> Self:
        folder, manifest = open_folder(name)
        network = manifest.networks[name]
        graph = (folder / network.graph).read_bytes()
        return cls(msgspec.convert(network.recipe, Recipe), load_tokeniser(folder, manifest), network, graph)

    def runner(self) -> Graph:
        return Graph(self.graph, self.network)


def reopen(folder: Path) -> TrainingSetup:
    """A finished network, to be trained further."""
    stage = TrainedModel.open(folder, quantised=False)
    model = build_network(stage.recipe, stage.tokeniser.sizes, len(LABELS.names))
    load_weights(model, folder / GRAPH)
    return TrainingSetup(stage.recipe, stage.tokeniser, model)


def train_stage(start: TrainingSetup, examples: Examples, data: Path, folder: Path) -> list[EvalResult]:
    dev, checkpoint = dev_examples(data, start.tokeniser), folder.with_suffix(".checkpoint")
    checks = fit(start.model, start.recipe, examples, dev, seed=SEED, checkpoint=checkpoint)
    graph = export_graph(start.model, dev.ids, start.recipe.training.window)
    manifest = Manifest(
        labels=LABELS.names,
        polarities=LABELS.polarities,
        text=start.recipe.text,
        networks={folder.name: describe(start.recipe, GRAPH)},
        uncertain_below=0,
        provenance=Provenance(data=[], seed=SEED, libraries=library_versions()),
    )
    write_folder(folder, manifest, {GRAPH: graph.SerializeToString(), **start.tokeniser.files()})
    checkpoint.unlink()
    return checks
