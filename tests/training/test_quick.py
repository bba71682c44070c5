"""`train --quick`, with the encoder that ships."""

import csv
import json
import pickle
import subprocess
import sys
from itertools import product

import pytest

from baobian import Analyzer, BaobianError, Cancelled, train
from baobian.model.folder import load_model, write_folder
from baobian.training.quick import BEFORE

pytestmark = pytest.mark.slow

FOODS, ROOMS = ["soup", "pizza", "steak", "salad", "cake", "bread"], ["bed", "shower", "pillow", "toilet", "carpet"]
SUBJECTS = [
    (f"the {subject} was {verdict}", "food" if subject in FOODS else "room")
    for subject, verdict in product(FOODS + ROOMS, ["awful", "lovely", "terrible", "great"])
]
LONG = "the pizza was great and the soup was hot, and so we came again on day " * 30
TEXTS = ["the noodles were tasty", "the mattress was hard", LONG]


def table(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("text", "label"), *rows])
    return path


def probabilities(predictions):
    return [share for each in predictions for share in each.probabilities.values()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("quick")
    train(table(root / "subjects.csv", SUBJECTS), root / "model", quick=True)
    return root / "model"


def test_new_labels_are_learnt_and_every_way_in_gives_one_answer(folder):
    analyzer = Analyzer.load(folder)
    predictions = analyzer.predict_many(TEXTS)
    assert [each.label for each in predictions[:2]] == ["food", "room"]
    expected = pytest.approx(probabilities(predictions), abs=1e-4)
    assert probabilities(pickle.loads(pickle.dumps(analyzer)).predict_many(TEXTS)) == expected
    assert probabilities(said for said, _ in analyzer.read_many(TEXTS)) == expected
    assert analyzer.explain(TEXTS[0]).spans


def test_the_folder_needs_nothing_bundled(folder, monkeypatch, tmp_path):
    monkeypatch.setattr("baobian.model.folder.BUNDLED", tmp_path)
    assert Analyzer.load(folder).opinions("the soup was awful")
    assert [path.name for path in folder.glob("*.onnx")] == ["accurate.onnx"]


def test_the_command_imports_no_training_library(tmp_path):
    block = "import sys; sys.modules.update(dict.fromkeys(['torch', 'onnx', 'scipy', 'sklearn', 'transformers']))"
    arguments = ["train", table(tmp_path / "a.csv", SUBJECTS), "-o", tmp_path / "model", "--quick"]
    command = [sys.executable, "-c", f"{block}; from baobian.cli import main; main()", *arguments]
    assert "On 44 rows, by cross-validation" in subprocess.run(command, capture_output=True, text=True).stdout


def test_the_card_says_what_was_gained(folder, baobian):
    card = baobian("info", "--model", folder).out
    assert "44 rows of subjects.csv" in card
    assert f"| {BEFORE} | 44 | 54.5 |" in card


def test_a_correction_that_gains_nothing_is_not_applied(tmp_path, baobian):
    accurate = Analyzer.load("accurate")
    texts = [text for text, _ in SUBJECTS] + ["The meeting is on Tuesday", "The box holds twelve"]
    path = table(tmp_path / "a.csv", [(text, accurate.predict(text).label) for text in texts])
    assert "gained nothing" in baobian("train", path, "-o", tmp_path / "model", "--quick").err
    same = Analyzer.load(tmp_path / "model")
    assert probabilities(same.predict_many(texts)) == pytest.approx(
        probabilities(accurate.predict_many(texts)), abs=1e-5
    )
    assert same.priors == accurate.priors


def test_quick_training_goes_on_from_a_quick_model(folder, tmp_path):
    again = train(table(tmp_path / "a.csv", SUBJECTS[12:36]), tmp_path / "model", quick=True, from_=folder)
    assert [each.label for each in again.predict_many(TEXTS[:2])] == ["food", "room"]
    assert load_model(tmp_path / "model")[1].networks["accurate"].scores[BEFORE]["accuracy"] > 0.9


def test_fine_tuning_starts_from_the_probe(folder):
    from baobian.tables.labels import LabelSet
    from baobian.training.examples import pad
    from baobian.training.finetune import start_from, stored_recipe

    setup = start_from(str(folder), stored_recipe(str(folder)), LabelSet(("food", "room"), None), seed=0)
    ours = setup.model.eval()(*pad(setup.tokeniser.encode(TEXTS[:2]))).softmax(dim=1).flatten().tolist()
    assert ours == pytest.approx(probabilities(Analyzer.load(folder).predict_many(TEXTS[:2])), abs=0.1)  # int8


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (SUBJECTS[20:30] * 5, {}, "10 different texts"),
        ([(text, ("positive", "negative")[row % 2]) for row, (text, _) in enumerate(SUBJECTS)], {}, "always wrong"),
        (SUBJECTS, {"arch": "cnn"}, "no use for arch="),
        (SUBJECTS, {"from_": "fast"}, "needs the bundled encoder"),
        ([*SUBJECTS, ("Das Zimmer war leider nicht sauber und sehr laut", "other")], {}, "no text that the encoder"),
        ([(text, "usual") for text, _ in SUBJECTS] + [("the soup was good", "odd")], {}, "Nothing was learnt"),
    ],
)
def test_refusals_write_nothing(tmp_path, rows, options, message):
    with pytest.raises(BaobianError, match=message):
        train(table(tmp_path / "a.csv", rows), tmp_path / "model", quick=True, **options)
    assert not (tmp_path / "model").exists()


def test_cancelling_writes_nothing(tmp_path):
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        train(table(tmp_path / "a.csv", SUBJECTS), tmp_path / "model", quick=True, progress=cancel)
    assert not (tmp_path / "model").exists()


def test_a_probe_of_other_labels_is_refused(folder, tmp_path):
    files, manifest = load_model(folder)
    probe = json.dumps({"weights": [[0, 0, 0]], "bias": [0, 0, 0]}).encode()
    write_folder(tmp_path / "model", manifest, files | {manifest.probe: probe})
    with pytest.raises(BaobianError, match="damaged"):
        Analyzer.load(tmp_path / "model")
