"""The first screen: files arrive, and projects are listed and deleted."""

from typing import NamedTuple

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from baobian.app.files import File
from baobian.app.pages import FOLDER, render
from baobian.app.project import About, Project
from baobian.app.routes.dependencies import Say, TheProject, TheWorkspace, limited_body
from baobian.app.wording import message
from baobian.app.workspace import MAX_UPLOAD_BYTES, Workspace
from baobian.errors import BaobianError

router = APIRouter()


class _Card(NamedTuple):
    """A project that cannot be opened is listed too, with the `problem`, so that it can be deleted."""

    id: str
    about: About
    files: list[File]
    running: bool = False
    problem: str = ""


@router.get("/")
def start(request: Request, workspace: TheWorkspace) -> Response:
    cards = [_card(workspace, project) for project in workspace.projects()]
    cards.sort(key=lambda card: card.about.changed, reverse=True)
    return render(request, "start.html", cards=cards, folder=workspace.folder)


@router.post("/files")
async def upload(request: Request, workspace: TheWorkspace, name: str, project: str | None = None) -> dict[str, str]:
    """The body is the file. Without a `project`, it starts one."""
    target = None if project is None else workspace.project(project)
    with workspace.upload(name) as path:
        with path.open("wb") as file:
            async for chunk in limited_body(request, MAX_UPLOAD_BYTES):
                file.write(chunk)
        target = await run_in_threadpool(workspace.add_file, path, name, target)
    return {"project": target.id}


@router.post("/example")
def example(workspace: TheWorkspace, say: Say) -> dict[str, str]:
    project = workspace.copy_file(FOLDER / "example.csv")
    project.rename(say("start.example_name"))
    workspace.run(project)
    return {"location": f"/projects/{project.id}"}


@router.delete("/projects/{project_id}")
def delete(workspace: TheWorkspace, project: TheProject) -> dict[str, str]:
    workspace.delete(project)
    return {"location": "/"}


def _card(workspace: Workspace, project: Project) -> _Card:
    job = workspace.job(project)
    try:
        return _Card(project.id, project.about(), project.files(), running=bool(job and job.running))
    except BaobianError as error:
        return _Card(project.id, About(project.id, "", ""), [], problem=message(error))
