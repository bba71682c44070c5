import json
import shutil
import sys
from importlib import metadata

import pandas as pd
import polars as pl
import pytest
import torch

import baobian as library
from baobian import Analyzer, BaobianError, Cancelled
from baobian.integrations.sklearn import SentimentClassifier
from baobian.training import train
from tests.tiny_parser import make_tiny_parser
from tests.toy_data import QUICK, SMALL, flags, write_reviews

pytestmark = pytest.mark.slow

SETTINGS = QUICK | SMALL["cnn"] | {"word2vec": "none", "epochs": 2}
CNN = {"arch": "cnn", "settings": SETTINGS}


@pytest.fixture
def file(tmp_path):
    return write_reviews(tmp_path / "reviews.csv")


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_function_and_the_command_write_the_same_folder(baobian, file, tmp_path):
    analyzer = library.train(file, tmp_path / "function", seed=3, **CNN)
    assert (
        baobian("train", file, "-o", tmp_path / "command", "--arch", "cnn", "--seed", 3, *flags(SETTINGS)).status == 0
    )
    assert contents(tmp_path / "function") == contents(tmp_path / "command")
    assert analyzer.predict("good") == Analyzer.load(tmp_path / "command").predict("good")


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_frame_and_the_classifier_give_the_files_model(file, tmp_path, read):
    frame = read(file)
    library.train(file, tmp_path / "file", **CNN)
    library.train(frame, tmp_path / "frame", **CNN)
    SentimentClassifier(**CNN).fit(frame["text"], frame["label"]).save(tmp_path / "classifier")
    assert len({contents(tmp_path / name)["model.onnx"] for name in ("file", "frame", "classifier")}) == 1


def test_a_cancelled_run_writes_no_model_and_resumes_to_the_same_one(file, tmp_path):
    def cancel(done, total):
        if done == 8:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.train(file, tmp_path / "model", progress=cancel, **CNN)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.checkpoint", "reviews.csv"]
    with pytest.raises(BaobianError, match="resume=True"):
        library.train(file, tmp_path / "model", **CNN)
    calls = []
    library.train(file, tmp_path / "model", resume=True, progress=lambda *call: calls.append(call), **CNN)
    assert calls == [(step, 12) for step in range(7, 13)]
    library.train(file, tmp_path / "whole", **CNN)
    assert contents(tmp_path / "model") == contents(tmp_path / "whole")


def test_threads_hold_for_the_run_alone(file, tmp_path):
    before, seen = torch.get_num_threads(), set()
    library.train(
        file, tmp_path / "model", threads=before + 1, progress=lambda *_: seen.add(torch.get_num_threads()), **CNN
    )
    assert (seen, torch.get_num_threads()) == ({before + 1}, before)


def test_a_model_scores_the_language_that_it_was_trained_on_and_so_does_its_successor(file, tmp_path):
    rows = [
        (f"Das {thing} war {verdict}", label)
        for thing in ("Essen", "Zimmer", "Frühstück")
        for verdict, label in (("sehr gut und schön", "positive"), ("leider nicht gut", "negative"))
    ]
    german = library.train(pd.DataFrame(rows, columns=["text", "label"]), tmp_path / "german", **CNN)
    successor = library.train(file, tmp_path / "successor", from_=tmp_path / "german")
    for analyzer in (german, successor):
        known, other = analyzer.predict_many(["Sehr gut und ich bin sehr zufrieden", "Отличный товар очень доволен"])
        assert known.label is not None
        assert "unsupported_language" not in known.flags
        assert (other.label, other.flags) == (None, ("unsupported_language",))


def test_a_model_names_no_absolute_path_and_finds_its_parser_after_both_move(file, tmp_path):
    project, settings = tmp_path / "project", QUICK | SMALL["samf-bilstm"] | {"epochs": 1}
    project.mkdir()
    parser = make_tiny_parser(project / "parser")
    expected = library.train(file, project / "model", arch="samf-bilstm", parser=parser, settings=settings).predict(
        "good"
    )
    assert json.loads(contents(project / "model")["manifest.json"])["parser"]["folder"] == "../parser"
    assert not any(tmp_path.name.encode() in content for content in contents(project / "model").values())
    assert Analyzer.load(shutil.move(project, tmp_path / "moved") / "model").predict("good") == expected


def test_only_word2vec_needs_gensim(file, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(BaobianError, match="needs gensim"):
        library.train(file, tmp_path / "model", arch="cnn")
    assert library.train(file, tmp_path / "model", **CNN).labels == ("negative", "positive")


def test_onnx_runtime_may_be_installed_under_another_name(monkeypatch):
    installed = metadata.version("onnxruntime")
    monkeypatch.setattr(train, "version", lambda name: metadata.version(name.replace("onnxruntime", "not-installed")))
    assert train.library_versions()["onnxruntime"] == installed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": ["epochs=1"]}, "settings= takes a mapping"),
        ({"arch": "cnn", "from_": "accurate"}, "Leave out arch= or from_="),
        ({"seed": -1}, "seed=0"),
        ({"threads": 0}, "threads"),
    ],
)
def test_a_mistake_is_named_as_python_spells_it(file, tmp_path, options, message):
    with pytest.raises(BaobianError, match=message):
        library.train(file, tmp_path / "model", **options)
