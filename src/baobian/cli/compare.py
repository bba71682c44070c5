"""`baobian compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import baobian
from baobian.cli.options import (
    EncodingOption,
    ForceOption,
    LabelMapOption,
    LabelOption,
    ParserOption,
    SheetOption,
    TextOption,
    ThreadsOption,
    parse_label_map,
)
from baobian.cli.train import (
    DevOption,
    DictionaryOption,
    SetOption,
    StopwordsOption,
    TrainingDeviceOption,
    VectorsOption,
    parse_settings,
)


def compare(
    file: Annotated[Path, Argument(metavar="FILE", help="A table of texts and their labels, to train on.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The folder for tables, curves and models.")],
    test: Annotated[Path | None, Option(metavar="FILE", help="The rows to measure on.")] = None,
    folds: Annotated[int | None, Option(metavar="N", min=2, help="Cross-validate FILE, in place of --test.")] = None,
    dev: DevOption = None,
    architectures: Annotated[
        list[str] | None, Option("--arch", metavar="NAME", help="Repeatable. Default: reformer and the five baselines.")
    ] = None,
    recipes: Annotated[
        list[str] | None, Option("--recipe", metavar="NAME_OR_TOML", help="Add a recipe's row. Repeatable.")
    ] = None,
    seeds: Annotated[int, Option(metavar="N", min=1, help="How many times to train each.")] = 3,
    settings: SetOption = None,
    source: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Where `pretrained` rows start: a model, or hf:NAME.")
    ] = None,
    stopwords: StopwordsOption = None,
    dictionary: DictionaryOption = None,
    vectors: VectorsOption = None,
    parser: ParserOption = None,
    device: TrainingDeviceOption = None,
    threads: ThreadsOption = None,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    force: ForceOption = False,
) -> None:
    """Train several architectures alike, and write tables and curves. Repeat the command to go on after a stop."""
    comparison = baobian.compare(
        file,
        output,
        test=test,
        folds=folds,
        dev=dev,
        arch=architectures,
        recipe=recipes,
        seeds=seeds,
        settings=parse_settings(settings),
        from_=source,
        stopwords=stopwords,
        dictionary=dictionary,
        vectors=vectors,
        parser=parser,
        device=device,
        threads=threads,
        text=text,
        label=label,
        label_map=parse_label_map(label_map),
        sheet=sheet,
        encoding=encoding,
        force=force,
    )
    print(comparison.to_markdown(), end="")
