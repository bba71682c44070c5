"""`baobian predict`."""

import io
import json
import logging
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    AspectSetOption,
    AspectsOption,
    DeviceOption,
    ModelOption,
    ParserOption,
    ThreadsOption,
)
from baobian.formatting import sanitize
from baobian.prediction import Prediction

if TYPE_CHECKING:
    from baobian.aspects import Aspect

log = logging.getLogger(__name__)


def predict(
    texts: Annotated[
        list[str] | None, Argument(metavar="TEXT...", help="Default: each line of standard input.")
    ] = None,
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    aspects: AspectsOption = False,
    aspect_set: AspectSetOption = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of standard input, such as gb18030. Default: detected.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each text.")] = False,
) -> None:
    """Score texts."""
    from baobian.analyzer import Analyzer

    if texts and os.path.isfile(texts[0]):  # noqa: PTH113 - Path.is_file raises on a long text
        log.warning("This scores the name %s. For its rows, use `baobian score FILE -o OUT`.", sanitize(texts[0]))
    if with_aspects := aspects or aspect_set is not None:
        from baobian.aspects import find_aspects, load_set

        chosen = None if aspect_set is None else load_set(aspect_set)
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    for batch in [texts] if texts else _standard_input(encoding):
        found = find_aspects(batch, chosen, analyzer.predict_many) if with_aspects else [None] * len(batch)
        for text, prediction, judged in zip(batch, analyzer.predict_many(batch), found, strict=True):
            print(_as_json(text, prediction, judged) if as_json else _as_lines(text, prediction, judged))
        sys.stdout.flush()


def _standard_input(encoding: str | None) -> Iterator[list[str]]:
    from baobian.tables.decoding import arriving_lines

    assert isinstance(sys.stdin.buffer, io.BufferedIOBase)
    return filter(None, arriving_lines(sys.stdin.buffer, encoding))


def _as_json(text: str, prediction: Prediction, aspects: "list[Aspect] | None") -> str:
    record = {"text": text, **asdict(prediction)}
    if aspects is not None:
        record["aspects"] = [{"text": text[each.start : each.end], **asdict(each)} for each in aspects]
    return json.dumps(record, ensure_ascii=False)


def _as_lines(text: str, prediction: Prediction, aspects: "list[Aspect] | None") -> str:
    below = (_as_line(f"{each.aspect}: {text[each.start : each.end]}", each.prediction) for each in aspects or ())
    return "\n  ".join([_as_line(text, prediction), *below])


def _as_line(text: str, prediction: Prediction) -> str:
    verdict = "-" if prediction.label is None else sanitize(prediction.label)
    confidence = "-" if prediction.confidence is None else f"{prediction.confidence:.2f}"
    flags = f"  [{', '.join(prediction.flags)}]" if prediction.flags else ""
    return f"{verdict:<8}  {confidence:<4}  {sanitize(text, 100)}{flags}"
