import json

import pytest

from baobian import Analyzer, errors
from baobian.cli.train import parse_settings
from baobian.training import train
from baobian.training.recipe import load_recipe, with_settings
from tests.toy_data import QUICK, flags, write_reviews

pytestmark = pytest.mark.slow

CNN = ["--arch", "cnn", *flags(QUICK | {"word2vec": "none"})]


@pytest.fixture
def file(tmp_path):
    return write_reviews(tmp_path / "reviews.csv", names=("差评", "好评"))


def test_a_model_answers_in_its_files_own_labels(baobian, file, tmp_path):
    outcome = baobian("train", file, "-o", tmp_path / "my model", *CNN)
    assert outcome.status == 0
    assert "TF-IDF" in outcome.out
    assert f"--model '{tmp_path / 'my model'}'" in outcome.out
    assert "left" in outcome.err
    assert "worse than TF-IDF" not in outcome.err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["my model", "reviews.csv"]
    assert Analyzer.load(tmp_path / "my model").predict("the soup was lovely").label == "好评"
    assert json.loads(baobian("evaluate", file, "--model", tmp_path / "my model", "--json").out)["accuracy"] == 1
    assert "Trained on 64 rows of reviews.csv" in baobian("info", "--model", tmp_path / "my model").out


def test_a_model_that_learnt_nothing_comes_with_a_warning(baobian, file, tmp_path):
    outcome = baobian("train", file, "-o", tmp_path / "model", *CNN, *flags({"epochs": 1, "learning_rate": 1e-9}))
    assert outcome.status == 0
    assert "worse than TF-IDF" in outcome.err


def test_training_can_start_from_a_bundled_model(baobian, file, tmp_path):
    assert baobian("train", file, "-o", tmp_path / "model", "--from", "fast", "--set", "epochs=2").status == 0
    assert Analyzer.load(tmp_path / "model").predict("外卖很快，味道也不错").label == "好评"


def test_the_stop_list_dictionary_and_vectors_shape_the_model(baobian, file, tmp_path):
    (tmp_path / "stop.txt").write_text("The\n")
    (tmp_path / "words.txt").write_text("at noon\n")
    (tmp_path / "glove.txt").write_text("good 1 0 0\nbad 0 1 0\n")
    inputs = [
        "--stopwords",
        tmp_path / "stop.txt",
        "--dictionary",
        tmp_path / "words.txt",
        "--vectors",
        tmp_path / "glove.txt",
    ]
    assert (
        "Word vectors from glove.txt cover 10.5% of the 19 words"
        in baobian("train", file, "-o", tmp_path / "model", *CNN, *inputs).err
    )
    words = json.loads((tmp_path / "model" / "vocabulary.json").read_bytes())["vocabularies"]["words"]
    assert "at noon" in words
    assert "the" not in words


def test_the_papers_recipe_says_when_it_has_no_stop_list(baobian, file, tmp_path):
    outcome = baobian(
        "train", file, "-o", tmp_path / "model", "--recipe", "reformer-paper", *flags({"depth": 1, "epochs": 1})
    )
    assert "departs from the paper" in outcome.err
    assert "departs from the paper" in (tmp_path / "model" / "README.md").read_text(encoding="utf-8")


def test_a_stopped_run_is_kept_until_it_is_resumed(baobian, file, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    command = ["train", file, "-o", tmp_path / "model", *CNN]
    with monkeypatch.context() as patch:
        patch.setattr(train, "export_graph", interrupt)
        assert baobian(*command).status != 0
    assert "--resume" in baobian(*command).err
    assert "Resuming at step" in baobian(*command, "--resume").err
    assert "already holds a model" in baobian(*command).err
    assert baobian(*command, "--force").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--arch", "gru"], "Choose one of: reformer"),
        (["--recipe", "mine.toml"], "Cannot read the recipe"),
        (["--arch", "reformer", "--set", "heads=5"], "multiple of heads"),
        (["--arch", "cnn", "--stopwords", "none.txt"], "one word a line"),
        (["--arch", "cnn", "--from", "accurate"], "Leave out --arch or --from"),
        (["--from", "fast", "--set", "hidden=8"], "does not fit"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--set", "epochs=many"], "A value given to --set is wrong"),
        (["--label", "stars"], "stars"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_nothing(baobian, file, tmp_path, arguments, message):
    outcome = baobian("train", file, "-o", tmp_path / "model", *arguments)
    assert outcome.status == 1
    assert outcome.err.count("Error: ") == 1
    assert message in outcome.err
    assert list(tmp_path.iterdir()) == [file]


def test_a_missing_extra_gives_its_install_command(baobian, file, tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda module: None)
    assert 'pip install ".[train]"' in baobian("train", file, "-o", tmp_path / "model").err


def test_set_reads_values_as_people_type_them():
    typed = ["learning-rate = 1e-4", "frozen=True", "pooling=mean", "kernel_widths=[1, 2]"]
    recipe = with_settings(load_recipe("cnn"), parse_settings(typed))
    assert (recipe.training.learning_rate, recipe.embedding.frozen) == (1e-4, True)
    assert (recipe.network.pooling, recipe.network.kernel_widths) == ("mean", (1, 2))
