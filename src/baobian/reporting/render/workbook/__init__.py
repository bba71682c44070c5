"""The report as an Excel workbook. To add a sheet, write a function in `sheets.py` and list it there."""

from collections.abc import Sequence

from baobian.reporting.aggregate import Summary
from baobian.reporting.render.findings import Finding
from baobian.reporting.render.wording import Wording
from baobian.reporting.render.workbook.opinions import opinion_sheets
from baobian.reporting.render.workbook.sheets import SHEETS, overview
from baobian.reporting.render.workbook.writing import write_workbook


def render_workbook(summary: Summary, findings: Sequence[Finding], say: Wording, model: str | None) -> bytes:
    figures = [sheet for sheets in SHEETS for sheet in sheets(summary, say)]
    return write_workbook([overview(summary, findings, say, model), *figures, *opinion_sheets(summary, say)])
