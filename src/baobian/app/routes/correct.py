"""Make, list and undo corrections."""

from typing import Annotated

import msgspec
from fastapi import APIRouter, Path, Query, Request, Response

from baobian.app.edits import Correction, SetVerdict
from baobian.app.pages import render
from baobian.app.routes.dependencies import Json, TheProject, TheSnapshot, TheWorkspace
from baobian.app.workspace import NotFound, Snapshot
from baobian.reporting.render.charts import label_colours

_PAGE_SIZE = 100
_Id = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]

router = APIRouter(prefix="/projects/{project_id}")


class _Editing(msgspec.Struct):
    edit: Correction
    after: _Id


class _Undoing(msgspec.Struct):
    undone: bool


def verdict_of(snapshot: Snapshot, review: int) -> dict[str, object]:
    """What a page needs to show a review's verdict, and to change it."""
    rows = snapshot.rows
    return {
        "review": review,
        "label": rows.labels.names[rows.label[review]] if rows.scored[review] else None,
        "after": snapshot.last_edits.get(SetVerdict(review, "").subject, 0),
    }


@router.post("/edits")
def edit(workspace: TheWorkspace, project: TheProject, body: Json) -> dict[str, int]:
    editing = msgspec.json.decode(body, type=_Editing)
    return {"id": workspace.edit(project, editing.edit, editing.after)}


@router.put("/edits/{edit_id}")
def undo(project: TheProject, edit_id: Annotated[int, Path(ge=0, lt=2**31)], body: Json) -> dict[str, str]:
    project.set_undone(edit_id, msgspec.json.decode(body, type=_Undoing).undone)
    return {}


@router.get("/verdicts/{review}")
def verdict(snapshot: TheSnapshot, review: int) -> dict[str, object]:
    if not 0 <= review < len(snapshot.rows):
        raise NotFound
    return verdict_of(snapshot, review)


@router.get("/changes")
def changes(
    request: Request, project: TheProject, snapshot: TheSnapshot, page: Annotated[int, Query(ge=0)] = 0
) -> Response:
    log, rows = project.log()[::-1][page * _PAGE_SIZE :], snapshot.rows
    older = page + 1 if len(log) > _PAGE_SIZE else None
    colours = label_colours(rows.labels)
    return render(
        request, "changes.html", project=project, log=log[:_PAGE_SIZE], older=older, rows=rows, colours=colours
    )
