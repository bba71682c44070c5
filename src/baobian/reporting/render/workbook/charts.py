"""Excel's own charts, which follow the cells and can be pasted into a slide."""

from collections.abc import Sequence
from typing import Any

from baobian.reporting.render.names import shortened, width
from baobian.reporting.render.workbook.layout import Chart, Column, Value

_TYPES = {
    "ring": {"type": "doughnut"},
    "bars": {"type": "bar"},
    "stacked": {"type": "bar", "subtype": "percent_stacked"},
    "lines": {"type": "line"},
}
_FONT = {"color": "#5f6b7a", "size": 9}
_RULE = {"color": "#e3e7ec"}
_MIN_WIDTH, _PLOT_WIDTH, _LETTER_WIDTH, _ROW_HEIGHT = 670, 500, 7, 20  # in pixels
_MIN_HEIGHT, _FRAME_HEIGHT = 13, 5  # in rows


def chart_height(chart: Chart, items: int) -> int:
    """In rows."""
    bars = min(items, chart.limit or items) * (len(chart.series) if chart.kind == "bars" else 1)
    return max(_MIN_HEIGHT, bars + _FRAME_HEIGHT) if chart.kind in ("bars", "stacked") else _MIN_HEIGHT


def add_chart(
    book: Any,
    cells: Any,
    chart: Chart,
    columns: Sequence[Column],
    records: Sequence[Sequence[Value]],
    row: int,
    header_row: int,
) -> None:
    """Put it at `row`. It carries a copy of its values, for the previews that do not read the cells."""
    drawn, shown = book.add_chart(_TYPES[chart.kind]), records[: chart.limit]
    first, last = header_row + 1, header_row + len(shown)
    for column, colour in chart.series:
        index = columns.index(column)
        series = {
            "name": [cells.name, header_row, index],
            "name_data": [column.header],
            "categories": [cells.name, first, 0, last, 0],
            "categories_data": [record[0] for record in shown],
            "values": [cells.name, first, index, last, index],
            "values_data": [record[index] for record in shown],
        }
        drawn.add_series(series | _look(chart, colour))

    drawn.set_title({"name": chart.title, "name_font": {"size": 12, "color": "#1d2733"}})
    longest = 0 if chart.kind == "lines" else max(width(shortened(str(record[0]))) for record in shown)
    height = _ROW_HEIGHT * chart_height(chart, len(records))
    drawn.set_size({"width": max(_MIN_WIDTH, _PLOT_WIDTH + _LETTER_WIDTH * longest), "height": height})
    drawn.set_chartarea({"border": _RULE})
    drawn.set_legend({"position": "bottom", "font": _FONT, "none": len(chart.series) == 1 and chart.kind != "ring"})
    names = {"num_font": _FONT, "line": _RULE, "major_tick_mark": "none"}
    values = {"num_font": _FONT, "line": {"none": True}, "min": 0, "major_gridlines": {"visible": True, "line": _RULE}}
    if chart.kind == "ring":
        drawn.set_hole_size(55)
    elif chart.kind == "lines":
        drawn.set_x_axis(names)
        drawn.set_y_axis(values | {"num_format": "0%"})
    else:
        drawn.set_y_axis(names | {"reverse": True, "interval_unit": 1})
        labelled = {"visible": False, "major_gridlines": {"visible": False}}  # each bar has its own figure
        drawn.set_x_axis(values | (labelled if chart.kind == "bars" else {"num_format": "0%"}))
    cells.insert_chart(row, 0, drawn, {"object_position": 2, "description": chart.title})


def _look(chart: Chart, colour: str | Sequence[str]) -> dict[str, Any]:
    if chart.kind == "ring":
        points = [{"fill": {"color": each}, "border": {"color": "#ffffff"}} for each in colour]
        return {"points": points, "data_labels": {"percentage": True, "font": {"color": "#ffffff", "bold": True}}}
    paint = {"color": colour}
    if chart.kind == "lines":
        return {"line": paint | {"width": 2}, "marker": {"type": "circle", "size": 5, "fill": paint, "border": paint}}
    return {"fill": paint, "gap": 45} | (
        {"data_labels": {"value": True, "font": _FONT}} if chart.kind == "bars" else {}
    )
