"""`baobian explain`."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from baobian.cli.options import DEFAULT_MODEL, DeviceOption, JsonOption, ModelOption, ParserOption, ThreadsOption
from baobian.formatting import sanitize

if TYPE_CHECKING:
    from rich.text import Text

    from baobian.explain.weights import Explanation, Span

# Not green and red: a word can support "negative", and red is the good colour in China.
_FOR, _AGAINST = "cyan", "yellow"
_FAINTEST = 0.15  # of the heaviest weight
_LISTED_WORDS = 8
_BAR = 20
_HIGH_CONTROLS = re.compile(r"[\x7f-\x9f]")  # JSON leaves these as they are, and terminals obey them


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="One text, in quotes.")],
    model: ModelOption = DEFAULT_MODEL,
    parser: ParserOption = None,
    threads: ThreadsOption = None,
    device: DeviceOption = "cpu",
    as_json: JsonOption = False,
) -> None:
    """Show the words that decided a text's label."""
    from rich.console import Console

    from baobian.analyzer import Analyzer

    explanation = Analyzer.load(model, parser=parser, threads=threads, device=device).explain(text)
    if as_json:
        record = json.dumps(asdict(explanation), ensure_ascii=False)
        print(_HIGH_CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", record))
        return
    console = Console(soft_wrap=True)
    for line in _lines(text, explanation):
        console.print(line)


def _lines(text: str, explanation: "Explanation") -> Iterator["Text"]:
    """Built as `Text`, which rich prints as it stands: nothing in it is read as markup."""
    from rich.text import Text

    prediction = explanation.prediction
    if prediction.label is None:
        yield Text(f"Not scored: {', '.join(prediction.flags)}")
        return
    label = sanitize(prediction.label)
    yield Text.assemble((label, "bold"), f"  {prediction.confidence:.2f}", *(f"  {flag}" for flag in prediction.flags))

    heaviest = max(abs(span.weight) for span in explanation.spans)
    notable = [span for span in explanation.spans if abs(span.weight) > _FAINTEST * heaviest]
    yield _coloured(text, notable, heaviest)
    for heading, sign, colour in (("For", 1, _FOR), ("Against", -1, _AGAINST)):
        if side := _heaviest([span for span in notable if sign * span.weight > 0]):
            yield Text(f"\n{heading} {label}")
            for span in side:
                bar = "#" * round(_BAR * abs(span.weight) / heaviest)
                yield Text.assemble(f"{span.weight:+7.2f} ", (bar.ljust(_BAR), colour), " ", sanitize(span.text))

    if explanation.attention:
        yield Text("\nAttention")
    for channel, spans in explanation.attention.items():
        words = "  ".join(f"{sanitize(span.text)} {span.weight:.0%}" for span in _heaviest(spans))
        yield Text(f"  {sanitize(channel):<10} {words}")


def _coloured(text: str, spans: Sequence["Span"], heaviest: float) -> "Text":
    from rich.text import Text

    line = Text()
    done = 0
    for span in spans:
        colour = _FOR if span.weight > 0 else _AGAINST
        line.append(sanitize(text[done : span.start], len(text)))
        line.append(sanitize(span.text, len(text)), f"{colour} reverse" if abs(span.weight) > heaviest / 2 else colour)
        done = span.end
    return line.append(sanitize(text[done:], len(text)))


def _heaviest(spans: Sequence["Span"]) -> list["Span"]:
    return sorted(spans, key=lambda span: -abs(span.weight))[:_LISTED_WORDS]
