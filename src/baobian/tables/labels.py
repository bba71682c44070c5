"""Turn the values of a label column into a model's labels: merge them, order them, match them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from math import isclose

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, sanitize
from baobian.tables.spellings import LEVELS, NO_LABEL, as_number, as_rating, label_key
from baobian.tables.stars import Ratings, read_ratings

MAX_LABELS = 100
_NEUTRAL_BAND = 0.3  # holds 3 stars of five, and 5 and 6 of ten


@dataclass(frozen=True, slots=True)
class LabelSet:
    """Labels in order from the most negative, with polarities from -1 to 1; None where they have no order."""

    names: tuple[str, ...]
    polarities: tuple[float, ...] | None


@dataclass(frozen=True, slots=True)
class LabelReading:
    """How a column was read: each of its spellings as an index into `labels`, or None to leave its rows out."""

    labels: LabelSet
    targets: dict[str, int | None]
    scale: str

    def __str__(self) -> str:
        parts = []
        for target, name in [*enumerate(self.labels.names), (None, "left out")]:
            spellings = sorted({s.strip() for s, t in self.targets.items() if t == target and s.strip()})
            if spellings:
                parts.append(sanitize(name) if spellings == [name] else f"{listed(spellings, 6)} → {sanitize(name)}")
        return f"{'; '.join(parts)} ({self.scale})"


@dataclass(frozen=True, slots=True)
class _Scale:
    description: str
    polarities: dict[str, float]  # by key, for the keys whose polarity is known
    graded: bool = False  # has degrees of praise and of blame
    unrated: frozenset[str] = frozenset()  # zero stars, and the odd rating that is off the scale


def read_labels(
    counts: Mapping[str, int],
    *,
    label_map: Mapping[str, str] | None = None,
    known: LabelSet | None = None,
    rating: bool = False,
) -> LabelReading:
    """Read a column's spellings, given with their counts, as labels of their own or as those of `known`.

    `rating` says that the column is named like one of stars, so that its bare numbers are stars too.
    """
    renames = {label_key(old): new for old, new in (label_map or {}).items()}
    names = {spelling: renames.get(label_key(spelling), spelling).strip() for spelling in counts}
    keys = {spelling: label_key(name) for spelling, name in names.items()}
    key_counts: Counter[str] = Counter()
    for spelling, key in keys.items():
        if key not in NO_LABEL:
            key_counts[key] += counts[spelling]
    scale = _read_scale(key_counts, rating)
    present = key_counts.keys() - scale.unrated
    if len(present) > MAX_LABELS:
        raise BaobianError(
            f"The label column holds {len(present):,} different values, and the limit is {MAX_LABELS}.\n"
            "Name the column of labels with ",
            Parameter("label"),
            ".",
        )
    if known is None:
        usage: Counter[str] = Counter()
        for spelling, count in counts.items():
            if keys[spelling] in present:
                usage[names[spelling]] += count
        known, targets = _own_labels(usage, scale)
    elif present <= (by_name := {label_key(name): index for index, name in enumerate(known.names)}).keys():
        targets, scale = by_name, _Scale("matched by name", {})
    else:
        targets = _match(present, scale, known)
    by_spelling = {spelling: targets.get(key) if key in present else None for spelling, key in keys.items()}
    return LabelReading(known, by_spelling, scale.description)


def _as_ratings(counts: Counter[str], rating: bool) -> Ratings | None:
    """The labels as stars, if they are. Bare numbers may be classes instead."""
    numbers = [number for number in map(as_number, counts) if number is not None]
    spelled = any(as_number(key) is None and as_rating(key) for key in counts)
    low, high = min(numbers, default=1), max(numbers, default=1)
    # 0 and 1, and 0 to 2, are classes in any column.
    bare = low >= 1 or (low == 0 and high > 2) if rating else low >= 1 and 4 <= high <= 5
    if not (spelled or bare):
        return None
    return read_ratings({key: counts[key] for key in counts if _may_be_rating(key, rating)})


def _may_be_rating(key: str, rating: bool) -> bool:
    """In a column of ratings, an unknown word such as `#REF!` is a failed rating, and no class of its own."""
    return key not in LEVELS if rating else as_rating(key) is not None


def _read_scale(counts: Counter[str], rating: bool) -> _Scale:
    levels = {key: LEVELS[key] for key in counts if key in LEVELS}
    strongest = max([1, *map(abs, levels.values())])
    words = {key: level / strongest for key, level in levels.items()}
    numbers = {key: number for key in counts if (number := as_number(key)) is not None}
    low, high = min(numbers.values(), default=1), max(numbers.values(), default=1)

    if ratings := _as_ratings(counts, rating):
        unrated = {key for key in counts if _may_be_rating(key, rating)} - ratings.values.keys()
        scale = _Scale(f"stars out of {ratings.top}", words | ratings.polarities, True, frozenset(unrated))
    elif set(numbers.values()) <= {0, 1}:
        by_number = {key: 2 * number - 1 for key, number in numbers.items()}
        scale = _Scale("from negative to positive", words | by_number, graded=strongest > 1)
    elif low < 0 and set(numbers.values()) <= {-2, -1, 0, 1, 2}:
        reach = max(-low, high)
        by_number = {key: number / reach for key, number in numbers.items()}
        scale = _Scale("from negative to positive", words | by_number, graded=reach > 1)
    else:  # 0, 1, 2 is written in every order, so none is guessed
        scale = _Scale("", words)
    is_ordered = scale.polarities.keys() == counts.keys() - scale.unrated
    return scale if is_ordered else replace(scale, description="in no order", graded=False)


def _own_labels(usage: Counter[str], scale: _Scale) -> tuple[LabelSet, dict[str, int]]:
    """Merge synonyms under their commonest spelling."""

    def rank(key: str) -> tuple[int, float, str]:
        if key in scale.polarities:
            return 0, scale.polarities[key], ""
        return 1, as_number(key) or 0, key

    names: dict[tuple[int, float, str], str] = {}
    for name in sorted(usage, key=lambda name: (-usage[name], name)):
        names.setdefault(rank(label_key(name)), name)
    ranks = sorted(names)
    targets = {key: ranks.index(rank(key)) for key in map(label_key, usage)}
    polarities = tuple(polarity for _, polarity, _ in ranks) if targets.keys() == scale.polarities.keys() else None
    return LabelSet(tuple(names[index] for index in ranks), polarities), targets


def _match(keys: Collection[str], scale: _Scale, known: LabelSet) -> dict[str, int]:
    """Find each key among the known labels. A neutral one with no counterpart is left out."""
    known_keys = [label_key(name) for name in known.names]
    polarities = known.polarities or [LEVELS.get(key) for key in known_keys]
    ordered = {index: polarity for index, polarity in enumerate(polarities) if polarity is not None}
    by_side = {side(polarity): index for index, polarity in ordered.items()}

    def counterpart(key: str) -> int | None:
        polarity = scale.polarities.get(key)
        # A number is not matched by name while its polarity can speak: 1 is the best of 0/1 and the worst of stars.
        if key in known_keys and (as_number(key) is None or polarity is None or not ordered):
            return known_keys.index(key)
        if polarity is None:
            return None
        if len(by_side) == len(ordered):
            return by_side.get(side(polarity))
        return next((i for i, p in ordered.items() if scale.graded and isclose(p, polarity, abs_tol=1e-3)), None)

    targets = {key: index for key in keys if (index := counterpart(key)) is not None}
    neutral = {key for key, polarity in scale.polarities.items() if by_side.keys() == {-1, 1} and not side(polarity)}
    if strangers := sorted(set(keys) - targets.keys() - neutral):
        example = {sanitize(key): sanitize(name) for key, name in zip(strangers, known.names, strict=False)}
        raise BaobianError(
            f"The file has labels that the model lacks: {listed(strangers)}. The model has {listed(known.names)}.\n"
            "Say which is which, in the form ",
            Parameter("label_map", example),
            ", or name another column with ",
            Parameter("label"),
            ".",
        )
    return targets


def side(polarity: float) -> int:
    """-1 for blame, 1 for praise, and 0 for the neutral band between them."""
    return (polarity > _NEUTRAL_BAND) - (polarity < -_NEUTRAL_BAND)
