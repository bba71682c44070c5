"""Keep web pages away from a server on loopback.

A page can point its own domain at 127.0.0.1 (DNS rebinding), and the browser then lets it read the replies.
Such a request still names that domain in its `Host` header.
"""

import re
from collections.abc import Iterable
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from baobian.server.replies import failure

_HOST = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]|(?P<name>[^:]+?)\.?)(?::\d*)?")


class HostGuard:
    """Middleware that answers 403 unless a request is addressed to this machine, or to one of the `allowed` names."""

    def __init__(self, app: ASGIApp, allowed: Iterable[str] = ()) -> None:
        self._app, self._allowed = app, set(map(host_name, allowed))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # A browser always sends the header. Some health checks send none.
        names = map(host_name, Headers(scope=scope).getlist("host")) if scope["type"] != "lifespan" else ()
        if all(is_loopback(name) or name in self._allowed for name in names):
            await self._app(scope, receive, send)
        else:
            message = "This server does not answer to the name in the `Host` header. Address it as localhost."
            await failure(403, message)(scope, receive, send)


def host_name(host: str) -> str:
    """A `Host` header in lower case, without its port, brackets or final dot."""
    found = _HOST.fullmatch(host)
    return (found["ipv6"] or found["name"] if found else host).lower()


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name == "localhost" or name.endswith(".localhost")  # reserved for this machine by RFC 6761
