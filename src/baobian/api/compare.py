"""Train several architectures alike, and measure them on the same rows."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from baobian.errors import BaobianError, Parameter, require_extra
from baobian.files import check_not_input
from baobian.progress import Progress
from baobian.reviews import Column, LabelMap, TableLike, TableOptions, read_labelled
from baobian.training.comparison.results import OUTPUT_FILES, Comparison

log = logging.getLogger(__name__)

_DEFAULT_ARCHITECTURES = ("reformer", "cnn", "lstm", "bilstm", "transformer", "linear-transformer")


def compare(
    table: TableLike,
    output: str | os.PathLike[str],
    *,
    test: TableLike | None = None,
    folds: int | None = None,
    dev: TableLike | None = None,
    arch: str | Sequence[str] | None = None,
    recipe: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None = None,
    seeds: int = 3,
    settings: Mapping[str, object] | None = None,
    from_: str | os.PathLike[str] | None = None,
    stopwords: str | os.PathLike[str] | None = None,
    dictionary: str | os.PathLike[str] | None = None,
    vectors: str | os.PathLike[str] | None = None,
    parser: str | os.PathLike[str] | None = None,
    device: str | None = None,
    threads: int | None = None,
    text: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    label_map: LabelMap | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Train several architectures beside TF-IDF, and write tables and curves. This needs the `[train]` extra.

    Finished runs are kept in `output`, so the same call goes on after a stop.

    Args:
        table: A path, or a pandas or polars frame, with the texts and labels to train on.
        output: The folder for tables, curves and models.
        test: The rows to measure on.
        folds: Cross-validate `table` in this many folds, in place of `test`.
        dev: The rows that choose each run's best weights. By default, a tenth of its training rows.
        arch: The architectures. By default, the Reformer and its five baselines.
        recipe: Further rows, each a bundled recipe's name or a TOML file.
        seeds: How many times to train each.
        settings: Changes to every row's recipe, such as `{"epochs": 2}`.
        from_: Where "pretrained" rows start: a bundled model's name, a folder or `hf:NAME`.
        stopwords: A file of words to leave out, one a line.
        dictionary: A file of words never to split, one a line.
        vectors: "bundled" for the bundled encoder's, a word2vec or GloVe text file, or a spaCy pipeline.
        parser: A spaCy pipeline's name or folder, for models that read syntax.
        device: "cpu", "cuda" or "mps", to train on. By default, the fastest.
        threads: By default, one for each core, within a container's limit.
        text: The column of texts, by name or number from 1; or several to join.
        label: The column of labels, by name or number.
        label_map: New names for labels, such as `{0: "negative"}`. None leaves a label's rows out.
        sheet: A workbook's sheet, by name or number.
        encoding: A text file's encoding. By default it is detected.
        force: Replace the tables of another comparison in `output`.
        progress: Called at every training step with the runs finished and their total. Raising `Cancelled` from it
            stops the comparison.

    Returns:
        Each model's figures, and the gaps between them.
    """
    require_extra("train", "Comparing")
    _check_design(test, folds, seeds)
    folder = Path(output).expanduser()
    for name in OUTPUT_FILES:
        check_not_input(folder / name, [table, test, dev, stopwords, dictionary, vectors])
    options = TableOptions.of(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    data = read_labelled(table, options)
    dev_data = None if dev is None else read_labelled(dev, options, known=data.labels)
    test_data = data if test is None else read_labelled(test, options, known=data.labels)

    from baobian.training.comparison.study import cross_validation, hold_out, name_configs, run_study
    from baobian.training.comparison.tables import write_comparison
    from baobian.training.config import TrainConfig, source_name
    from baobian.training.prepare import Resources

    resources = Resources.of(stopwords, dictionary, vectors, parser)
    base = TrainConfig(
        settings=settings or {}, source=source_name(from_), resources=resources, device=device, threads=threads
    )
    architectures, recipes = _as_list(arch), _as_list(recipe)
    configs = name_configs(base, architectures if architectures or recipes else _DEFAULT_ARCHITECTURES, recipes)
    splits = cross_validation(data, dev_data, folds) if folds else hold_out(data, dev_data, test_data)
    models = run_study(configs, splits, seeds, folder, force=force, progress=progress)
    comparison = write_comparison(models, splits, test_data, folder)
    log.info("Wrote the tables, curves and predictions to %s.", output)
    return comparison


def _check_design(test: TableLike | None, folds: int | None, seeds: int) -> None:
    if int(os.environ.get("WORLD_SIZE", 1)) > 1:
        raise BaobianError("A comparison times its runs, each in one process.\nStart it without torchrun.")
    if (test is None) == (folds is None):
        raise BaobianError(
            "A comparison needs one way to measure.\nGive either ", Parameter("test"), " or ", Parameter("folds"), "."
        )
    if folds is not None and folds < 2:
        raise BaobianError("Cross-validation needs two folds or more.\nTry ", Parameter("folds", 10), ".")
    if seeds < 1:
        raise BaobianError("Each model is trained at least once.\nTry ", Parameter("seeds", 3), ".")


def _as_list(names: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] | None) -> list[str]:
    return [os.fspath(name) for name in ([names] if isinstance(names, str | os.PathLike) else names or ())]
