import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from openpyxl import load_workbook
from sklearn.metrics import confusion_matrix, f1_score, recall_score

import baobian
from baobian import BaobianError, Cancelled
from baobian.metrics import measure

STARS = "id,text,stars\n01,good,5\n02,bad,4\n03,maybe,3\n04,bad,1\n05,,1\n06,https://example.com,2\n"


def test_figures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities, targets = random.dirichlet(np.ones(4), 200), random.integers(4, size=200)
    scores, predicted = measure(probabilities, targets), probabilities.argmax(axis=1)
    assert scores.macro_f1 == pytest.approx(f1_score(targets, predicted, average="macro"))
    assert scores.macro_recall == pytest.approx(recall_score(targets, predicted, average="macro"))
    assert np.array_equal(scores.confusion, confusion_matrix(targets, predicted))


def test_json_holds_the_figures_as_fractions(run, save):
    figures = json.loads(run("evaluate", save(STARS), "--json"))
    assert (figures["rows"], figures["accuracy"]) == (4, 0.75)
    assert figures["ece"] == pytest.approx((abs(3 * 0.8 - 2) + abs(0.6 - 1)) / 4)
    assert figures["confusion"] == [[1, 0, 0], [0, 1, 0], [1, 0, 1]]
    assert figures["classes"]["positive"] == {"precision": 1, "recall": 0.5, "f1": pytest.approx(2 / 3), "rows": 2}


def test_the_tables_show_each_class_and_the_confusion(run, save):
    lines = [" ".join(line.split()) for line in run("evaluate", save(STARS)).splitlines()]
    assert {"Accuracy 75.0%", "positive 100.0% 50.0% 66.7% 2", "positive 1 0 1"} <= set(lines)


def test_the_model_chooses_among_the_labels_present(run, save, caplog):
    figures = json.loads(run("evaluate", save("text,label\nmaybe,1\nbad,0\n"), "--json"))
    assert (figures["labels"], figures["accuracy"]) == (["negative", "positive"], 1)
    assert 'chooses among "negative" and "positive"' in caplog.text


def test_a_models_own_verdicts_are_not_taken_for_the_truth_in_silence(run, save, caplog):
    scored = save("text,sentiment,sentiment_confidence\ngood,positive,0.9\nbad,negative,0.8\n")
    run("evaluate", scored, "--label", "sentiment")
    assert "own verdicts" not in caplog.text
    run("evaluate", scored)
    assert '"sentiment" holds a model\'s own verdicts' in caplog.text


def test_one_label_is_refused_rather_than_always_right(run, save):
    with pytest.raises(BaobianError, match="only one label"):
        run("evaluate", save("text,label\nbad,pos\n"))


def test_wrong_rows_are_written_whole(run, save, read_csv, tmp_path):
    run("evaluate", save(STARS), "--errors", tmp_path / "wrong.csv")
    assert read_csv(tmp_path / "wrong.csv") == [
        ["id", "text", "stars", "row", "expected", "predicted", "confidence"],
        ["02", "bad", "4", "3", "positive", "negative", "0.8"],
    ]


def test_wrong_rows_of_a_workbook_leave_the_right_ones_out(run, save_book, tmp_path):
    path = save_book(data=[["text", "expected"], ["good", "pos"], ["good", "neg"]])
    run("evaluate", path, "--errors", tmp_path / "wrong.xlsx")
    assert list(load_workbook(tmp_path / "wrong.xlsx").active.values) == [
        ("text", "expected", "row", "expected_2", "predicted", "confidence"),
        ("good", "neg", 3, "negative", "positive", pytest.approx(0.8 / 0.9)),
    ]


@pytest.mark.parametrize("read", [str, pd.read_csv, pl.read_csv], ids=["path", "pandas", "polars"])
def test_the_function_and_the_command_agree(run, save, read):
    path = save("text,kind\ngood,2\nbad,2\nmaybe,1\nbad,0\nbuy now,9\n")
    printed = run("evaluate", path, "--label-map", "0=negative,1=neutral,2=positive,9=", "--json")
    result = baobian.evaluate(read(path), label_map={0: "negative", 1: "neutral", 2: "positive", 9: None})
    assert result.to_dict() == json.loads(printed)
    assert (result.accuracy, result.classes["positive"].recall) == (0.75, 0.5)
    assert result.errors == {3 if read is str else 2: ("positive", "negative", 0.8)}


def test_the_input_is_never_replaced_by_its_wrong_rows(run, save):
    path = save(STARS)
    with pytest.raises(BaobianError, match="also an input"):
        run("evaluate", path, "--errors", path.parent / "." / path.name, "--force")
    assert path.read_text() == STARS


def test_progress_reaches_the_total_and_can_cancel(analyzer, save, tmp_path):
    path, calls = save("text,label\n" + "good,1\nbad,0\n" * 1000), []
    baobian.evaluate(path, model=analyzer, progress=lambda *call: calls.append(call))
    assert len(calls) > 1
    assert calls[-1] == (2000, 2000)

    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        baobian.evaluate(path, model=analyzer, errors=tmp_path / "wrong.csv", progress=cancel)
    assert list(tmp_path.iterdir()) == [path]


def test_rows_with_no_verdict_are_counted_by_their_flag(analyzer, save, caplog):
    baobian.evaluate(save(STARS), model=analyzer)
    assert "Left out 1 row with no verdict: 1 empty." in caplog.text
    with pytest.raises(BaobianError, match="no verdict on any row"):
        baobian.evaluate(save("text,label\nhttps://example.com,1\n"), model=analyzer)
