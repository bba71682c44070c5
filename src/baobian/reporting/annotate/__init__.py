"""The second stage, and the only one that touches a model: an `Export` in, `Annotated` rows out."""

from baobian.reporting.annotate.marks import mark_quotes
from baobian.reporting.annotate.verdicts import annotate

__all__ = ["annotate", "mark_quotes"]
