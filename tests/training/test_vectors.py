import gzip

import numpy as np
import pytest
import torch

from baobian import Analyzer, BaobianError
from baobian.model.folder import write_folder
from baobian.text.settings import TextSettings
from baobian.text.words import WordTokeniser
from baobian.training.config import TrainConfig, set_up
from baobian.training.prepare import Resources
from baobian.training.train import train_model
from baobian.training.vectors import Wanted, pretrained_vectors
from tests.toy_data import QUICK, SMALL, reviews

WORDS = ["good", "missing", "好吃", "paris", "!"]
ROWS = "Good 9 9\ngood 1 2\n好吃 -0.5 1e-1\nParis 3 4\nPARIS 9 9\n！ 5 6\n2012 9 9\n"
EXPECTED = {"good": [1, 2], "好吃": [-0.5, np.float32(0.1)], "paris": [3, 4], "!": [5, 6]}


def vectors_of(source, wanted=None):
    return {word: row.tolist() for word, row in pretrained_vectors(str(source), wanted or Wanted(WORDS)).items()}


def read(tmp_path, content, name="vectors.txt", wanted=None):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return vectors_of(tmp_path / name, wanted)


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        "7 2\n" + ROWS,
        "\ufeff7 2\r\n" + ROWS.replace("\n", " \r\n") + "\r\n",
        ROWS.replace(" ", "\t").rstrip(),
        "11 2\n. . . 9 9\n\u3000 9 9\n  9 9\n2\xa01/2 9 9\n" + ROWS,
        ROWS.encode() + b"\xe5\xa5 9 9\n",
    ],
    ids=["glove", "word2vec", "windows", "tabs", "spaces in words", "a word cut mid-character"],
)
def test_a_file_gives_the_exact_entry_or_else_the_first_like_it(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_a_gzipped_file_is_read_unless_cut_short(tmp_path):
    packed = gzip.compress(ROWS.encode())
    assert read(tmp_path, packed, "vectors.gz") == EXPECTED
    with pytest.raises(BaobianError, match="ended before"):
        read(tmp_path, packed[:-12], "vectors.gz")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("9 2\n" + ROWS, "cut short, with 7 of the 9 words"),
        (ROWS + "unwanted 1", "line 8 has 1 numbers, where 2"),
        (ROWS + "unwan", "line 8 has 0 numbers, where 2"),
        ("a 1 2\nunwanted 1 2 3\n" + ROWS, "line 2 has 3 numbers, where 2"),
        ("7 3\n" + ROWS, "line 2 has 2 numbers, where 3"),
        ("a 1 2\ngood nan 1\n", "line 2 has a value that is not a number"),
        ("a 1 2\ngood 1e99 1\n", "line 2 has a value that is not a number"),
        (b"1 2\ngood " + np.float32([0.3, 0.7]).tobytes(), "not a word and its numbers, as text"),
        ("text,label\ngood,1\n", "line 1 is not a word and its numbers"),
        ("", "it is empty"),
        ("gut 1 2\n", "none of the training words"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(BaobianError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(("source", "cause"), [("glove.txt", "no file glove.txt"), ("en_nil_lg", "spacy download")])
def test_a_missing_source_is_named(source, cause):
    with pytest.raises(BaobianError, match=cause):
        vectors_of(source)


@pytest.mark.slow
def test_a_pipelines_vectors_are_matched_like_a_files(tmp_path):
    import spacy

    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path)
    with pytest.raises(BaobianError, match="has no table of word vectors"):
        vectors_of(tmp_path)

    for word, *values in map(str.split, ROWS.splitlines()):
        nlp.vocab.set_vector(word, np.float32(values))
    nlp.to_disk(tmp_path)
    assert vectors_of(tmp_path) == EXPECTED


def test_the_extra_words_are_the_commonest_others_that_the_tokeniser_can_give(tmp_path):
    tokeniser = WordTokeniser(TextSettings(tokeniser="characters"), stopwords=["the"])
    rows = "the 0 0\nGreat 1 1\ngood 2 2\n好吃 3 3\nnew york 4 4\n體 5 5\n差 6 6\nrare 7 7\ngreat 8 8\n"
    found = read(tmp_path, rows, wanted=Wanted(["good"], 2, tokeniser.as_token))
    assert found == {"good": [2, 2], "great": [8, 8], "差": [6, 6]}


def config_with(vectors, architecture="cnn", **settings):
    return TrainConfig(
        architecture, settings=QUICK | SMALL[architecture] | settings, resources=Resources(vectors=str(vectors))
    )


def test_an_extra_word_follows_where_training_moved_the_others(tmp_path):
    words = [*sorted({word for text in reviews().texts for word in text.split()}), "superb"]
    rows = np.random.default_rng(0).normal(size=(len(words), 2))
    rows[-1] = rows[words.index("good")]
    (tmp_path / "glove.txt").write_text("".join(f"{word} {x} {y}\n" for word, (x, y) in zip(words, rows, strict=True)))
    setup = set_up(config_with(tmp_path / "glove.txt"), reviews())
    embed = setup.model.embed
    embed.words.weight.data = embed.words.weight.data @ torch.tensor([[0.0, 1.0], [-1.0, 0.0]]) + 1

    setup.extra_words.add_to(embed)

    good, superb = embed.words.weight.detach()[setup.tokeniser.vocabularies["words"].ids(["good", "superb"])]
    assert (superb - good).norm() < 0.2 * (torch.from_numpy(setup.extra_words.vectors[0]) - good).norm()
    assert embed.sizes == setup.tokeniser.sizes


@pytest.mark.slow
def test_a_saved_model_reads_words_that_it_never_trained_on(tmp_path):
    (tmp_path / "glove.txt").write_text("good 1 0\nlovely 1 0.1\nbad -1 0\nawful -1 0.1\nsuperb 1 0\ndire -1 0\n")
    trained = train_model(config_with(tmp_path / "glove.txt", bigrams=False), reviews(), reviews())
    write_folder(tmp_path / "model", trained.manifest, trained.files)
    predictions = Analyzer.load(tmp_path / "model").predict_many(["the soup was superb", "the soup was dire"])
    assert [prediction.label for prediction in predictions] == ["positive", "negative"]


@pytest.mark.slow
def test_the_bundled_vectors_serve_both_languages_and_words_of_several_pieces():
    words = ["excellent", "wonderful", "tuesday", "优秀", "出色", "星期二", "sabotages", "\U0001d11e"]
    vectors = pretrained_vectors("bundled", Wanted(words, n_extra=10), bundled_width=96)
    assert list(vectors)[:7] == words[:7]
    assert np.array(list(vectors.values())).shape == (17, 96)
    for word, like, unlike in words[:3], words[3:6]:
        assert vectors[word] @ vectors[like] > vectors[word] @ vectors[unlike]
