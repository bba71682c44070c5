import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from papers import splits
from papers.splits import key, main, split_of

TREES = {
    "train.txt": "(4 (3 (2 A) (4 joy)) (2 .))\n(2 (2 (2 A) (1 slog)) (2 2\xa01\\/2))\n(0 (0 Dire) (2 .))\n",
    "dev.txt": "(3 (3 Sweet) (2 -RRB-))\n(2 (2 Long) (2 .))\n",
    "test.txt": "(1 (1 Thin) (2 !))\n",
}


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def texts_in(split, n):
    return [text for number in range(300) if split_of(text := f"Reel {number} drags.") == split][:n]


def pooled(made):
    return sorted(row for rows in made.values() for row in rows)


@pytest.fixture
def make(tmp_path):
    """Run the command, and read back what it wrote."""

    def run(name, source):
        main([name, str(source), str(tmp_path / "data")])
        made = {}
        for path in (tmp_path / "data" / name).iterdir():
            with gzip.open(path, "rt", encoding="utf-8", newline="") as file:
                header, *rows = map(tuple, csv.reader(file))
            assert header == ("text", "label")
            made[path.name.removesuffix(".csv.gz")] = rows
        return made

    return run


@pytest.fixture
def reviews(tmp_path):
    rows = "".join(f"{number % 2},第{number}碗面到了\n" for number in range(60))
    return put(tmp_path, {"reviews.csv": "label,review\n" + rows}) / "reviews.csv"


def test_the_key_folds_width_case_and_punctuation_but_not_script():
    assert key("\ufeffＯＫ, 汤_很 鲜！") == "ok汤很鲜"
    assert key("湯很鮮") != key("汤很鲜")
    assert key("？？") != key("!!")


def test_the_hash_is_sha1_of_the_key():
    assert [split_of(text) for text in ("Soft!", "Dull.", "CALM")] == ["test", "dev", "train"]


@pytest.mark.parametrize("name", ["zh/waimai", "zh/hotel", "zh/shopping"])
def test_reviews_go_where_their_hash_says(make, reviews, name):
    made = make(name, reviews)
    assert pooled(made) == sorted((f"第{n}碗面到了", ("negative", "positive")[n % 2]) for n in range(60))
    assert all(split_of(text) == split for split, rows in made.items() for text, _ in rows)


def test_blank_reviews_go_before_the_shuffle_and_duplicates_after_it(make, tmp_path):
    # Seed 0 orders ten rows as 2 8 4 9 1 6 7 3 0 5.
    train = texts_in("train", 7)
    texts = [*train, *texts_in("dev", 1), train[0].upper(), *texts_in("test", 1)]
    put(tmp_path, {"a.csv": "\ufeffcat,label,review\n书,0,\n" + "".join(f"书,1,{text}\n" for text in texts)})
    made = make("zh/shopping", tmp_path / "a.csv")
    assert [text for text, _ in made["train"]] == [texts[row] for row in (2, 8, 4, 1, 6, 3, 5)]


def test_weibo_is_a_part_with_its_accounts_masked_before_hashing(make, tmp_path):
    posts = "".join(f"1,第{number}天[哈哈]//@小_鱼-{number}: 好\n" for number in range(200))
    made = make("zh/weibo_emoticon", put(tmp_path, {"a.csv": "label,review\n" + posts}) / "a.csv")
    assert len(pooled(made)) == 72
    assert all(text.endswith("//@user: 好") and split_of(text) == split for split in made for text, _ in made[split])


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_mr_is_read_untidied_in_either_encoding(make, tmp_path, encoding):
    good, bad = ([f" a {word} café…take {number} . " for number in range(30)] for word in ("warm", "cold"))
    files = {"rt-polarity.pos": "\n".join(good) + "\n", "rt-polarity.neg": "\r\n".join(bad)}
    made = make("en/mr", put(tmp_path, {name: text.encode(encoding) for name, text in files.items()}))
    assert pooled(made) == sorted([(text, "positive") for text in good] + [(text, "negative") for text in bad])


def test_sst5_has_each_training_phrase_once(make, tmp_path):
    made = make("en/sst5", put(tmp_path, TREES))
    assert made["train"] == [("Dire .", "1"), ("A slog 2\xa01\\/2", "3"), ("A joy .", "5")]
    assert sorted(made["dev"]) == [("Long .", "3"), ("Sweet -RRB-", "4")]
    parts = {"A": "3", "joy": "5", "A joy": "4", ".": "3", "slog": "2", "A slog": "3", "2\xa01\\/2": "3", "Dire": "1"}
    assert sorted(made["phrases"]) == sorted([*parts.items(), *made["train"]])


def test_sst2_drops_neutral_sentences_but_not_their_polar_phrases(make, tmp_path):
    made = make("en/sst2", put(tmp_path, TREES))
    assert made["train"] == [("Dire .", "negative"), ("A joy .", "positive")]
    assert made["test"] == [("Thin !", "negative")]
    assert {text for text, _ in made["phrases"]} == {"joy", "A joy", "A joy .", "slog", "Dire", "Dire ."}


def test_imdb_trains_on_nothing_from_the_test_half_even_outside_the_sample(make, tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "_IMDB_TEST_ROWS", 2)
    (kept, leaked), (dev,), (hashed_as_test,) = texts_in("train", 2), texts_in("dev", 1), texts_in("test", 1)
    files = {
        "train/neg/0_2.txt": kept,
        "train/neg/1_3.txt": leaked,
        "train/pos/0_8.txt": dev,
        "train/pos/1_9.txt": hashed_as_test,
        "train/unsup/0_0.txt": "Nobody rated this.",
        "test/neg/10_1.txt": leaked.upper(),
        "test/neg/2_4.txt": "Flat\x85<br /><br />and slow. ",
        "test/pos/0_10.txt": "A delight.",
    }
    made = make("en/imdb", put(tmp_path, files))
    assert sorted(made["train"]) == sorted([(kept, "negative"), (hashed_as_test, "positive")])
    assert made["dev"] == [(dev, "positive")]
    assert made["test"] == [("A delight.", "positive"), (files["test/neg/2_4.txt"], "negative")]


def test_yelp_is_the_head_of_the_file(make, tmp_path, monkeypatch):
    monkeypatch.setattr(splits, "_YELP_ROWS", 50)
    rows = [(f'Visit {number}:\n\n"fine", mostly.', number % 5 + 1) for number in range(60)]
    lines = "".join(json.dumps({"stars": stars, "text": text, "type": "review"}) + "\n" for text, stars in rows)
    made = make("en/yelp_stars", put(tmp_path, {"a.json": lines}) / "a.json")
    assert pooled(made) == sorted((text, str(stars)) for text, stars in rows[:50])


@pytest.mark.parametrize(
    ("name", "source", "files", "message"),
    [
        ("zh/hotel", "a.csv", {}, "Cannot read .*a.csv"),
        ("zh/hotel", "", {}, "Cannot read"),
        ("zh/hotel", "a.csv", {"a.csv": "text,label\n床很软,1\n"}, '"review" and "label"'),
        ("zh/hotel", "a.csv", {"a.csv": "label,review\n2,床很软\n"}, "0 or 1"),
        ("zh/hotel", "a.csv", {"a.csv": "label,review\n1,床很软\n".encode("gbk")}, "UTF-8"),
        ("zh/hotel", "a.csv", {"a.csv": ""}, "no train rows"),
        ("en/mr", "", {"rt-polarity.pos": "warm .\n"}, "Cannot read .*rt-polarity.neg"),
        ("en/sst5", "", TREES | {"dev.txt": "(3 (3 Sweet) (2 .)"}, "dev.txt .* one tree"),
        ("en/sst5", "", TREES | {"dev.txt": "(3 Sweet) (2 .)"}, "dev.txt .* one tree"),
        ("en/sst5", "", TREES | {"dev.txt": "(S (JJ Sweet))"}, "dev.txt .* one tree"),
        ("en/sst5", "", TREES | {"dev.txt": "Sweet .\t3"}, "dev.txt .* one tree"),
        ("en/imdb", "", {}, "aclImdb"),
        ("en/yelp_stars", "a.json", {"a.json": "stars,text\n"}, "JSON object"),
        ("en/yelp_stars", "a.json", {"a.json": '{"name": "A diner", "stars": 4.5}'}, '"text" and "stars"'),
        ("en/yelp_stars", "a.json", {"a.json": '{"text": null, "stars": 4}'}, '"text" and "stars"'),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(make, tmp_path, name, source, files, message):
    with pytest.raises(SystemExit, match=message) as stop:
        make(name, put(tmp_path, files) / source)
    assert "\n" not in stop.value.code
    assert not (tmp_path / "data").exists()


def test_existing_splits_are_left_alone(make, reviews, tmp_path):
    folder = put(tmp_path / "data/zh/waimai", {"test.csv.gz": "mine"})
    with pytest.raises(SystemExit, match="already holds splits"):
        make("zh/waimai", reviews)
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"test.csv.gz": "mine"}


def test_the_command_gives_its_sizes_beside_ours(reviews, tmp_path):
    command = [sys.executable, "-m", "papers.splits", "zh/waimai", reviews, tmp_path / "data"]
    out = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=True).stdout
    n_train = sum(split_of(f"第{number}碗面到了") == "train" for number in range(60))
    assert out.startswith(f"train: {n_train} rows (ours has 9,506)\ndev: ")
