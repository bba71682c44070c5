import subprocess
import sys

import pandas as pd
import pytest

import baobian as library
from baobian import BaobianError, Cancelled
from tests.toy_data import QUICK, SMALL, flags, write_reviews

pytestmark = pytest.mark.slow

SETTINGS = QUICK | SMALL["cnn"] | {"word2vec": "none", "epochs": 1}
CNN = {"arch": "cnn", "seeds": 1, "settings": SETTINGS}


@pytest.fixture
def file(tmp_path):
    return write_reviews(tmp_path / "reviews.csv")


def test_the_function_on_frames_agrees_with_the_command_on_files(baobian, file, tmp_path):
    frame, calls = pd.read_csv(file), []
    result = library.compare(frame, tmp_path / "function", test=frame, progress=lambda *call: calls.append(call), **CNN)
    assert list(dict.fromkeys(calls)) == [(1, 2), (2, 2)]
    assert result.to_markdown() == (tmp_path / "function" / "results.md").read_text(encoding="utf-8")

    baobian(
        "compare", file, "--test", file, "-o", tmp_path / "command", "--arch", "cnn", "--seeds", 1, *flags(SETTINGS)
    )
    for name in ("predictions.csv", "gaps.csv"):
        assert (tmp_path / "function" / name).read_bytes() == (tmp_path / "command" / name).read_bytes()
    untimed = ["model", "runs", "accuracy", "macro_f1", "parameters"]
    expected = pd.read_csv(tmp_path / "command" / "results.csv")[untimed]
    pd.testing.assert_frame_equal(pd.DataFrame(result.to_dict()["results"])[untimed], expected)


def test_it_is_cancelled_in_the_middle_of_a_run(file, tmp_path):
    calls = []

    def cancel(*call):
        calls.append(call)
        if len(calls) == 3:
            raise Cancelled

    with pytest.raises(Cancelled):
        library.compare(
            file,
            tmp_path / "out",
            test=file,
            progress=cancel,
            **CNN | {"settings": SETTINGS | {"epochs": 999, "patience": 999}},
        )
    assert [path.parent.name.rpartition("-")[0] for path in (tmp_path / "out").rglob("*.json")] == ["TF-IDF"]


def test_a_script_needs_no_main_guard_and_gets_a_runs_error(file, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import baobian\n"
        "print('started')\n"
        "baobian.compare('reviews.csv', 'out', test='reviews.csv', arch='cnn', stopwords='missing.txt')"
    )
    run = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "started\n"
    assert "BaobianError: Cannot read missing.txt" in run.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either test= or folds="),
        ({"folds": 1}, "two folds"),
        ({"folds": 2, "seeds": 0}, "at least once"),
        ({"folds": 2, "device": "abacus"}, "device 'abacus'"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(file, tmp_path, options, message):
    with pytest.raises(BaobianError, match=message):
        library.compare(file, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_its_input_is_never_replaced(tmp_path):
    file = write_reviews(tmp_path / "predictions.csv")
    with pytest.raises(BaobianError, match=r"predictions\.csv"):
        library.compare(file, tmp_path, folds=2, force=True)
