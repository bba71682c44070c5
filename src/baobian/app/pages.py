"""Render the app's templates, which can include the report's."""

from functools import cache
from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader

from baobian.app.wording import AppWording, choose_language, message, wording
from baobian.app.workspace import MAX_UPLOAD_BYTES
from baobian.reporting.annotated import Annotated
from baobian.reporting.render import page as report_page
from baobian.reporting.render.names import shortened

FOLDER = Path(__file__).parent
REPORT_ASSETS = Path(report_page.__file__).with_name("assets")


@cache
def _environment() -> Environment:
    report = report_page.environment()
    own = PrefixLoader({"app": FileSystemLoader([FOLDER / "templates", FOLDER / "static"])})
    return report.overlay(loader=ChoiceLoader([own, report.loader or own]))


def _theme_name(rows: Annotated, key: str, say: AppWording) -> str:
    """An edit can outlast its theme, which then has only its key."""
    return shortened(next((theme.name(say.language) for theme in rows.topics if theme.key == key), key))


def wording_for(request: Request) -> AppWording:
    return wording(choose_language(request.cookies.get("baobian-language"), request.headers.get("accept-language", "")))


def render(request: Request, template: str, status: int = 200, /, **values: object) -> Response:
    """`t` gives the app's words. `say` is the same, unless `values` bring the report's own."""
    say = wording_for(request)
    common = {"t": say, "say": say, "message": message, "project": None, "limit": MAX_UPLOAD_BYTES}
    page = _environment().get_template(f"app/{template}").render(common | values, theme_name=_theme_name)
    return HTMLResponse(page.encode(errors="replace"), status)


def failure(request: Request, status: int, text: str) -> Response:
    """A page for the browser's own requests, and JSON for our script, which shows it in the page that is open."""
    if "text/html" in request.headers.get("accept", ""):
        return render(request, "failure.html", status, text=text, admitted=status not in (401, 403))
    return JSONResponse({"error": text.encode(errors="replace").decode()}, status)


def refusal(request: Request, status: int, key: str) -> Response:
    return failure(request, status, wording_for(request)(key))
