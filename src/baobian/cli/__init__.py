"""The `baobian` command. Each subcommand imports what it needs when it runs, so that all start quickly."""

import io
import logging
import os
import signal
import sys
from typing import Annotated

import typer

import baobian
from baobian.cli import compare, evaluate, explain, info, predict, report, score, serve, train
from baobian.cli.app import open_app
from baobian.cli.messages import NoticeFormatter, error_message

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(predict.predict)
app.command()(score.score)
app.command()(report.report)
app.command("app")(open_app)
app.command()(explain.explain)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(compare.compare)
app.command()(serve.serve)
app.command()(info.info)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"baobian {baobian.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Sentiment analysis for Chinese and English."""


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows a pipe is in the local code page, which lacks Chinese
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger, notices = logging.getLogger("baobian"), logging.StreamHandler()
    is_follower = "TORCHELASTIC_RUN_ID" in os.environ and os.environ["RANK"] != "0"  # the first process speaks for all
    logger.setLevel(logging.ERROR if is_follower else logging.INFO)
    notices.setFormatter(NoticeFormatter())
    logger.addHandler(notices)
    # Python's own answer to SIGTERM is to die on the spot, which would leave temporary files behind.
    on_sigterm = signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        app(arguments, prog_name="baobian")
    except baobian.BaobianError as error:
        print(error_message(error), file=sys.stderr)
        raise SystemExit(1) from None
    finally:
        signal.signal(signal.SIGTERM, on_sigterm)
        logger.removeHandler(notices)
