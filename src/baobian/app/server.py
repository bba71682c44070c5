"""Put the routes behind the guards, and on a port."""

import socket

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from msgspec import DecodeError
from starlette.requests import ClientDisconnect

from baobian.app.guard import guard
from baobian.app.pages import FOLDER, REPORT_ASSETS, failure, refusal
from baobian.app.project import Conflict
from baobian.app.routes import correct, downloads, explore, intake, start, teach, themes
from baobian.app.wording import message
from baobian.app.workspace import NotFound, Workspace
from baobian.errors import BaobianError
from baobian.server.connections import BoundedConnection
from baobian.server.hosts import HostGuard


def create_app(workspace: Workspace, token: str) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.workspace, app.state.token = workspace, token
    for routes in (start, intake, explore, correct, themes, teach, downloads):
        app.include_router(routes.router)
    app.mount("/static/report", StaticFiles(directory=REPORT_ASSETS))
    app.mount("/static", StaticFiles(directory=FOLDER / "static"))
    for problem in (BaobianError, DecodeError, RequestValidationError, ClientDisconnect, HTTPException, 404):
        app.add_exception_handler(problem, _explain)
    app.middleware("http")(guard)
    app.add_middleware(HostGuard)
    return app


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until Ctrl+C. There is no access log, since an address can hold the token or a search."""
    config = uvicorn.Config(
        app, http=BoundedConnection, log_level="warning", access_log=False, lifespan="off", ws="none"
    )
    uvicorn.Server(config).run([listener])


def _explain(request: Request, problem: Exception) -> Response:
    if isinstance(problem, NotFound) or getattr(problem, "status_code", None) == 404:
        return refusal(request, 404, "errors.missing")
    if isinstance(problem, Conflict):
        return refusal(request, 409, "errors.conflict")
    if isinstance(problem, BaobianError):
        return failure(request, 422, message(problem))
    if isinstance(problem, HTTPException):
        return failure(request, problem.status_code, problem.detail)
    return refusal(request, 400, "errors.request")
