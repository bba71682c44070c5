"""Find the columns that hold the review and the label: as the user said, else by name, else by content."""

import re
from collections.abc import Collection, Mapping, Sequence

from baobian.errors import BaobianError, Parameter
from baobian.formatting import listed, sanitize
from baobian.tables import names
from baobian.tables.cells import is_figure
from baobian.tables.spellings import is_verdict
from baobian.tables.table import Table

_CLEAR_LEAD = 2.5  # how many times more prose a column needs than the next to be taken unasked
_FEW_LABELS = 20
_WORD = re.compile(r"[\u3400-\u9fff]{1,2}|[^\W\d\u3400-\u9fff]+")
_TOKEN = re.compile(r"https?://\S+|(?=\S*[\d@_/])[!-~]+")  # a link, an id or an address


def text_columns(table: Table, wanted: Sequence[str] = (), taken: Collection[int] = ()) -> tuple[int, ...]:
    """The columns that make up a review, in the order to join them. Those in `taken` hold something else."""
    if wanted:
        return tuple(dict.fromkeys(table.column(name, "text") for name in wanted))
    if len(table.columns) == 1 and not taken and not names.is_never_text(table.columns[0]):
        return (0,)
    keys = {
        place: names.name_key(name)
        for place, name in enumerate(table.columns)
        if place not in taken and not names.is_never_text(name) and not _are_data(table.sample[place])
    }
    parts = [place for place, key in keys.items() if key in names.TEXT_PARTS]
    bodies = [place for place, key in keys.items() if key in names.TEXT]
    bodies = [place for place in bodies if not _are_verdicts(table.sample[place])] or bodies
    bodies = [place for place in bodies if table.sample[place]] or bodies[:1]
    if len(bodies) > 1:
        raise _tie(table, bodies, "text", ", or name both to join them")
    if bodies and not (keys[bodies[0]] in names.TEXT_OR_VERDICT and _are_verdicts(table.sample[bodies[0]])):
        return _as_written(bodies + parts, keys)

    prose = {place: _prose(table.sample[place]) for place in keys if place not in parts}
    hinted = {place: words for place, words in prose.items() if words > 1.5 and names.hints_at_text(table.name(place))}
    if len(parts) > 1 and not hinted:
        return _as_written(parts, keys)
    prose = hinted or prose
    most = max(prose.values(), default=0)
    rivals = [place for place, words in prose.items() if words * _CLEAR_LEAD > most] or bodies
    if len(rivals) > 1:
        raise _tie(table, rivals, "text", ", or name both to join them")
    if not rivals and not parts:
        raise _missing(table, "reviews", "text")
    return _as_written(rivals + parts, keys)


def label_column(table: Table, text: Collection[int]) -> int:
    """The column of labels, when the user named none."""
    free = {place: values for place, values in enumerate(table.sample) if place not in text}
    keys = {place: names.name_key(table.columns[place]) for place, values in free.items() if values}
    choices = [
        *([place for place, key in keys.items() if key in tier] for tier in names.LABELS),
        [place for place, key in keys.items() if key not in names.STARS and _are_verdicts(free[place])],
        [place for place, key in keys.items() if key in names.STARS],
        [place for place in keys if _are_few(free[place])],
        [place for place in free if names.name_key(table.columns[place]) in names.LABELS[0]],
        [place for place in keys if len(free) == 1 and len(set(free[place])) <= _FEW_LABELS],
    ]
    places = next(filter(None, choices), [])
    if not places:
        raise _missing(table, "labels", "label")
    if len(places) > 1:
        raise _tie(table, places, "label")
    return places[0]


def _as_written(places: Sequence[int], keys: Mapping[int, str]) -> tuple[int, ...]:
    """A title first and a follow-up last, wherever the export put them."""
    return tuple(sorted(places, key=lambda p: (keys[p] not in names.TITLES, keys[p] in names.FOLLOW_UPS, p)))


def _are_data(values: Sequence[str]) -> bool:
    """Numbers, dates or nested JSON, which are no review whatever their column is called."""
    return sum(is_figure(value) or value.startswith(('{"', '[{"')) for value in values) > 0.9 * len(values)


def _are_verdicts(values: Sequence[str]) -> bool:
    return sum(map(is_verdict, values)) > 0.9 * len(values)


def _are_few(values: Sequence[str]) -> bool:
    return 1 < len(set(values)) <= min(_FEW_LABELS, len(values) / 2)


def _prose(values: Sequence[str]) -> float:
    """The mean number of words in a cell, marked down where cells repeat, as products' names do."""
    distinct = {value for value in values if not (_TOKEN.fullmatch(value[:500]) or is_verdict(value))}
    words = sum(len(_WORD.findall(value[:500])) for value in distinct if not is_figure(value))
    return words / max(len(values), 1)


def _tie(table: Table, places: Sequence[int], parameter: str, more: str = "") -> BaobianError:
    found = [table.name(place) for place in places]
    example = found[0] if found.count(found[0]) == 1 and sanitize(found[0]) == found[0] else places[0] + 1
    return BaobianError(
        f"{table} has {'two' if len(found) == 2 else len(found)} columns that could hold the {parameter}: "
        f"{listed(found)}.\nChoose one with ",
        Parameter(parameter, example),
        f"{more}.",
    )


def _missing(table: Table, contents: str, parameter: str) -> BaobianError:
    return BaobianError(
        f"No column of {table} looks like {contents}. It has {listed(filter(None, table.columns), 40)}.\n"
        "Name the column with ",
        Parameter(parameter),
        ".",
    )
