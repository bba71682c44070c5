"""Readers for the corpora as their publishers give them.

Rows come in a fixed order, with their text untidied: the splits are shuffled by position and hashed by text.
"""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from baobian.errors import BaobianError

# Only the ASCII space divides tokens: the treebank keeps a fraction together with a no-break space.
_TREE_TOKEN = re.compile(r"\(([0-4]) |(\))|([^ ()]+)")


class Row(NamedTuple):
    text: str
    label: str


def read_chinese_csv(path: Path) -> list[Row]:
    """A file of ChineseNlpCorpus, without its blank reviews."""
    labels = {"0": "negative", "1": "positive"}
    with (
        _expecting(path, 'a UTF-8 CSV file with the columns "review" and "label" (0 or 1)'),
        path.open(encoding="utf-8-sig", newline="") as file,
    ):
        rows = [Row(row["review"].strip(), labels[row["label"]]) for row in csv.DictReader(file, restval="")]
    return [row for row in rows if row.text]


def read_polarity(folder: Path) -> list[Row]:
    """Pang and Lee's rt-polaritydata: a file for each label, a snippet on each line."""
    rows = []
    for label in ("positive", "negative"):
        path = folder / f"rt-polarity.{label[:3]}"
        with _expecting(path, "Windows-1252 or UTF-8 text"):
            try:
                text = path.read_text("utf-8-sig")  # a mirror's copy, which Windows-1252 would garble without a word
            except UnicodeDecodeError:
                text = path.read_text("cp1252")
        rows += [Row(line, label) for line in text.split("\n") if line.strip()]
    return rows


def read_trees(path: Path) -> list[list[Row]]:
    """A file of the Stanford Sentiment Treebank: each tree's phrases, labelled 1 to 5, the whole sentence last."""
    with _expecting(path, 'one tree on each line, such as "(3 (3 Fine) (2 .))"'):
        return [_phrases(line) for line in path.read_text("utf-8-sig").split("\n") if line.strip()]


def read_imdb(folder: Path) -> list[Row]:
    """The train or test half of aclImdb: a folder for each label, a file for each review."""
    rows = []
    for label in ("negative", "positive"):
        reviews = folder / label[:3]
        paths = sorted(reviews.glob("[0-9]*_*.txt"), key=lambda path: path.name)
        if not paths:
            raise BaobianError(f"{reviews} has no reviews. Give the unpacked aclImdb folder.")
        for path in paths:
            with _expecting(path, "UTF-8 text"):
                rows.append(Row(path.read_text("utf-8"), label))
    return rows


def read_yelp(path: Path, n_reviews: int) -> list[Row]:
    """The first reviews of Yelp's file, labelled 1 to 5."""
    labels = {stars: str(stars) for stars in range(1, 6)}
    with (
        _expecting(path, 'one JSON object on each line, with "text" and "stars" (1 to 5)'),
        path.open(encoding="utf-8-sig") as file,
    ):
        reviews = map(json.loads, islice(filter(str.strip, file), n_reviews))
        return [Row(str.strip(review["text"]), labels[review["stars"]]) for review in reviews]


def _phrases(tree: str) -> list[Row]:
    """Each node's words and label, children before their parent."""
    words: list[str] = []
    phrases, unclosed = [], []
    for label, bracket, word in _TREE_TOKEN.findall(tree):
        if label:
            unclosed.append((len(words), int(label) + 1))
        elif bracket:
            start, stars = unclosed.pop()
            phrases.append(Row(" ".join(words[start:]), str(stars)))
        else:
            words.append(word)
    if unclosed or phrases[-1].text != " ".join(words):
        raise ValueError("not one whole tree")
    return phrases


@contextmanager
def _expecting(path: Path, form: str) -> Iterator[None]:
    """Turn a failure to read or parse `path` into a message that says what it should have been."""
    try:
        yield
    except OSError as error:
        raise BaobianError(f"Cannot read {path}: {error.strerror}. See --help for what SOURCE should be.") from error
    except (csv.Error, LookupError, TypeError, ValueError) as error:
        raise BaobianError(f"{path} is not in its publisher's format: {form}.") from error
