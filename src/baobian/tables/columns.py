"""Find the columns that hold the review and the label: as the user said, else by name, else by content."""

from collections.abc import Collection, Mapping, Sequence

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, sanitize
from baobian.tables import names
from baobian.tables.contents import are_data, are_verdicts, prose
from baobian.tables.table import Table

_CLEAR_LEAD = 2.5  # how many times more prose a column needs than the next to be taken unasked
_FEW_LABELS = 20
_MIN_PROSE = 1.5  # words a cell
_MIN_OTHERS_PROSE = 5  # in a column that is named like a reply, a product or a user
_TITLES = names.TITLES | names.MAYBE_TITLES


def text_columns(table: Table, wanted: Sequence[str] = (), taken: Collection[int] = ()) -> tuple[int, ...]:
    """The columns that make up a review, in the order to join them. Those in `taken` hold something else."""
    if wanted:
        return tuple(dict.fromkeys(table.column(name, "text") for name in wanted))
    sample = table.sample
    keys = {
        index: names.name_key(name)
        for index, name in enumerate(table.columns)
        if index not in taken and not names.is_never_text(name) and not are_data(sample[index])
    }
    if len(table.columns) == len(keys) == 1:
        return (0,)
    parts = [index for index, key in keys.items() if key in names.TEXT_PARTS]
    body = _named_body(table, keys) or _wordiest(table, keys, parts)
    reviews = max((len(set(sample[index])) for index in body + parts), default=0)
    parts += [i for i, key in keys.items() if key in names.MAYBE_PARTS and _are_own_words(sample[i], reviews)]
    if not body + parts:
        raise _missing(table, "holds free text", "text")
    # A title comes first and a follow-up last, wherever the export put them.
    return tuple(sorted(body + parts, key=lambda i: (keys[i] not in _TITLES, keys[i] in names.FOLLOW_UPS, i)))


def unread_prose(table: Table, read: Collection[int]) -> list[int]:
    """The other columns that hold sentences."""
    return [
        index
        for index, name in enumerate(table.columns)
        if index not in read
        and not are_data(values := table.sample[index])
        and prose(values) > (_MIN_OTHERS_PROSE if names.is_never_text(name) else _MIN_PROSE)
    ]


def label_column(table: Table, text: Collection[int]) -> int:
    """The column of labels, when the user named none."""
    free = {index: values for index, values in enumerate(table.sample) if index not in text}
    keys = {index: names.name_key(table.columns[index]) for index, values in free.items() if values}
    choices = [
        *([index for index, key in keys.items() if key in tier] for tier in names.LABELS),
        [index for index, key in keys.items() if key not in names.STARS and are_verdicts(free[index])],
        [index for index, key in keys.items() if key in names.STARS],
        [index for index in keys if _are_few(free[index])],
        [index for index in free if names.name_key(table.columns[index]) in names.LABELS[0]],
        [index for index in keys if len(free) == 1 and len(set(free[index])) <= _FEW_LABELS],
    ]
    indices = next(filter(None, choices), [])
    if not indices:
        raise _missing(table, "looks like labels", "label")
    if len(indices) > 1:
        raise _tie(table, indices, "label")
    return indices[0]


def _named_body(table: Table, keys: Mapping[int, str]) -> list[int]:
    """The column that is named like a review and holds no verdicts, if there is one."""
    sample = table.sample
    named = [index for index, key in keys.items() if key in names.TEXT]
    bodies = [index for index in named if not are_verdicts(sample[index])]
    bodies = bodies or [index for index in named if keys[index] not in names.TEXT_OR_VERDICT]
    bodies = [index for index in bodies if sample[index]] or bodies[:1]
    if len(bodies) > 1:
        raise _tie(table, bodies, "text", ", or name both to join them")
    return bodies


def _wordiest(table: Table, keys: Mapping[int, str], parts: Collection[int]) -> list[int]:
    """The column with clearly the most prose, if there is one, and the `parts` are not the whole review."""
    words = {i: prose(table.sample[i]) for i, key in keys.items() if i not in parts and key not in names.MAYBE_PARTS}
    hinted = {i: count for i, count in words.items() if count > _MIN_PROSE and names.hints_at_text(table.name(i))}
    if len(parts) > 1 and not hinted:
        return []
    words = hinted or words
    most = max(words.values(), default=0)
    if most <= _MIN_PROSE and any(prose(table.sample[i]) > most for i in keys if keys[i] in names.MAYBE_PARTS):
        return []  # a city beside a title is no body
    rivals = [index for index, count in words.items() if count * _CLEAR_LEAD > most]
    rivals = rivals or [index for index, key in keys.items() if key in names.TEXT and not parts][:1]
    if len(rivals) > 1:
        raise _tie(table, rivals, "text", ", or name both to join them")
    return rivals


def _are_own_words(values: Sequence[str], reviews: int) -> bool:
    """A review's title differs from review to review. A product's name repeats, or is written as a name."""
    return prose(values) > 0 and len(set(values)) > min(reviews, len(values)) / 2


def _are_few(values: Sequence[str]) -> bool:
    return 1 < len(set(values)) <= min(_FEW_LABELS, len(values) / 2)


def _tie(table: Table, indices: Sequence[int], parameter: str, more: str = "") -> BaobianError:
    found = [table.name(index) for index in indices]
    example = found[0] if found.count(found[0]) == 1 and sanitize(found[0]) == found[0] else indices[0] + 1
    return BaobianError(
        f"{table} has {'two' if len(found) == 2 else len(found)} columns that could hold the {parameter}: "
        f"{listed(found)}.\nChoose one with ",
        Parameter(parameter, example),
        f"{more}.",
    )


def _missing(table: Table, sought: str, parameter: str) -> BaobianError:
    return BaobianError(
        f"No column of {table} {sought}. It has {listed(filter(None, table.columns), 40)}.\nName the column with ",
        Parameter(parameter),
        ".",
    )
