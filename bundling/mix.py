"""What the bundled models learn from, and how much of each."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from baobian.model.runtime import Matrix
from baobian.text.tokeniser import Tokeniser
from baobian.training.examples import Examples
from baobian.training.splits import duplicate_key
from bundling.corpora import LABELS, NEUTRAL, Row, as_typed, read_set

SEED = 0
# A two-label corpus had to call its middling texts something. Its loss sees the neutral logit this much lower,
# so it says which of the other two is right, and little against neutral.
_NEUTRAL_DISCOUNT = 2.5
_DEV_ROWS = 250
_CANDIDATES = 5  # rows looked at for each one wanted; even the easiest row has one chance in this many
_CLEAR_DOUBT = 0.25  # a row whose label is doubted this much is always drawn


class Source(NamedTuple):
    """In each round `accurate` reads at most `per_label[round]` rows of each label, drawn `repeats` times."""

    name: str
    per_label: tuple[int, int]
    repeats: int = 1
    split: str = "train"


SOURCES = (
    Source("zh/shopping", (3_000, 1_800)),
    Source("zh/waimai", (1_500, 1_800)),
    Source("zh/smp_weibo", (2_400, 1_300)),
    Source("zh/douban_books", (700, 400)),
    Source("zh/openrice", (70, 30)),
    Source("teaching/zh", (10_000, 10_000), repeats=2),
    Source("en/tweets", (2_200, 2_200)),
    Source("en/sst5", (1_200, 700)),
    Source("en/sst2", (2_800, 0)),
    Source("en/sst5", (1_500, 1_700), split="phrases"),
    Source("en/imdb", (300, 80)),
    Source("en/amazon_stars", (250, 120)),
    Source("en/dynasent", (2_000, 2_000), repeats=2),
    Source("en/semeval14_restaurant", (1_000, 400)),
    Source("en/semeval14_laptop", (1_000, 400)),
    Source("teaching/en", (10_000, 10_000), repeats=2),
)
TRAINED_ON = tuple(dict.fromkeys(source.name for source in SOURCES))
WITH_DEV = tuple(name for name in TRAINED_ON if "semeval" not in name)
UNSEEN = ("zh/amazon", "zh/smp_virus", "en/yelp_stars")


@cache
def training_rows(data: Path, source: Source) -> list[Row]:
    """A source's rows, shuffled, less any that a dev or test split of any set also holds."""
    rows = as_typed(source.name, read_set(data, source.name, source.split))
    return [row for row in shuffled(rows) if duplicate_key(row.text) not in held_out(data)]


@cache
def held_out(data: Path) -> frozenset[str]:
    splits = [(name, "test") for name in TRAINED_ON + UNSEEN] + [(name, "dev") for name in WITH_DEV + UNSEEN]
    return frozenset(
        duplicate_key(row.text) for name, split in splits for row in as_typed(name, read_set(data, name, split))
    )


def first_sample(data: Path, source: Source) -> list[Row]:
    by_label = _by_label(training_rows(data, source))
    return [row for rows in by_label for row in rows[: source.per_label[0]]] * source.repeats


def second_sample(data: Path, source: Source, ease: Callable[[Sequence[Row]], Matrix]) -> list[Row]:
    """New rows first, and mostly those that teach something. `ease` gives each row's label a probability."""
    first, second = source.per_label
    rng, sample = np.random.default_rng(SEED), []
    fresh = [(rows[first:] + rows[:first])[: _CANDIDATES * second] for rows in _by_label(training_rows(data, source))]
    if candidates := [row for rows in fresh for row in rows]:
        chances = ((1 - ease(candidates)) / _CLEAR_DOUBT).clip(1 / _CANDIDATES, 1)
        for _ in range(source.repeats):
            drawn = compress(candidates, rng.random(len(candidates)) < chances)
            sample += [row for rows in _by_label(list(drawn)) for row in rows[:second]]
    return sample


def _by_label(rows: Sequence[Row]) -> list[list[Row]]:
    return [[row for row in rows if row.target == target] for target in range(len(LABELS.names))]


def dev_examples(data: Path, tokeniser: Tokeniser) -> Examples:
    return join(as_examples(shuffled(read_set(data, name, "dev"))[:_DEV_ROWS], tokeniser) for name in WITH_DEV)


def as_examples(rows: Sequence[Row], tokeniser: Tokeniser) -> Examples:
    """`rows` are of one corpus."""
    targets = np.array([row.target for row in rows])
    ids = tokeniser.encode([tokeniser.normalise(row.text) for row in rows])
    examples = Examples.labelled(ids, targets, len(LABELS.names))
    if NEUTRAL not in targets:
        examples.offsets[:, NEUTRAL] = -_NEUTRAL_DISCOUNT
    return examples


def join(parts: Iterable[Examples]) -> Examples:
    parts = list(parts)
    targets, offsets = np.concatenate([p.targets for p in parts]), np.concatenate([p.offsets for p in parts])
    return Examples([ids for part in parts for ids in part.ids], targets, offsets)


def shuffled(rows: Sequence[Row]) -> list[Row]:
    return [rows[index] for index in np.random.default_rng(SEED).permutation(len(rows))]
