"""The last stage: export and quantise the two networks, tune them, and put them in one folder with their card."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from baobian.model.folder import write_folder
from baobian.model.manifest import Manifest, Network, Provenance
from baobian.model.runtime import Graph
from baobian.nn.classifier import Architecture, TextNetwork
from baobian.nn.pretrained import Pretrained
from baobian.text.subwords import FILE
from baobian.text.tokeniser import TokenIds
from baobian.training.calibration import uncertainty_threshold
from baobian.training.examples import pad
from baobian.training.export import export_graph
from baobian.training.quantise import Ranges, quantise
from baobian.training.recipe import Recipe, load_recipe
from baobian.training.train import describe, library_versions
from bundling.batches import WINDOW
from bundling.card import SOURCES, notes
from bundling.corpora import LABELS
from bundling.dataset import Dataset
from bundling.distil import FAST, build_fast
from bundling.mix import SEED
from bundling.networks import open_encoder
from bundling.prepare import TEXT
from bundling.tuning import tune

_RANGE_TEXTS = 200
_RANGE_QUANTILE = 0.9  # of the texts, whose activations are not clipped at all
_INTEGER_LAYERS = ("encode.", "convolutions.", "context")  # the heads cost little, and stay in floats


class Exported(NamedTuple):
    network: Network
    floats: bytes
    integers: bytes

    @property
    def graph(self) -> Graph:
        return Graph(self.integers, self.network)


def export_accurate(work: Path) -> Exported:
    accurate, config = open_encoder(work / "accurate.pt")
    return _export(work, "accurate", accurate, Pretrained(config))


def assemble(data: Path, work: Path, folder: Path, accurate: Exported) -> None:
    """Also writes `work`/float, to measure what int8 loses."""
    weights = torch.load(work / "fast.pt")
    fast = build_fast(len(weights["embed.words.weight"]))
    fast.load_state_dict(weights)
    exported = {"fast": _export(work, "fast", fast, FAST), "accurate": accurate}
    networks = {name: each.network for name, each in exported.items()}
    floats = {each.network.graph: each.floats for each in exported.values()} | {FILE: (work / FILE).read_bytes()}
    integers = floats | {each.network.graph: each.integers for each in exported.values()}

    networks, cascade, priors = tune(networks, integers, Dataset.load(work / "dev.npz"))
    manifest = Manifest(
        labels=LABELS.names,
        polarities=LABELS.polarities,
        priors=priors,
        languages=("en", "zh"),
        text=TEXT,
        networks=networks,
        cascade=cascade,
        uncertain_below=uncertainty_threshold(len(LABELS.names)),
        provenance=Provenance(data=SOURCES, seed=SEED, libraries=library_versions()),
    )
    write_folder(work / "float", manifest, floats, force=True)
    write_folder(work / "int8", manifest, integers, force=True)
    provenance = replace(manifest.provenance, notes=notes(data, work / "int8"))
    write_folder(folder, replace(manifest, provenance=provenance), integers, force=True)


def _export(work: Path, name: str, model: TextNetwork, architecture: Architecture) -> Exported:
    dev = Dataset.load(work / "dev.npz")
    chosen = np.random.default_rng(SEED).permutation(len(dev.length))[:_RANGE_TEXTS]
    samples = [ids[:WINDOW] for ids in dev.texts(chosen)]
    graph = export_graph(model, samples, WINDOW)
    network = _describe(name, model, architecture, [output.name for output in graph.graph.output][1:])
    floats = graph.SerializeToString()
    quantise(graph, integer_products=True, ranges=_activation_ranges(model, samples))
    return Exported(network, floats, graph.SerializeToString())


def _describe(name: str, model: TextNetwork, architecture: Architecture, heads: list[str]) -> Network:
    """Its recipe is the one that `baobian train --from` goes on with."""
    base = load_recipe(str(architecture.__struct_config__.tag))
    recipe = Recipe(architecture, TEXT, replace(base.embedding, width=model.embed.width), base.training)
    # Padding changes the rounding of attention's sums, which could tip a later activation into the next integer.
    padded = not isinstance(architecture, Pretrained)
    network = describe(recipe, f"{name}.onnx")
    return replace(network, window=WINDOW, batched=True, padded=padded, heads=dict.fromkeys(heads, 1.0))


@torch.no_grad()
def _activation_ranges(model: TextNetwork, samples: Sequence[TokenIds]) -> Ranges:
    extremes = defaultdict(list)

    def record(name: str, _: nn.Module, inputs: tuple[Tensor]) -> None:
        extremes[f"network.{name}.weight"].append((-inputs[0].min().item(), inputs[0].max().item()))

    hooks = [
        module.register_forward_pre_hook(partial(record, name))
        for name, module in model.eval().named_modules()
        if isinstance(module, nn.Linear) and name.startswith(_INTEGER_LAYERS)
    ]
    for ids in samples:
        model(*pad([ids]))
    for hook in hooks:
        hook.remove()
    reaches = {name: np.quantile(own, _RANGE_QUANTILE, axis=0).tolist() for name, own in extremes.items()}
    return {name: (-below, above) for name, (below, above) in reaches.items()}
