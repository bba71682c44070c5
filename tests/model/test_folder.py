import json
import pickle
import shutil
from pathlib import Path

import onnx
import pytest
from msgspec.structs import replace

from baobian import Analyzer, BaobianError
from baobian.model.batching import split_windows
from baobian.model.cascade import Cascade
from baobian.model.folder import BUNDLED_NAMES, open_folder, write_folder
from baobian.model.manifest import FORMAT

FIXTURES = Path(__file__).parent / "formats"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(FIXTURES / "1", tmp_path / "model")


def contents(folder):
    manifest = open_folder(folder)[1]
    return manifest, {name: (folder / name).read_bytes() for name in manifest.checksums}


STORED = sorted(answers.stem for answers in FIXTURES.glob("*.json"))
PARSER = str(FIXTURES / "en_tiny")  # for the SAMF model


def answers(name):
    return json.loads((FIXTURES / f"{name}.json").read_bytes())


def test_every_format_has_a_stored_folder():
    assert {str(version) for version in range(1, FORMAT + 1)} <= set(STORED)


@pytest.mark.parametrize("name", STORED)
def test_a_stored_folder_gives_the_answers_that_it_first_gave(name):
    analyzer = Analyzer.load(FIXTURES / name, parser=PARSER)
    for text, expected in answers(name).items():
        assert analyzer.predict(text).probabilities == pytest.approx(expected, abs=1e-4)


def test_a_folder_that_lists_no_languages_flags_a_foreign_text_and_scores_it(folder):
    prediction = Analyzer.load(folder).predict("Отличный товар очень доволен")
    assert prediction.label is not None
    assert "unsupported_language" in prediction.flags


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in STORED if "probe" not in name])  # a probe replaces the verdict
def test_a_stored_folder_can_be_trained_further(name):
    from baobian.reviews import LabelSet
    from baobian.training.examples import pad
    from baobian.training.finetune import start_from, stored_recipe

    folder = str(FIXTURES / name)
    manifest = open_folder(folder)[1]
    labels, network = LabelSet(manifest.labels, manifest.polarities), manifest.networks["model"]
    setup = start_from(folder, stored_recipe(folder), labels, seed=5, parser=PARSER)
    network_alone = Analyzer(Path(folder), manifest.only("model"), PARSER)
    for text in answers(name):
        (ids,) = setup.tokeniser.encode([setup.tokeniser.normalise(text)])
        logits = setup.model.eval()(*pad(split_windows(ids, network.window))).mean(dim=0)
        expected = list(network_alone.predict(text).probabilities.values())
        tolerance = 1e-4 if network.batched and network.padded else 5e-3  # integer products round their inputs too
        assert (logits / network.temperature).softmax(0).tolist() == pytest.approx(expected, abs=tolerance)


def test_what_was_loaded_stays_loaded_and_so_does_its_pickle(folder):
    analyzer = Analyzer.load(folder)
    shutil.rmtree(folder)
    shutil.copytree(FIXTURES / "1-subwords", folder)
    text, expected = next(iter(answers("1").items()))
    for loaded in (pickle.loads(pickle.dumps(analyzer)), analyzer):
        assert loaded.predict(text).probabilities == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", BUNDLED_NAMES)
def test_a_bundled_model_is_pickled_by_name(name):
    analyzer = Analyzer.load(name)
    expected, pickled = analyzer.predict("It was okay, I suppose"), pickle.dumps(analyzer)
    assert len(pickled) < 200
    assert pickle.loads(pickled).predict("It was okay, I suppose") == expected


def test_a_dict_is_not_taken_for_its_keys(folder):
    with pytest.raises(BaobianError, match="values"):
        Analyzer.load(folder).predict_many({"first": "good"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("manifest.json", b'{"format": 99, "labels": 5}', "format 99.*\nUpgrade"),
        ("manifest.json", b'{"format": 1', "damaged: manifest.json"),
        ("manifest.json", b'{"format": 1}', "damaged: manifest.json"),
        ("manifest.json", None, "has no manifest.json"),
        ("model.onnx", b"cut short", "model.onnx does not match its checksum"),
        ("vocabulary.json", None, "vocabulary.json can't be read"),
    ],
)
def test_a_damaged_or_newer_folder_gets_a_message(folder, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_bytes(content)
    with pytest.raises(BaobianError, match=message):
        Analyzer.load(folder)


def test_a_manifest_cannot_name_a_file_outside_its_folder(folder):
    manifest = folder / "manifest.json"
    manifest.write_bytes(manifest.read_bytes().replace(b'"model.onnx"', b'"../model/model.onnx"'))
    with pytest.raises(BaobianError, match="damaged"):
        Analyzer.load(folder)


def test_a_full_disk_leaves_the_old_model_whole(folder, monkeypatch):
    manifest, files = contents(folder)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    with pytest.raises(BaobianError, match="No space"):
        write_folder(folder, manifest, files, force=True)
    assert contents(folder) == (manifest, files)
    assert list(folder.parent.iterdir()) == [folder]


def test_force_replaces_nothing_but_a_model(folder):
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BaobianError, match=r"notes\.txt"):
        write_folder(folder, *contents(folder), force=True)
    with pytest.raises(BaobianError, match="not a model folder"):
        write_folder(folder.parent, *contents(folder), force=True)


def test_networks_can_share_one_file_of_weights(folder, tmp_path):
    manifest, files = contents(folder)
    graph = onnx.load_from_string(files.pop("model.onnx"))
    onnx.save(graph, tmp_path / "graph.onnx", save_as_external_data=True, location="shared.bin")
    files |= dict.fromkeys(["a.onnx", "b.onnx"], (tmp_path / "graph.onnx").read_bytes())
    files["shared.bin"] = (tmp_path / "shared.bin").read_bytes()
    networks = {name: replace(manifest.networks["model"], graph=f"{name}.onnx") for name in "ab"}
    cascade = Cascade(first="a", second="b", upper=1, lower=0.9, weight=0.5)
    write_folder(tmp_path / "both", replace(manifest, networks=networks, cascade=cascade), files)
    assert Analyzer.load(tmp_path / "both").predict("the bed").score == pytest.approx(
        Analyzer.load(folder).predict("the bed").score
    )
