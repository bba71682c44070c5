"""What the user takes away. A report gets forwarded, so unlike the live one it hides contact details."""

import re
import tempfile
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter, Response

from baobian.app.routes.dependencies import Say, TheFile, TheProject, TheSnapshot, TheView, TheWorkspace
from baobian.app.scored_copy import write_scored_copy
from baobian.app.teaching import lesson, zipped_model
from baobian.app.view import find_figures
from baobian.app.workspace import NotFound, without_suffix
from baobian.errors import BaobianError
from baobian.reporting.render.report import Report
from baobian.themes.file import dump_themes

router = APIRouter(prefix="/projects/{project_id}")


@router.get("/report.{suffix}")
def report(
    project: TheProject, snapshot: TheSnapshot, view: TheView, say: Say, suffix: Literal["html", "xlsx"]
) -> Response:
    if (summary := find_figures(snapshot, view, say, keep_contacts=False).summary) is None:
        raise BaobianError(say("explore.empty"))
    about = project.about()
    made = Report(summary, say("teach.model_name", name=about.model) if lesson(snapshot) else about.model)
    content = made.to_xlsx() if suffix == "xlsx" else made.to_html().encode(errors="replace")
    return _attachment(content, say(f"downloads.{suffix}_name", name=about.name))


@router.get("/files/{file_id}/scored")
def scored(workspace: TheWorkspace, project: TheProject, snapshot: TheSnapshot, file: TheFile, say: Say) -> Response:
    if file.waiting:
        raise NotFound
    polarities = workspace.analyzer(project.model()).polarities
    with tempfile.TemporaryDirectory() as folder:
        copy = write_scored_copy(file, snapshot.rows, polarities, say.language, Path(folder))
        name = say("downloads.scored_name", name=without_suffix(file.name)) + copy.suffix
        return _attachment(copy.read_bytes(), name)


@router.get("/themes.toml")
def themes(project: TheProject, snapshot: TheSnapshot, say: Say) -> Response:
    content = dump_themes(snapshot.rows.topics).encode(errors="replace")
    return _attachment(content, say("downloads.themes_name", name=project.about().name))


@router.get("/model.zip")
def model(project: TheProject, snapshot: TheSnapshot, say: Say) -> Response:
    if (learnt := lesson(snapshot)) is None:
        raise NotFound
    return _attachment(zipped_model(project, learnt, "my-model"), say("teach.file_name", name=project.about().name))


def _attachment(content: bytes, name: str) -> Response:
    name = quote(re.sub(r'[\\/:*?"<>|]', "_", name), safe="")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content, media_type="application/octet-stream", headers=headers)
