"""Count a review once, when this month's export overlaps last month's."""

from collections import Counter
from dataclasses import replace

import numpy as np

from baobian.app.files import GROUP
from baobian.reporting.columnar import Mask, value_key
from baobian.reporting.export import Export

_MIN_DISTINCTIVE_BYTES = 60


def new_rows(export: Export, earlier: Export | None) -> Export:
    """The reviews that repeat neither each other nor the `earlier` ones. `duplicates` counts the rest."""
    export = export.without_duplicates()
    if earlier is None:
        return export
    repeated = _repeated(export, earlier)
    return replace(export.take(~repeated), duplicates=export.duplicates + int(repeated.sum()))


def _repeated(export: Export, earlier: Export) -> Mask:
    known: Mask = (export.fingerprint != 0) & np.isin(export.fingerprint, earlier.fingerprint)
    # Without a fingerprint, rows are paired off: three 好评 on one day, after two before, are one new review.
    unpaired = Counter(_keys(earlier.take(earlier.fingerprint == 0)))
    paired = np.zeros(len(export), bool)
    for index, key in enumerate(_keys(export)):
        if not known[index] and unpaired[key]:
            paired[index] = True
            unpaired[key] -= 1
    # Two shops can each get a 好评 on one day, so short texts alone are no sign that the files overlap.
    distinctive = any(len(text.encode()) >= _MIN_DISTINCTIVE_BYTES for text in export.text[paired])
    return known | paired if known.any() or distinctive or paired.all() else known


def _keys(export: Export) -> list[tuple[object, ...]]:
    texts, groups = map(str.strip, export.text), map(value_key, export.columns[GROUP].cells())
    return list(zip(texts, export.day.tolist(), export.stars.tolist(), groups, strict=True))
