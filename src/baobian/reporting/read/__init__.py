"""The first stage: files and frames in, an `Export` out."""

from baobian.reporting.read.sources import read_export, read_rival
from baobian.reporting.read.tables import ExportOptions

__all__ = ["ExportOptions", "read_export", "read_rival"]
