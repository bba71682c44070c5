"""Put the two networks, their blend and the card into one folder."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from baobian.model.folder import write_folder
from baobian.model.manifest import Figures, Manifest, Provenance
from baobian.model.runtime import Matrix, softmax
from baobian.training.calibration import uncertainty_threshold
from baobian.training.train import headline, library_versions
from bundling.card import DATA, notes
from bundling.corpora import LABELS
from bundling.mix import SEED, UNSEEN
from bundling.stages import TrainedModel
from bundling.tuning import DevSet, choose_blend, choose_temperature, run_dev_sets

NETWORKS = ("fast", "accurate")


def assemble(data: Path, work: Path, folder: Path) -> None:
    """Also writes `work`/float, the same models before int8, to measure what int8 loses."""
    stages = {name: TrainedModel.open(work / name) for name in NETWORKS}
    sets = run_dev_sets(data, stages)
    networks, answers = {}, {}
    for name, stage in stages.items():
        temperature = choose_temperature(sets, name)
        answers[name] = {set_name: softmax(dev.logits[name] / temperature) for set_name, dev in sets.items()}
        scores = _figures(sets, answers[name])
        networks[name] = replace(stage.network, graph=f"{name}.onnx", temperature=temperature, scores=scores)
    blend = choose_blend(sets, answers["fast"], answers["accurate"])
    together = {
        name: dev.blended(answers["fast"][name], answers["accurate"][name], blend) for name, dev in sets.items()
    }
    manifest = Manifest(
        labels=LABELS.names,
        polarities=LABELS.polarities,
        languages=("en", "zh"),
        text=stages["accurate"].recipe.text,
        networks=networks,
        blend=replace(blend, scores=_figures(sets, together)),
        uncertain_below=uncertainty_threshold(len(LABELS.names)),
        provenance=Provenance(data=DATA, seed=SEED, libraries=library_versions()),
    )
    floats = {name: TrainedModel.open(work / name, quantised=False) for name in NETWORKS}
    write_folder(work / "float", manifest, _files(floats), force=True)
    write_folder(work / "int8", manifest, _files(stages), force=True)
    provenance = replace(manifest.provenance, notes=notes(data, work / "int8"))
    write_folder(folder, replace(manifest, provenance=provenance), _files(stages), force=True)


def _figures(sets: Mapping[str, DevSet], answers: Mapping[str, Matrix]) -> Figures:
    return {
        f"{name} dev{', unseen' * (name in UNSEEN)}": headline(dev.scores(answers[name])) for name, dev in sets.items()
    }


def _files(stages: Mapping[str, TrainedModel]) -> dict[str, bytes]:
    return {f"{name}.onnx": stage.graph for name, stage in stages.items()} | stages["accurate"].tokeniser.files()
