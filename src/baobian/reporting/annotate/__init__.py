"""The second stage, and the only one that touches a model: an `Export` in, `Annotated` rows out."""

import os

from baobian.analyzer import Analyzer
from baobian.aspects import load_set
from baobian.progress import Progress
from baobian.reporting.annotate.themes import with_found_themes
from baobian.reporting.annotate.verdicts import read_reviews
from baobian.reporting.annotated import Annotated
from baobian.reporting.export import Export
from baobian.themes import Themes

__all__ = ["annotate"]


def annotate(
    export: Export,
    analyzer: Analyzer,
    *,
    aspect_set: str | os.PathLike[str] | None = None,
    themes: Themes | None = None,
    earlier: Annotated | None = None,
    progress: Progress | None = None,
) -> Annotated:
    """Run the model over an export, and find its themes. `progress` hears of the reviews done.

    Rows that were annotated `earlier` keep their themes, lend them to the export, and come first in the result.
    A theme is marked as new if they lack it, or if the `themes` of a file do.
    """
    aspects = None if aspect_set is None else load_set(aspect_set)
    rows = read_reviews(export, analyzer, aspects, progress)
    if earlier is not None:
        rows = earlier.followed_by(rows)
    return with_found_themes(rows, analyzer.reader.embed, themes, None if earlier is None else earlier.topics)
