"""Put the app on a port."""

import ipaddress
import logging
import socket

import uvicorn
from fastapi import FastAPI

from baobian.errors import BaobianError, Parameter
from baobian.server.connections import BoundedConnection
from baobian.server.guards import KEY_VARIABLE

logger = logging.getLogger(__name__)

_BACKLOG = 2048
_KEEP_ALIVE_SECONDS = 75  # longer than load balancers commonly keep an idle connection


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise BaobianError(
            f"Cannot listen on {host}, port {port}: {error.strerror}.\nChoose another with ",
            Parameter("port"),
            " or ",
            Parameter("host"),
            ".",
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def announce(host: str, port: int, *, has_key: bool) -> None:
    address = ipaddress.ip_address(host)
    if not (address.is_loopback or has_key):
        logger.warning("Anyone who can reach %s can use this server. Set %s to ask for a key.", host, KEY_VARIABLE)
    logger.info("Listening on http://%s:%d", f"[{host}]" if address.version == 6 else host, port)


def run(app: FastAPI, listener: socket.socket) -> None:
    """Serve until SIGTERM or Ctrl+C, then finish the requests in flight."""
    announce(*listener.getsockname()[:2], has_key=app.state.key is not None)
    config = uvicorn.Config(
        app,
        http=BoundedConnection,
        log_level="warning",
        access_log=False,  # a query string could hold a text or a key
        backlog=_BACKLOG,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        lifespan="off",
        ws="none",
    )
    uvicorn.Server(config).run([listener])
