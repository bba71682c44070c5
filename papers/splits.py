"""Make the splits that the experiments use from a publisher's own files."""

import argparse
import csv
import gzip
import hashlib
import io
import re
import sys
import unicodedata
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian.errors import BaobianError
from baobian.files import atomic_write
from papers.publishers import Row, read_chinese_csv, read_imdb, read_polarity, read_trees, read_yelp

Splits = dict[str, list[Row]]

_SPLITS = ("train", "dev", "test")
_PUNCTUATION = re.compile(r"[\W_]+")
_ACCOUNT = re.compile(r"@[\w-]+")
_POLARITIES = {"1": "negative", "2": "negative", "4": "positive", "5": "positive"}
_WEIBO_SHARE = 0.36
_IMDB_TEST_ROWS = 5000
_YELP_ROWS = 10_000


def key(text: str) -> str:
    """Equal for texts that differ only in width, case, spacing or punctuation.

    Not training's `duplicate_key`, which also folds the script, and would so move rows to other splits.
    """
    return _PUNCTUATION.sub("", unicodedata.normalize("NFKC", text).lower()) or text


def split_of(text: str) -> str:
    digit = int(hashlib.sha1(key(text).encode()).hexdigest(), 16) % 10
    return {0: "test", 1: "dev"}.get(digit, "train")


def _shuffled(rows: list[Row]) -> list[Row]:
    """The order decides which duplicate is kept and what is sampled. NumPy never changes RandomState's stream."""
    return [rows[index] for index in np.random.RandomState(0).permutation(len(rows))]


def _distinct(rows: list[Row], identity: Callable[[str], str]) -> list[Row]:
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(identity(row.text), row)
    return list(first.values())


def _by_hash(rows: list[Row], share: float = 1) -> Splits:
    splits: Splits = {split: [] for split in _SPLITS}
    for row in _distinct(_shuffled(rows)[: round(share * len(rows))], key):
        splits[split_of(row.text)].append(row)
    return splits


def _reviews(path: Path) -> Splits:
    return _by_hash(read_chinese_csv(path))


def _weibo(path: Path) -> Splits:
    """How our part of the posts was chosen is not known. This is another, of about the same size."""
    return _by_hash([Row(_ACCOUNT.sub("@user", text), label) for text, label in read_chinese_csv(path)], _WEIBO_SHARE)


def _mr(folder: Path) -> Splits:
    return _by_hash(read_polarity(folder))


def _yelp(path: Path) -> Splits:
    return _by_hash(read_yelp(path, _YELP_ROWS))


def _sst(folder: Path, labels: dict[str, str]) -> Splits:
    """The official splits, and every distinct phrase of the training trees, where `labels` has a name for them."""
    trees = {split: read_trees(folder / f"{split}.txt") for split in _SPLITS}
    splits = {split: [tree[-1] for tree in trees[split]] for split in _SPLITS}
    splits["phrases"] = _distinct([phrase for tree in trees["train"] for phrase in tree], str)
    return {
        split: _shuffled([Row(text, labels[stars]) for text, stars in rows if stars in labels])
        for split, rows in splits.items()
    }


def _sst2(folder: Path) -> Splits:
    return _sst(folder, _POLARITIES)


def _sst5(folder: Path) -> Splits:
    return _sst(folder, {stars: stars for stars in "12345"})


def _imdb(folder: Path) -> Splits:
    """There is no official dev split, so the hash takes one from the training half. Duplicates within a split stay."""
    train, test = (_shuffled(read_imdb(folder / half)) for half in ("train", "test"))
    tested = {key(row.text) for row in test}  # the whole half, not just the sample
    return {
        "train": [row for row in train if split_of(row.text) != "dev" and key(row.text) not in tested],
        "dev": [row for row in train if split_of(row.text) == "dev"],
        "test": test[:_IMDB_TEST_ROWS],
    }


class Corpus(NamedTuple):
    make: Callable[[Path], Splits]
    source: str
    our_sizes: tuple[int, ...]  # train, dev, test and any phrases


CORPORA = {
    "zh/waimai": Corpus(_reviews, "waimai_10k.csv", (9506, 1206, 1205)),
    "zh/hotel": Corpus(_reviews, "ChnSentiCorp_htl_all.csv", (6196, 768, 800)),
    "zh/shopping": Corpus(_reviews, "online_shopping_10_cats.csv", (50085, 6276, 6171)),
    "zh/weibo_emoticon": Corpus(_weibo, "weibo_senti_100k.csv", (34045, 4241, 4303)),
    "en/mr": Corpus(_mr, "the folder rt-polaritydata", (8536, 1066, 1058)),
    "en/sst2": Corpus(_sst2, "the folder trees, of trainDevTestTrees_PTB.zip", (6920, 872, 1821, 77616)),
    "en/sst5": Corpus(_sst5, "the folder trees, of trainDevTestTrees_PTB.zip", (8544, 1101, 2210, 159274)),
    "en/imdb": Corpus(_imdb, "the folder aclImdb", (22402, 2489, 5000)),
    "en/yelp_stars": Corpus(_yelp, "yelp_training_set_review.json, of the 2013 release", (8018, 1008, 971)),
}


def write_splits(name: str, source: Path, data: Path) -> Splits:
    """Make the set `name`, such as zh/waimai, and write it under `data`."""
    folder = data / name
    if any(folder.glob("*.csv.gz")):
        raise BaobianError(f"{folder} already holds splits. Remove it, or choose another DATA folder.")
    splits = CORPORA[name].make(source)
    if empty := [split for split, rows in splits.items() if not rows]:
        raise BaobianError(f"{source} gives no {empty[0]} rows. Check that it was copied whole.")
    with ExitStack() as drafts:  # no file is moved into place until all are written
        for split, rows in splits.items():
            table = io.StringIO()
            csv.writer(table).writerows([Row._fields, *rows])
            draft = drafts.enter_context(atomic_write(folder / f"{split}.csv.gz", force=False))
            draft.write_bytes(gzip.compress(table.getvalue().encode(), mtime=0))
    return splits


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m papers.splits",
        description=__doc__,
        epilog="SET and its SOURCE:\n" + "\n".join(f"  {name:19}{corpus.source}" for name, corpus in CORPORA.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("name", metavar="SET", choices=CORPORA, help="the corpus")
    parser.add_argument("source", metavar="SOURCE", type=Path, help="its publisher's file or folder, unpacked")
    parser.add_argument("data", metavar="DATA", type=Path, help="where to write <language>/<set>/<split>.csv.gz")
    arguments = parser.parse_args(argv)
    try:
        splits = write_splits(arguments.name, arguments.source, arguments.data)
    except BaobianError as error:
        sys.exit(f"Error: {error}")
    for (split, rows), ours in zip(splits.items(), CORPORA[arguments.name].our_sizes, strict=True):
        print(f"{split}: {len(rows):,} rows (ours has {ours:,})")


if __name__ == "__main__":
    main()
