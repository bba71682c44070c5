"""A load generator on bare sockets, light enough to share two cores with the server that it measures."""

import asyncio
import json
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

HOST = "127.0.0.1"


class Server(NamedTuple):
    port: int
    pid: int


@contextmanager
def serving(*arguments: str) -> Iterator[Server]:
    """Run `python ARGUMENTS --port N` until the block ends."""
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, *arguments, "--port", str(port)]) as process:
        try:
            while not _answers(port):
                if process.poll() is not None:
                    raise SystemExit("The server stopped.")
                time.sleep(0.2)
            yield Server(port, process.pid)
        finally:
            process.terminate()


def _answers(port: int) -> bool:
    with suppress(ConnectionError), socket.create_connection((HOST, port)):
        return True
    return False


class Client:
    """It keeps its connections alive, and opens another whenever all are busy."""

    def __init__(self, server: Server) -> None:
        self._port = server.port
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def ask(self, path: str, body: object = None) -> tuple[int, Any]:
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection(HOST, self._port)
        method, content = ("GET", b"") if body is None else ("POST", json.dumps(body).encode())
        headers = f"Host: {HOST}\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
        writer.write(f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + content)
        head = await reader.readuntil(b"\r\n\r\n")
        reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        if b"connection: close" in head:
            writer.close()
        else:
            self._idle.append((reader, writer))
        return int(head.split()[1]), json.loads(reply)

    async def rate(self, bodies: Sequence[object], connections: int) -> float:
        """Requests a second, where each connection sends its next as soon as its last is answered."""
        waiting, started = iter(bodies), time.perf_counter()

        async def keep_asking() -> None:
            for body in waiting:
                status, reply = await self.ask("/predict", body)
                if status != 200:
                    raise SystemExit(f"The server answered {status}: {reply}")

        await asyncio.gather(*(keep_asking() for _ in range(connections)))
        return len(bodies) / (time.perf_counter() - started)
