"""What routes take from a request."""

from collections.abc import AsyncIterator
from typing import Annotated

import msgspec
from fastapi import Depends, HTTPException, Request

from baobian.app.files import File
from baobian.app.pages import wording_for
from baobian.app.project import Project
from baobian.app.view import View
from baobian.app.wording import AppWording
from baobian.app.workspace import NotFound, Snapshot, Workspace

MAX_JSON_BYTES = 1_000_000


async def limited_body(request: Request, limit: int) -> AsyncIterator[bytes]:
    """A body that says it is too large is refused unread, and any other once it proves to be."""
    too_large = HTTPException(413, wording_for(request)("errors.too_large", megabytes=limit // 1_000_000))
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise too_large
        yield chunk


async def _json(request: Request) -> bytes:
    return b"".join([chunk async for chunk in limited_body(request, MAX_JSON_BYTES)])


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


def _project(request: Request, project_id: str) -> Project:
    return _workspace(request).project(project_id)


def _file(request: Request, project_id: str, file_id: int) -> File:
    for file in _project(request, project_id).files():
        if file.id == file_id:
            return file
    raise NotFound


def _snapshot(request: Request, project_id: str) -> Snapshot:
    if (snapshot := _workspace(request).snapshot(_project(request, project_id))) is None:
        raise NotFound
    return snapshot


def _view(request: Request) -> View:
    query = {name: value.strip() for name, value in request.query_params.items() if value.strip()}
    return msgspec.convert(query, View, strict=False)


Json = Annotated[bytes, Depends(_json)]
Say = Annotated[AppWording, Depends(wording_for)]
TheWorkspace = Annotated[Workspace, Depends(_workspace)]
TheProject = Annotated[Project, Depends(_project)]
TheFile = Annotated[File, Depends(_file)]
TheSnapshot = Annotated[Snapshot, Depends(_snapshot)]
TheView = Annotated[View, Depends(_view)]
