import csv
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import binomtest

from baobian.metrics import holm
from baobian.training.comparison import study
from baobian.training.comparison.runs import run
from baobian.training.comparison.significance import paired_p_value
from tests.toy_data import QUICK, flags, reviews, write_reviews

SETTINGS = flags(QUICK | {"word2vec": "none"})


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def runs(monkeypatch):
    """Runs stay in this process, which spares each the import of torch, and are counted."""
    folders = []

    def run_here(config, split, folder, on_step):
        folders.append(folder)
        return run(config, split, folder, on_step)

    monkeypatch.setattr(study, "run_in_subprocess", run_here)
    return folders


@pytest.mark.slow
def test_it_writes_tables_curves_and_predictions(baobian, tmp_path):
    file, out = write_reviews(tmp_path / "reviews.csv"), tmp_path / "out"
    (test := tmp_path / "test.csv").write_text(
        "text,label\nthe bed was good,pos\nthe soup was bad,neg\n=the food was bad,pos"
    )
    outcome = baobian("compare", file, "--test", test, "-o", out, "--arch", "cnn", "--seeds", 1, *SETTINGS)
    assert outcome.out == (out / "results.md").read_text(encoding="utf-8")
    assert "| cnn | 1 | 66.7 | 66.7 |" in outcome.out
    tfidf, cnn = read(out / "results.csv")
    assert (tfidf["model"], float(tfidf["accuracy"])) == ("TF-IDF", pytest.approx(2 / 3))
    assert min(float(cnn[name]) for name in ("training_seconds", "parameters", "texts_per_second")) > 0
    expected = {
        "text": "'=the food was bad",
        "label": "positive",
        "TF-IDF seed 0": "negative",
        "cnn seed 0": "negative",
    }
    assert read(out / "predictions.csv")[2] == expected
    assert float(read(out / "gaps.csv")[0]["p"]) == 1
    assert len(list(out.glob("accuracy-by-*"))) == 4


@pytest.mark.slow
def test_it_goes_on_where_it_was_and_refuses_another_comparison(baobian, tmp_path, runs):
    file, out = write_reviews(tmp_path / "reviews.csv"), tmp_path / "out"
    (ablation := tmp_path / "one-filter.toml").write_text('extends = "cnn"\n[network]\nfilters = 1')
    command = ["compare", file, "--folds", 2, "-o", out, "--recipe", ablation, *SETTINGS, "--set", "epochs=1"]
    assert baobian(*command, "--seeds", 1).status == 0
    assert len(runs) == 4
    assert "| one-filter | 4 |" in baobian(*command, "--seeds", 2).out
    assert [folder.name for folder in runs[4:]] == ["seed1-fold1", "seed1-fold2"]
    assert [row["text"] for row in read(out / "predictions.csv")] == reviews().texts
    assert "other data, settings or rows" in baobian(*command, "--set", "epochs=2").err


@pytest.mark.slow
def test_a_stop_list_is_known_by_its_words_not_its_path(baobian, tmp_path, runs):
    file = write_reviews(tmp_path / "reviews.csv")
    command = ["compare", file, "--test", file, "-o", tmp_path / "out", "--arch", "cnn", "--seeds", 1, "--force"]
    counts = []
    for name, words in [("stop.txt", "the"), ("moved.txt", "the"), ("moved.txt", "was")]:
        (tmp_path / name).write_text(words)
        assert baobian(*command, *SETTINGS, "--set", "epochs=1", "--stopwords", tmp_path / name).status == 0
        counts.append(len(runs))
    assert counts == [2, 2, 3]


@pytest.mark.slow
def test_a_killed_comparison_takes_its_worker_with_it(tmp_path):
    file = write_reviews(tmp_path / "reviews.csv")
    arguments = ["compare", file, "--test", file, "-o", tmp_path / "out", "--arch", "cnn", *SETTINGS]
    command = [sys.executable, "-m", "baobian", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, encoding="utf-8") as process:
        assert any(line.startswith("Training cnn") for line in process.stderr)
        process.kill()
        process.communicate(timeout=60)  # the pipe stays open for as long as the worker lives


def test_folds_test_every_row_once_and_never_train_on_it():
    folds = study.cross_validation(reviews(), None, 3)
    assert sorted(np.concatenate([fold.rows for fold in folds])) == list(range(72))
    for fold in folds:
        assert np.bincount(fold.split.test.targets).tolist() == [12, 12]
        assert not set(fold.split.test.texts) & {*fold.split.train.texts, *fold.split.dev.texts}


def test_a_wrong_name_is_refused_before_any_training(baobian, tmp_path, runs):
    file = write_reviews(tmp_path / "reviews.csv")
    outcome = baobian("compare", file, "--folds", 2, "-o", tmp_path / "out", "--arch", "cnn", "--arch", "gru")
    assert 'no architecture "gru"' in outcome.err
    assert runs == []


@pytest.mark.parametrize(("wins", "losses"), [(15, 5), (3, 3), (0, 0), (40, 62)])
def test_with_one_seed_the_paired_test_is_mcnemars(wins, losses):
    expected = binomtest(wins, wins + losses).pvalue if wins + losses else 1
    assert paired_p_value(np.repeat([1.0, -1.0, 0.0], [wins, losses, 100])) == pytest.approx(expected, abs=0.003)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
