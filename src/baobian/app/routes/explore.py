"""The live report, and the reviews behind each of its figures."""

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from baobian.app.arrivals import latest_arrival
from baobian.app.controls import find_controls, theme_menu
from baobian.app.pages import render
from baobian.app.routes.correct import verdict_of
from baobian.app.routes.dependencies import Say, TheProject, TheSnapshot, TheView, TheWorkspace
from baobian.app.search import holding
from baobian.app.view import View, find_figures
from baobian.reporting.render.charts import Charts, label_colours
from baobian.reporting.render.findings import find_findings
from baobian.reporting.render.page import context, listed_reviews
from baobian.reporting.render.search import folds
from baobian.reporting.render.tags import Tags
from baobian.reporting.render.wording import Wording

_PAGE_SIZE = 50

router = APIRouter(prefix="/projects/{project_id}")


@router.get("")
def report(request: Request, workspace: TheWorkspace, project: TheProject, view: TheView, t: Say) -> Response:
    if (snapshot := workspace.snapshot(project)) is None:
        return RedirectResponse(f"/projects/{project.id}/confirm", 303)
    figures, colours = find_figures(snapshot, view, t), label_colours(snapshot.rows.labels)
    values: dict[str, object] = {"summary": None, "charts": {}}
    if summary := figures.summary:
        say, tags = Wording.of(summary), Tags(summary)
        values = context(summary, find_findings(summary, say), say, tags)
        values["charts"] = Charts(summary, say, tags).by_name()
    return render(
        request,
        "report.html",
        **values,
        project=project,
        view=view,
        query=request.url.query,
        compared=figures.compared,
        controls=find_controls(snapshot, t),
        arrival=latest_arrival(snapshot),
        filtered=view != View(),
        labels=[{"label": label, "name": t.label(label), "colour": colour} for label, colour in colours.items()],
        themes=theme_menu(snapshot, t),
        total=int(snapshot.own.sum()),
    )


@router.get("/reviews")
def reviews(
    snapshot: TheSnapshot, view: TheView, t: Say, show: str = "", query: str = "", after: int = -1
) -> dict[str, object]:
    """A page of the reviews that `show` selects. It starts `after` an id, since corrections would move an offset."""
    if (summary := find_figures(snapshot, view, t).summary) is None:
        return {"reviews": [], "held": 0, "remaining": 0, "folds": {}}
    tags, ids = Tags(summary), summary.rows.id
    held = np.flatnonzero(tags.select(show))
    found = held[holding(query, snapshot.stored.searchable)[ids[held]] & (ids[held] > after)]
    page = found[:_PAGE_SIZE]
    listed = listed_reviews(summary, page, tags, Wording.of(summary))
    return {
        "reviews": [[*review, verdict_of(snapshot, id)] for review, id in zip(listed, ids[page].tolist(), strict=True)],
        "held": len(held),
        "remaining": len(found),
        "folds": folds(summary.rows.export.text[page]),
    }
