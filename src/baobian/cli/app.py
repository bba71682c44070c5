"""`baobian app`."""

import logging
import secrets
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from baobian.errors import BaobianError, Parameter, require_extra


def open_app(
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="A table of reviews to start a project with.")] = None,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any that is free.")] = 0,
    browser: Annotated[bool, Option("--browser/--no-browser", help="Open the app in your browser.")] = True,
    data: Annotated[
        Path | None, Option(metavar="DIR", help="Where to keep projects. Default: your account's data folder.")
    ] = None,
) -> None:
    """Explore and correct a report in your browser. Nothing leaves this machine."""
    require_extra("serve", "The app")
    from platformdirs import user_data_path

    from baobian.app.server import create_app, run
    from baobian.app.workspace import Workspace
    from baobian.server.listening import listen

    logging.getLogger("baobian").setLevel(logging.ERROR)  # notices suggest flags, and the page asks instead
    try:
        listener = listen("127.0.0.1", port)
    except BaobianError as error:  # its message suggests another host too
        raise BaobianError(f"Cannot listen on port {port}.\nChoose another with ", Parameter("port"), ".") from error
    with listener, closing(Workspace(data or user_data_path("baobian", appauthor=False) / "projects")) as workspace:
        path = "/" if file is None else f"/projects/{workspace.copy_file(file).id}/confirm"
        token = secrets.token_urlsafe(24)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}{path}?token={token}"
        print(f"The app is at {address}\nPress Ctrl+C to stop it. Your projects are kept.", flush=True)
        if browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        with suppress(KeyboardInterrupt):
            run(create_app(workspace, token), listener)
