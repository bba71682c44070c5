"""Confirm how files are read, and run the model over them."""

import msgspec
from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from baobian.app.files import Choices, File, guess_choices
from baobian.app.pages import render
from baobian.app.preview import preview_file
from baobian.app.project import Conflict
from baobian.app.routes.dependencies import Json, Say, TheFile, TheProject, TheWorkspace
from baobian.app.workspace import clean_name

router = APIRouter(prefix="/projects/{project_id}")


class _Naming(msgspec.Struct):
    name: str


@router.get("/files")
def files(request: Request, project: TheProject) -> Response:
    return render(request, "files.html", project=project, files=project.files())


@router.get("/confirm")
def confirm(request: Request, workspace: TheWorkspace, project: TheProject) -> Response:
    job, files = workspace.job(project), project.files()
    if job and job.running:
        return render(request, "run.html", project=project)
    if files and not any(file.waiting for file in files):
        return RedirectResponse(f"/projects/{project.id}", 303)
    previews = [preview_file(file) for file in files if file.waiting]
    return render(
        request, "confirm.html", project=project, previews=previews, first=files and files[0], failed=job and job.error
    )


@router.put("/name")
def rename(project: TheProject, body: Json) -> dict[str, str]:
    project.rename(clean_name(msgspec.json.decode(body, type=_Naming).name) or project.about().name)
    return {}


@router.put("/files/{file_id}")
def choose(workspace: TheWorkspace, project: TheProject, file: TheFile, body: Json) -> dict[str, str]:
    if (job := workspace.job(project)) and job.running:
        raise Conflict
    choices = msgspec.json.decode(body, type=Choices)
    if (choices.sheet, choices.encoding) != (file.choices.sheet, file.choices.encoding):  # so the columns are others
        choices = guess_choices(File(file.id, file.name, file.path, choices))
    elif set(choices.text) == set(file.choices.text):  # a form has the file's order, and a title is joined first
        choices = msgspec.structs.replace(choices, text=file.choices.text)
    project.choose(file, choices)
    return {}


@router.delete("/files/{file_id}")
def remove(workspace: TheWorkspace, project: TheProject, file: TheFile) -> dict[str, str]:
    if not file.waiting:
        workspace.take_out(project, file)
        return {}
    project.remove_file(file)
    if not project.files():
        workspace.delete(project)
        return {"location": "/"}
    return {"location": f"/projects/{project.id}/confirm"}


@router.post("/run")
def run(workspace: TheWorkspace, project: TheProject) -> dict[str, str]:
    if not any(file.choices.open_questions for file in project.files()):
        workspace.run(project)
    return {"location": f"/projects/{project.id}/confirm"}


@router.get("/run")
def progress(workspace: TheWorkspace, project: TheProject, say: Say) -> dict[str, object]:
    if not ((job := workspace.job(project)) and job.running):
        return {"running": False}
    left = job.seconds_left
    if job.cancelled or left is None or job.done == job.total:
        step = "cancelling" if job.cancelled else "finishing" if job.done else "starting" if job.total else "reading"
        status = say(f"run.{step}", total=job.total)
    else:
        time = say("run.minutes", n=round(left / 60)) if left >= 90 else say("run.seconds", n=5 * int(left / 5 + 1))
        status = say("run.scoring", done=job.done, total=job.total, left=time)
    return {"running": True, "done": job.done, "total": job.total, "status": status}


@router.delete("/run")
def cancel(workspace: TheWorkspace, project: TheProject) -> dict[str, str]:
    if job := workspace.job(project):
        job.cancel()
    return {}
