"""List a project's themes, and add one. Their other edits are sent as any correction is."""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from fastapi import APIRouter, Request, Response

from baobian.app.pages import render
from baobian.app.routes.correct import check_theme_name
from baobian.app.routes.dependencies import Json, Say, TheProject, TheSnapshot, TheWorkspace
from baobian.app.theme_edits import MAX_NAME_LENGTH, AddTheme, Name, ThemeEdit
from baobian.app.workspace import Snapshot
from baobian.reporting.annotated import Side
from baobian.themes import Theme, add
from baobian.themes.theme import new_key

_MAX_EXAMPLES_LENGTH = 1000

router = APIRouter(prefix="/projects/{project_id}")


class _Adding(msgspec.Struct):
    name: Name
    examples: Annotated[str, msgspec.Meta(max_length=_MAX_EXAMPLES_LENGTH)]  # one on each line


class _Listed(NamedTuple):
    """A theme, and how many of the project's own reviews take each side of it."""

    theme: Theme
    complaints: int
    praise: int


@router.get("/themes")
def themes(request: Request, project: TheProject, snapshot: TheSnapshot) -> Response:
    return render(
        request,
        "themes.html",
        project=project,
        rows=snapshot.rows,
        listed=_listed(snapshot),
        last_edits=snapshot.last_edits,
        latest=next((entry for entry in reversed(snapshot.edits) if isinstance(entry.edit, ThemeEdit)), None),
        max_name=MAX_NAME_LENGTH,
        max_examples=_MAX_EXAMPLES_LENGTH,
    )


@router.post("/themes")
def add_theme(workspace: TheWorkspace, project: TheProject, body: Json, say: Say) -> dict[str, int]:
    adding, rows = msgspec.json.decode(body, type=_Adding), workspace.comparable(project).rows
    check_theme_name(adding.name, rows.topics, say)
    reader = workspace.analyzer(project.model()).reader
    (theme,) = add((), adding.name, adding.examples.splitlines(), reader.embed)
    keys, name = tuple(theme.key for theme in rows.topics), theme.name(say.language)
    # The key of an undone theme stays taken, since it can be redone.
    key = new_key(name, {*keys, *(entry.edit.theme for entry in project.log() if isinstance(entry.edit, AddTheme))})
    return {"id": workspace.edit(project, AddTheme(key, name, theme.examples, tuple(theme.vectors.values()), keys), 0)}


def _listed(snapshot: Snapshot) -> list[_Listed]:
    """The most complained of first."""
    rows = snapshot.rows
    own = rows.counted.take(snapshot.own[rows.counted.review])
    sides = (Side.NEGATIVE, Side.POSITIVE)
    counts = (np.bincount(own.topic[own.side == side], minlength=len(rows.topics)).tolist() for side in sides)
    return sorted(map(_Listed, rows.topics, *counts), key=lambda it: (-it.complaints, -it.praise))
