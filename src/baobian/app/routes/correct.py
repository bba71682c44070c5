"""Make, list and undo corrections."""

from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
import numpy as np
from fastapi import APIRouter, Path, Query, Request, Response

from baobian.app.edits import Correction, SetVerdict
from baobian.app.pages import render
from baobian.app.project import Conflict
from baobian.app.routes.dependencies import Json, Say, TheProject, TheSnapshot, TheWorkspace
from baobian.app.theme_edits import MoveComplaint, RenameTheme
from baobian.app.wording import AppWording
from baobian.app.workspace import NotFound, Snapshot
from baobian.errors import BaobianError
from baobian.reporting.annotated import Side
from baobian.reporting.columnar import NONE
from baobian.reporting.render.charts import label_colours
from baobian.themes import Theme

_PAGE_SIZE = 100
_Id = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]

router = APIRouter(prefix="/projects/{project_id}")


class _Editing(msgspec.Struct):
    edit: Correction
    after: _Id
    encoder: str | None = None  # that of the rows which the page showed, since another numbers the opinions anew


class _Undoing(msgspec.Struct):
    undone: bool


def verdict_of(snapshot: Snapshot, review: int) -> dict[str, object]:
    """What a page needs to show a review's verdict and complaints, and to change them."""
    rows = snapshot.rows
    return {
        "review": review,
        "encoder": rows.encoder,
        "label": rows.labels.names[rows.label[review]] if rows.scored[review] else None,
        "after": snapshot.last_edits.get(SetVerdict(review, "").subject, 0),
        "complaints": list(_complaints(snapshot, review)) if rows.scored[review] else [],
    }


def _complaints(snapshot: Snapshot, review: int) -> Iterator[dict[str, object]]:
    """Those that the user dismissed are among them, to be taken back."""
    rows, mentions = snapshot.rows, snapshot.rows.judged
    for index in range(*np.searchsorted(mentions.review, [review, review + 1])):
        opinion, topic, side = int(mentions.id[index]), mentions.topic[index], int(mentions.side[index])
        if side == Side.NEGATIVE or (side == Side.NEUTRAL and mentions.corrected[index]):
            yield {
                "opinion": opinion,
                "phrase": rows.opinions.phrase[opinion],
                "theme": None if topic == NONE else rows.topics[topic].key,
                "dismissed": side == Side.NEUTRAL,
                "after": snapshot.last_edits.get(MoveComplaint(opinion).subject, 0),
            }


def check_theme_name(name: str, others: Iterable[Theme], say: AppWording) -> None:
    """Two themes with one name could not be told apart. One that is merged shows its name nowhere."""
    if not (name := " ".join(name.split())):
        raise BaobianError(say("themes.blank"))
    if name.casefold() in {theme.name(say.language).casefold() for theme in others if theme.merge_into is None}:
        raise BaobianError(say("themes.taken", name=name))


@router.post("/edits")
def edit(workspace: TheWorkspace, project: TheProject, snapshot: TheSnapshot, body: Json, say: Say) -> dict[str, int]:
    editing = msgspec.json.decode(body, type=_Editing)
    if editing.encoder not in (None, snapshot.rows.encoder):
        raise Conflict
    if isinstance(renaming := editing.edit, RenameTheme):
        check_theme_name(renaming.name, (it for it in snapshot.rows.topics if it.key != renaming.theme), say)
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
