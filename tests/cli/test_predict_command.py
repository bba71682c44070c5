import json
import subprocess
import sys

import pytest

from baobian import Analyzer


def test_json_agrees_with_the_library(baobian):
    scored, blank = map(json.loads, baobian("predict", "外卖很快，味道也不错", " ", "--json").out.splitlines())
    assert scored["probabilities"] == pytest.approx(Analyzer.load().predict(scored["text"]).probabilities, abs=1e-5)
    assert (blank["label"], blank["flags"]) == (None, ["empty"])


def test_a_text_cannot_steer_the_terminal(baobian):
    (line,) = baobian("predict", "awful\x1b[2J\nreally awful").out.splitlines()
    assert line.startswith("negative")
    assert "\x1b" not in line


@pytest.mark.slow
def test_standard_input_gives_a_line_for_a_line_without_torch():
    program = "import sys; sys.modules['torch'] = None; from baobian.cli import main; main()"
    lines = "\ufeff太好吃了\r\n\r\n".encode() + b"Terrible \xff service"
    done = subprocess.run(
        [sys.executable, "-c", program, "predict", "--json"], input=lines, capture_output=True, check=True
    )
    results = [(result["text"], result["label"]) for result in map(json.loads, done.stdout.splitlines())]
    assert results == [("太好吃了", "positive"), ("", None), ("Terrible \ufffd service", "negative")]


def test_a_files_name_points_to_score(baobian):
    assert "baobian score" in baobian("predict", __file__).err
    assert baobian("predict", "好" * 300).err == ""


def test_a_missing_model_gets_a_message(baobian):
    outcome = baobian("predict", "good", "--model", "fastest")
    assert (outcome.status, outcome.out) == (1, "")
    assert "balanced, fast, accurate" in outcome.err
