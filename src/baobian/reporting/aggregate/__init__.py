"""The third stage: `Annotated` rows in, a `Summary` out. It touches no model and no file."""

from baobian.reporting.aggregate.summary import Summary, aggregate

__all__ = ["Summary", "aggregate"]
