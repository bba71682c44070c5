"""`baobian serve`."""

import os
import signal
from pathlib import Path
from typing import Annotated

from typer import Option

from baobian.cli.options import DEFAULT_MODEL, AspectSetOption, DeviceOption, ModelOption, ParserOption, ThreadsOption
from baobian.errors import BaobianError, require_extra


def serve(
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is every address.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 8000,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name to answer to besides localhost, as a proxy may pass on.")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    aspect_set: AspectSetOption = None,
) -> None:
    """Score texts over HTTP. Set BAOBIAN_API_KEY to ask clients for a key."""
    require_extra("serve", "Serving")
    from baobian.analyzer import Analyzer
    from baobian.aspects import load_set
    from baobian.server.app import create_app
    from baobian.server.guards import KEY_VARIABLE
    from baobian.server.hosts import is_loopback
    from baobian.server.listening import listen, run

    key = os.environ.get(KEY_VARIABLE)
    # A secret that failed to load is often blank, and must not leave the server open.
    if key is not None and not ((key := key.strip()) and key.isascii() and key.isprintable()):
        raise BaobianError(f"{KEY_VARIABLE} is blank, or not plain ASCII.\nSet it to a key, or unset it.")
    chosen = None if aspect_set is None else load_set(aspect_set)
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    analyzer.predict("还行 ok")  # a model that can't run fails now, and not on the first request
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # uvicorn raises it again once it has stopped, for systemd to see
    with listen(host, port) as listener:
        hosts = [host, *(allow_host or ())] if allow_host or is_loopback(listener.getsockname()[0]) else None
        run(create_app(analyzer, Path(model).absolute().name, key=key, aspect_set=chosen, hosts=hosts), listener)
