"""The report's figures as JSON."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import date

from baobian.reporting.findings import Finding
from baobian.reporting.summary import Summary


def as_json(summary: Summary, findings: Sequence[Finding]) -> str:
    whole, export = summary.whole, summary.export
    figures = {
        "files": export.files,
        "language": summary.language,
        "rows": whole.rows,
        "duplicates": export.duplicates,
        "scored": whole.scored,
        "not_scored": summary.not_scored,
        "flags": summary.flags,
        "corrected": summary.corrected,
        "counts": {label: share.count for label, share in whole.labels.items()},
        "labels": whole.labels,
        "negative": whole.negative,
        "positive": whole.positive,
        "findings": [{"kind": finding.kind, "text": finding.text} for finding in findings],
        "complaints": summary.complaints,
        "unexplained": summary.unexplained,
        "praise": summary.praise,
        "subjects": summary.subjects,
        "by": export.by,
        "groups": summary.groups,
        "trend": summary.trend,
        "stars": summary.ratings,
    }
    return json.dumps(figures, ensure_ascii=False, indent=2, default=_plain) + "\n"


def _plain(value: object) -> object:
    """A field that is hidden from `repr` holds the reviews themselves, and is left out here too."""
    if isinstance(value, date):
        return value.isoformat()
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
