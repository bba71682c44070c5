"""The report's figures as plain values, ready for JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from datetime import date
from typing import Any

from baobian.reporting.aggregate import Summary
from baobian.reporting.render.findings import Finding


def figures(summary: Summary, findings: Sequence[Finding]) -> dict[str, Any]:
    whole, export = summary.whole, summary.rows.export
    values = {
        "files": export.files,
        "filter": summary.filter,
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
        "estimated_negative": whole.estimated_negative,
        "findings": [{"kind": finding.kind, "text": finding.text} for finding in findings],
        "fix_first": summary.fix_first,
        "harm": summary.harm,
        "complaints": summary.complaints,
        "unexplained": summary.unexplained,
        "coverage": summary.coverage,
        "praise": summary.praise,
        "subjects": summary.subjects,
        "against": summary.against,
        "by": summary.by,
        "groups": summary.groups,
        "trend": summary.trend,
        "stars": summary.ratings,
    }
    return {key: _plain(value) for key, value in values.items()}


def _plain(value: object) -> object:
    """As JSON would give it back. A field that is hidden from `repr` serves the page alone, and is left out."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence):
        return list(map(_plain, value))
    assert is_dataclass(value)
    return {field.name: _plain(getattr(value, field.name)) for field in fields(value) if field.repr}
