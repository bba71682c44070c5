"""`baobian compare`."""

import logging
import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from baobian.cli.options import (
    EncodingOption,
    ForceOption,
    LabelMapOption,
    LabelOption,
    ParserOption,
    SheetOption,
    TextOption,
    table_options,
)
from baobian.cli.train import DevOption, DictionaryOption, SetOption, StopwordsOption, VectorsOption
from baobian.errors import BaobianError, require_extra

log = logging.getLogger(__name__)

_USUAL = ["reformer", "cnn", "lstm", "bilstm", "transformer", "linear-transformer"]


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
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    force: ForceOption = False,
) -> None:
    """Train several architectures alike, and write tables and curves. Repeat the command to go on after a stop."""
    from baobian.reviews import read_labelled

    require_extra("train", "Comparing")
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise BaobianError("A comparison times its runs, each in one process.\nStart it without torchrun.")
    if (test is None) == (folds is None):
        raise BaobianError("A comparison needs one way to measure.\nGive either --test FILE or --folds N.")
    options = table_options(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    data = read_labelled(file, options)
    dev_data = read_labelled(dev, options, known=data.labels) if dev else None
    test_data = read_labelled(test, options, known=data.labels) if test else data

    from baobian.training.comparison.curves import draw_curves
    from baobian.training.comparison.study import cross_validation, hold_out, name_plans, run_study
    from baobian.training.comparison.tables import write_tables
    from baobian.training.plan import TrainConfig
    from baobian.training.prepare import Resources

    base = TrainConfig(
        settings=tuple(settings or ()), source=source, inputs=Resources(stopwords, dictionary, vectors, parser)
    )
    plans = name_plans(base, architectures or ([] if recipes else _USUAL), recipes or [])
    splits = cross_validation(data, dev_data, folds) if folds else hold_out(data, dev_data, test_data)
    entries = run_study(plans, splits, seeds, output, force=force)
    print(write_tables(entries, splits, test_data, output), end="")
    draw_curves(entries, output)
    log.info("Wrote the tables, curves and predictions to %s.", output)
