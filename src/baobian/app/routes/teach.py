"""Serve the queue of reviews to check, and learn from its answers."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from baobian.app.edits import Learn
from baobian.app.pages import render
from baobian.app.queue import next_review
from baobian.app.routes.correct import verdict_of
from baobian.app.routes.dependencies import Say, TheProject, TheSnapshot, TheWorkspace
from baobian.app.teaching import asked, learn_anew, lesson
from baobian.errors import BaobianError
from baobian.reporting.render.charts import label_colours
from baobian.training.probing import MIN_ANSWERS
from baobian.training.quick import figures

router = APIRouter(prefix="/projects/{project_id}")


@router.get("/queue")
def queue(
    request: Request, project: TheProject, snapshot: TheSnapshot, skip: Annotated[list[int] | None, Query()] = None
) -> Response:
    rows, review = snapshot.rows, next_review(snapshot, skip or ())
    return render(
        request,
        "queue.html",
        project=project,
        rows=rows,
        review=review,
        verdict=None if review is None else verdict_of(snapshot, review),
        colours=label_colours(rows.labels),
        checked=int(rows.is_corrected.sum()),
        changed=int((rows.is_corrected & (rows.label != rows.predicted)).sum()),
        missing=max(0, MIN_ANSWERS - int(asked(snapshot).sum())),
        lesson=lesson(snapshot),
    )


@router.post("/learn")
def learn(workspace: TheWorkspace, project: TheProject, say: Say) -> dict[str, object]:
    """`id` is that of the edit, or None if nothing was gained."""
    snapshot = workspace.comparable(project)
    if (fit := learn_anew(snapshot)) is None:
        raise BaobianError(say("teach.too_few", n=MIN_ANSWERS))
    if not fit.gained:
        before, after = f"{fit.before.accuracy:.0%}", f"{fit.after.accuracy:.0%}"
        return {"id": None, "message": say("teach.no_gain", before=before, after=after)}
    project.keep_model()
    edit = Learn(fit.probe, fit.priors, figures(fit))
    id = workspace.edit(project, edit, snapshot.last_edits.get(edit.subject, 0))
    changed = int((Learn.apply(snapshot.rows, [edit]).label != snapshot.rows.label).sum())
    return {"id": id, "message": say("teach.applied", n=changed)}
