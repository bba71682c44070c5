"""`baobian predict`."""

import io
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import repeat
from typing import Annotated, Any

from typer import Argument, Option

from baobian.cli.options import (
    DEFAULT_MODEL,
    AspectSetOption,
    AspectsOption,
    DeviceOption,
    EmotionOption,
    ModelOption,
    ParserOption,
    ThreadsOption,
)
from baobian.formatting import sanitize
from baobian.prediction import Prediction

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
    opinions: Annotated[bool, Option("--opinions", help="Also find each opinion, and what it judges.")] = False,
    emotion: EmotionOption = False,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of standard input, such as gb18030. Default: detected.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each text.")] = False,
) -> None:
    """Score texts."""
    from baobian.analyzer import Analyzer
    from baobian.opinions.reader import Reading

    if texts and os.path.isfile(texts[0]):  # noqa: PTH113 - Path.is_file raises on a long text
        log.warning("This scores the name %s. For its rows, use `baobian score FILE -o OUT`.", sanitize(texts[0]))
    analyzer = Analyzer.load(model, parser=parser, threads=threads, device=device)
    finders: dict[str, Callable[[str, Reading], Any]] = {}
    if opinions:
        finders["opinions"] = lambda _, reading: reading.opinions
    if aspects or aspect_set is not None:
        from baobian.aspects import find_aspects, load_set

        chosen = None if aspect_set is None else load_set(aspect_set)
        finders["aspects"] = lambda text, reading: find_aspects(text, reading, chosen, analyzer.reader)
    if emotion:
        finders["emotion"] = lambda _, reading: analyzer.reader.emotion(reading)
    for batch in [texts] if texts else _standard_input(encoding):
        results = analyzer.read_many(batch) if finders else zip(analyzer.predict_many(batch), repeat(Reading()))
        for text, (prediction, reading) in zip(batch, results, strict=True):
            extras = {name: find(text, reading) for name, find in finders.items()}
            print((_as_json if as_json else _as_lines)(text, prediction, extras))
        sys.stdout.flush()


def _standard_input(encoding: str | None) -> Iterator[list[str]]:
    from baobian.tables.decoding import arriving_lines

    assert isinstance(sys.stdin.buffer, io.BufferedIOBase)
    return filter(None, arriving_lines(sys.stdin.buffer, encoding))


def _as_json(text: str, prediction: Prediction, extras: dict[str, Any]) -> str:
    record = {"text": text, **asdict(prediction)}
    for name, own in extras.items():
        record[name] = (
            asdict(own)
            if name == "emotion"
            else [{"text": text[each.start : each.end], **asdict(each)} for each in own]
        )
    return json.dumps(record, ensure_ascii=False)


def _as_lines(text: str, prediction: Prediction, extras: dict[str, Any]) -> str:
    lines = [_as_line(text, prediction)]
    for each in extras.get("opinions", ()):
        term = "" if each.term_start is None else f"{text[each.term_start : each.term_end]}: "
        lines.append(_as_line(term + text[each.start : each.end], each.prediction))
    for each in extras.get("aspects", ()):
        lines.append(_as_line(f"{each.aspect}: {text[each.start : each.end]}", each.prediction))
    if "emotion" in extras and extras["emotion"].label:
        lines.append(_as_line("emotion", extras["emotion"]))
    return "\n  ".join(lines)


def _as_line(text: str, prediction: Prediction) -> str:
    verdict = "-" if prediction.label is None else sanitize(prediction.label)
    confidence = "-" if prediction.confidence is None else f"{prediction.confidence:.2f}"
    flags = f"  [{', '.join(prediction.flags)}]" if prediction.flags else ""
    return f"{verdict:<8}  {confidence:<4}  {sanitize(text, 100)}{flags}"
