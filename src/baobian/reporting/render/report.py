"""The finished report, as its caller holds it."""

import html
import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from baobian.errors import BaobianError
from baobian.files import atomic_write, check_free, check_not_input, same_file
from baobian.reporting.aggregate import Summary
from baobian.reporting.render.figures import figures
from baobian.reporting.render.findings import find_findings
from baobian.reporting.render.page import render_page
from baobian.reporting.render.wording import Wording
from baobian.reporting.render.workbook import render_workbook
from baobian.themes.file import dump_themes

_WORKBOOK_SUFFIX = ".xlsx"
_SUFFIXES = (".html", ".htm", _WORKBOOK_SUFFIX)


class Outputs(NamedTuple):
    """The files to write. `report` is the page or the workbook."""

    report: Path | None = None
    json: Path | None = None
    themes: Path | None = None


class Report:
    """What `baobian.report` found. As text it is its findings, and a notebook shows its page."""

    def __init__(self, summary: Summary, model: str | None, inputs: Sequence[object] = ()) -> None:
        self._summary, self._model = summary, model
        self._inputs = [Path(source).absolute() for source in inputs if isinstance(source, str | os.PathLike)]
        self._say = Wording.of(summary)
        self._findings = find_findings(summary, self._say)

    @property
    def findings(self) -> list[str]:
        """What matters most, in a few sentences."""
        return [finding.text for finding in self._findings]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, in the types that JSON has."""
        return figures(self._summary, self._findings)

    def to_html(self) -> str:
        """The whole page, which needs no other file and no network."""
        return render_page(self._summary, self._findings, self._say, self._model)

    def to_xlsx(self) -> bytes:
        """An Excel workbook: the page's tables with charts, and a sheet with one row for each opinion."""
        return render_workbook(self._summary, self._findings, self._say, self._model)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the page, the workbook, the figures or the themes.

        Args:
            path: A name that ends in .html (the page), .xlsx (the workbook), .json (what `to_dict` returns)
                or .toml (a themes file).
            force: Replace the file if it exists. The report's own inputs are never replaced.
        """
        kind = {".json": "json", ".toml": "themes"}.get(Path(path).suffix.lower(), "report")
        write_report(self, Outputs(**{kind: Path(path)}), force=force)

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the page's style and scripts stay out of the notebook's."""
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'


def check_outputs(outputs: Outputs, inputs: Sequence[object], *, force: bool) -> None:
    output, paths = outputs.report, list(filter(None, outputs))
    if output and output.suffix.lower() not in _SUFFIXES:
        cause = f"The report is a web page or a workbook, and {output} is named like neither."
        raise BaobianError(f"{cause}\nEnd its name in .html or .xlsx.")
    for first, second in combinations(paths, 2):
        if same_file(first, second):
            raise BaobianError(f"{first} is named twice, and one would replace the other.\nChoose another name.")
    for path in paths:
        check_not_input(path, inputs)
        check_free(path, force=force)


def write_report(report: Report, outputs: Outputs, *, force: bool) -> None:
    """No file is moved into place until all are written."""
    check_outputs(outputs, report._inputs, force=force)
    output, json_file, themes_file = outputs
    with ExitStack() as drafts:
        if output:
            draft = drafts.enter_context(atomic_write(output, force=force))
            if output.suffix.lower() == _WORKBOOK_SUFFIX:
                draft.write_bytes(report.to_xlsx())
            else:
                draft.write_text(report.to_html(), encoding="utf-8", errors="replace")
        if themes_file:
            text = dump_themes(report._summary.rows.topics)
            drafts.enter_context(atomic_write(themes_file, force=force)).write_text(text, "utf-8", errors="replace")
        if json_file:
            text = json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"
            drafts.enter_context(atomic_write(json_file, force=force)).write_text(text, "utf-8", errors="replace")
