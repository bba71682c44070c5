import csv
import gzip
from dataclasses import replace
from pathlib import Path

import pytest

from baobian import BaobianError, Span
from baobian.training.config import TrainConfig
from papers.attention import are_key, weight_on_key_words
from papers.experiments import EXPERIMENTS, Experiment
from papers.key_words import KEY_WORDS, find_examples
from papers.running import Sources, check_sources, complete, read_folds, recipe_of, run_experiment
from tests.toy_data import QUICK, SMALL, reviews

SOURCES = Sources(Path("data"), Path("stop.txt"), Path("pipelines"))
TOY = Experiment("zh/toy", {"reformer": TrainConfig(recipe="reformer")}, settings=SMALL["reformer"] | QUICK)


def write_corpus(folder, extra=()):
    data = reviews()
    rows = [*((text, data.labels.names[target]) for text, target in zip(data.texts, data.targets, strict=True)), *extra]
    (corpus := folder / TOY.corpus).mkdir(parents=True)
    for split in ("train", "dev", "test"):
        with gzip.open(corpus / f"{split}.csv.gz", "wt", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
    return folder


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_every_row_of_a_table_is_a_recipe_of_its_own_with_the_inputs_that_it_needs(name):
    experiment = EXPERIMENTS[name]
    configs = [complete(config, experiment, SOURCES) for config in experiment.rows.values()]
    assert len({repr((recipe_of(config), config.resources)) for config in configs}) == len(configs)
    for row, config in zip(experiment.rows, configs, strict=True):
        assert bool(config.resources.vectors) == (experiment.corpus.startswith("en/") or row.endswith("-bundled"))
        assert bool(config.resources.parser) == name.startswith("samf")
        assert bool(config.resources.stopwords) == (config.recipe == "reformer-paper")
    assert experiment.is_tuning == name.endswith("tuning")


def test_some_rows_of_a_table_can_run_alone():
    table = EXPERIMENTS["reformer-waimai"]
    assert (table.only(["lstm"]).rows, table.only(None)) == ({"lstm": table.rows["lstm"]}, table)
    with pytest.raises(BaobianError, match=r'no row "gru"\.\n.*lstm'):
        table.only(["lstm", "gru"])


@pytest.mark.parametrize("name", ["samf-imdb", "samf-sst2"])
def test_samfs_baselines_share_its_words_and_schedule(name):
    table = EXPERIMENTS[name]
    samf, *baselines = (recipe_of(complete(config, table, SOURCES)) for config in table.rows.values())
    for each in baselines:
        assert (each.text, each.embedding, each.training.window) == (samf.text, samf.embedding, samf.training.window)


def test_the_papers_recipe_is_not_run_without_its_stop_list():
    with pytest.raises(BaobianError, match="--stopwords"):
        complete(TrainConfig(recipe="reformer-paper"), EXPERIMENTS["reformer-hotel"], Sources(Path("data")))


@pytest.mark.parametrize(
    ("table", "changes", "message"),
    [
        ("samf-sst2", {}, r"phrases\.csv\.gz"),
        ("reformer-hotel", {"stopwords": Path("missing.txt")}, r"missing\.txt"),
        ("samf-waimai", {"pipelines": Path("nowhere")}, "zh_core_web_sm"),
    ],
)
def test_what_a_table_lacks_is_named_before_any_training(tmp_path, table, changes, message):
    sources = Sources(write_corpus(tmp_path), **changes)
    check_sources(TOY, sources)
    with pytest.raises(BaobianError, match=message):
        check_sources(replace(EXPERIMENTS[table], corpus=TOY.corpus), sources)


def test_attention_is_measured_on_all_four_examples_or_none():
    texts = [f"an {clue} ." for clue in KEY_WORDS]
    assert find_examples(["a fine film", *reversed(texts)]) == texts
    with pytest.raises(BaobianError, match="screenplay sabotages"):
        find_examples(texts[:3])


def test_the_papers_examples_leave_training_and_emoticons_leave_every_split(tmp_path):
    data = write_corpus(tmp_path, [("this screenplay sabotages itself", "negative"), ("等了很久[泪]", "negative")])
    (fold,) = read_folds(replace(TOY, without_emoticons=True), data)
    assert fold.split.train.texts == [*reviews().texts, "等了很久 "]
    assert fold.split.test.texts[-2:] == ["this screenplay sabotages itself", "等了很久 "]


def test_a_sample_is_the_same_each_time_keeps_its_labels_and_leaves_dev_and_test_whole(tmp_path):
    data, whole = write_corpus(tmp_path), reviews()
    (fold,), (again,) = (read_folds(replace(TOY, sample=20), data) for _ in range(2))
    train = fold.split.train
    assert len(train.texts) == 20
    assert train.texts == again.split.train.texts != whole.texts[:20]
    assert set(zip(train.texts, train.targets, strict=True)) < set(zip(whole.texts, whole.targets, strict=True))
    assert fold.split.dev.texts == fold.split.test.texts == whole.texts


def test_tuning_needs_no_test_split(tmp_path):
    (write_corpus(tmp_path) / TOY.corpus / "test.csv.gz").unlink()
    (fold,) = read_folds(replace(TOY, is_tuning=True), tmp_path)
    assert fold.split.test.texts == fold.split.dev.texts


@pytest.mark.slow
def test_a_table_has_its_rows_curves_and_the_share_that_was_hashed(tmp_path):
    tables = run_experiment(TOY, Sources(write_corpus(tmp_path)), tmp_path / "runs", tmp_path / "toy")
    assert "| reformer | 1 |" in tables
    assert tables.endswith("| 33.3% |")  # those with the long ending
    assert (tmp_path / "toy" / "accuracy-by-epoch.png").exists()


def test_a_key_word_counts_in_all_of_its_tokens_and_not_inside_another_word():
    text = "emotion is impressively true : hot-blooded , untrue"
    weights = {"emotion": 0.1, "true": 0.2, "hot": 0.3, "blooded": 0.25, "untrue": 0.15}
    tokens = [Span(word, text.index(word), text.index(word) + len(word), weight) for word, weight in weights.items()]
    assert are_key(text, tokens) == [False, True, True, True, False]
    assert weight_on_key_words(text, tokens) == pytest.approx(0.75)
