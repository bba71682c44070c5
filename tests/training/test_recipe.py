import pytest

from baobian import BaobianError
from baobian.training.recipe import load_recipe, with_settings


def test_the_papers_recipe_is_as_stated():
    recipe = load_recipe("reformer-paper")
    network = recipe.network
    assert (recipe.text.tokeniser, recipe.embedding.word2vec, recipe.embedding.width) == ("words", "cbow", 100)
    assert (network.depth, network.n_buckets, network.dense_short_texts) == (6, 10, False)
    assert network.causal
    assert network.same_bucket_only


@pytest.mark.parametrize(("head", "architecture"), [('extends = "cnn"', None), ("", "cnn")])
def test_a_file_changes_only_what_it_names(tmp_path, head, architecture):
    (path := tmp_path / "mine.toml").write_text(f"{head}\n[network]\nfilters = 7")
    assert load_recipe(str(path), architecture=architecture) == with_settings(load_recipe("cnn"), {"filters": 7})


def test_a_file_may_extend_a_neighbour_that_extends_another(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "cnn"\n[network]\nfilters = 7')
    (tmp_path / "mine.toml").write_text('extends = "base.toml"\n[training]\nepochs = 9')
    assert load_recipe(str(tmp_path / "mine.toml")) == with_settings(load_recipe("cnn"), {"filters": 7, "epochs": 9})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"width": 8}, "network.width, embedding.width"),
        ({"epoch": 8}, "training.epochs"),
        ({"epochs": 0}, "training.epochs"),
        ({"epochs": "many"}, "training.epochs"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(BaobianError, match=message):
        with_settings(load_recipe("reformer"), settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[network", "not TOML"),
        ('extends = "cnn"\n[network]\nfilter = 1', "filter"),
        ("[training]\nepochs = 1", "arch="),
        ('extends = "mine.toml"', "extends itself"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, message):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(BaobianError, match=message):
        load_recipe(str(path))


def test_a_recipe_and_an_architecture_must_agree():
    with pytest.raises(BaobianError, match="is for reformer, not cnn"):
        load_recipe("reformer-paper", architecture="cnn")
