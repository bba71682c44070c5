"""What every scoring request passes before it is read: the key, the media type, the size and the time."""

import asyncio
import json
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute

from baobian.server import limits

KEY_VARIABLE = "BAOBIAN_API_KEY"


class GuardedRoute(APIRoute):
    """FastAPI reads a whole body before it runs any dependency, so these checks can't be dependencies."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            _require_key(request, request.app.state.key)
            return await handle(_JsonRequest(request.scope, request.receive))

        return guarded


def _require_key(request: Request, key: str | None) -> None:
    if key is None:
        return
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    if not (secrets.compare_digest(given.strip().encode("latin-1"), key.encode()) and scheme.lower() == "bearer"):
        message = "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


class _JsonRequest(Request):
    async def body(self) -> bytes:
        if not hasattr(self, "_body"):
            if self.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
                raise HTTPException(415, "The body must be JSON. Send it with `Content-Type: application/json`.")
            _require_room(int(self.headers.get("content-length", 0)))
            try:
                async with asyncio.timeout(limits.CLIENT_SECONDS):
                    self._body = await self._read()
            except TimeoutError:
                message = f"The body did not arrive within {limits.CLIENT_SECONDS} seconds."
                raise HTTPException(408, message, {"Connection": "close"}) from None
        return self._body

    async def _read(self) -> bytes:
        held = bytearray()
        async for chunk in self.stream():
            held += chunk
            _require_room(len(held))
        return bytes(held)

    async def json(self) -> Any:
        try:
            return json.loads((await self.body()).decode("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise HTTPException(400, f"The body is not UTF-8, at byte {error.start}.") from None
        except RecursionError:
            raise HTTPException(400, "The body's JSON is nested too deeply.") from None
        except ValueError as error:
            raise HTTPException(400, f"The body is not JSON: {error}.") from None


def _require_room(size: int) -> None:
    if size > limits.BODY_BYTES:
        raise HTTPException(413, f"The body is over {limits.BODY_BYTES:,} bytes. Send fewer texts at a time.")
