"""Let in only the browser that was given the printed address, and only from the app's own pages."""

import secrets
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from baobian.app.pages import refusal

_HEADERS = {
    # The report's bars take their lengths from style attributes.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # so that reviews stay out of the browser's cache, and Back shows today's figures
}


async def guard(request: Request, handle: Callable[[Request], Awaitable[Response]]) -> Response:
    response = _turn_away(request) or await handle(request)
    response.headers.update(_HEADERS)
    return response


def _turn_away(request: Request) -> Response | None:
    # To a cookie, every port of this machine is one site. So a page on another port could send ours, but for this.
    own_origin = f"http://{request.headers.get('host')}"
    fetched_from = request.headers.get("sec-fetch-site", "none")
    if request.headers.get("origin", own_origin) != own_origin:
        return refusal(request, 403, "errors.foreign")

    token, cookie = request.app.state.token, f"baobian-{request.url.port}"
    if request.method == "GET" and _same(request.query_params.get("token", ""), token):
        # The token moves to a cookie, and so stays out of the addresses that people copy.
        path, query = "/" + request.url.path.lstrip("/\\"), request.url.remove_query_params("token").query
        response = RedirectResponse(f"{path}?{query}" if query else path, 303)
        response.set_cookie(cookie, token, httponly=True, samesite="lax")
        return response
    if not _same(request.cookies.get(cookie, ""), token):
        return refusal(request, 401, "errors.token")
    if fetched_from not in ("same-origin", "none") and request.headers.get("sec-fetch-dest") != "document":
        return refusal(request, 403, "errors.foreign")
    return None


def _same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode())
