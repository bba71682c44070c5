"""The finished report, as its caller holds it."""

import html
import json
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from baobian.errors import BaobianError
from baobian.files import atomic_write, check_free, check_not_input, same_file
from baobian.reporting.aggregate import Summary
from baobian.reporting.render.figures import figures
from baobian.reporting.render.findings import find_findings
from baobian.reporting.render.page import render_page
from baobian.reporting.render.wording import Wording

_PAGE_SUFFIXES = (".html", ".htm")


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

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the page, or the figures.

        Args:
            path: A name that ends in .html for the page, or in .json for what `to_dict` returns.
            force: Replace the file if it exists. The report's own inputs are never replaced.
        """
        page, json_file = (None, Path(path)) if Path(path).suffix.lower() == ".json" else (Path(path), None)
        write_report(self, page, json_file, force=force)

    def __repr__(self) -> str:
        return "\n".join(self.findings)

    def _repr_html_(self) -> str:
        """In a frame of its own, so that the page's style and scripts stay out of the notebook's."""
        style = "width: 100%; height: 720px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.to_html())}"></iframe>'


def check_outputs(page: Path | None, json_file: Path | None, inputs: Sequence[object], *, force: bool) -> None:
    if page and page.suffix.lower() not in _PAGE_SUFFIXES:
        raise BaobianError(f"The report is a web page, and {page} is not named like one.\nEnd its name in .html.")
    if page and json_file and same_file(page, json_file):
        raise BaobianError(f"{page} is named twice, and one would replace the other.\nChoose another name.")
    for path in filter(None, [page, json_file]):
        check_not_input(path, inputs)
        check_free(path, force=force)


def write_report(report: Report, page: Path | None, json_file: Path | None, *, force: bool) -> None:
    """Neither file is moved into place until both are written."""
    check_outputs(page, json_file, report._inputs, force=force)
    writers: list[tuple[Path | None, Callable[[], str]]] = [
        (page, report.to_html),
        (json_file, lambda: json.dumps(report.to_dict(), ensure_ascii=False, indent=2) + "\n"),
    ]
    with ExitStack() as drafts:
        for path, content in writers:
            if path:
                draft = drafts.enter_context(atomic_write(path, force=force))
                draft.write_text(content(), encoding="utf-8", errors="replace")
