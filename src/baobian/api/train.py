"""Train a model on a labelled table."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from baobian.analyzer import Analyzer
from baobian.errors import BaobianError, Parameter, require_extra
from baobian.model.folder import check_destination, write_folder
from baobian.progress import Progress
from baobian.reviews import Column, LabelMap, TableLike, TableOptions, read_labelled
from baobian.training.quick import train_quickly

log = logging.getLogger(__name__)


def train(
    table: TableLike,
    output: str | os.PathLike[str],
    *,
    quick: bool = False,
    dev: TableLike | None = None,
    arch: str | None = None,
    recipe: str | os.PathLike[str] | None = None,
    settings: Mapping[str, object] | None = None,
    from_: str | os.PathLike[str] | None = None,
    stopwords: str | os.PathLike[str] | None = None,
    dictionary: str | os.PathLike[str] | None = None,
    vectors: str | os.PathLike[str] | None = None,
    parser: str | os.PathLike[str] | None = None,
    seed: int = 0,
    device: str | None = None,
    threads: int | None = None,
    resume: bool = False,
    text: Column | Sequence[Column] | None = None,
    label: Column | None = None,
    label_map: LabelMap | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Analyzer:
    """Train a model on a labelled table, and write its folder. Unless it is `quick`, this needs the `[train]` extra.

    With no `arch`, `recipe` or `from_`, it fine-tunes a bundled model. The folder's card, `README.md`, gives the
    model's dev scores beside those of TF-IDF.

    Args:
        table: A path, or a pandas or polars frame, with a column of texts and one of labels.
        output: The model folder to write.
        quick: Fit only a small head on the bundled encoder, in seconds. It is checked by cross-validation, and takes
            none of the options for a network. `from_` may name a model that was trained this way.
        dev: The rows that choose the best weights and calibrate them. By default, a tenth of `table`.
        arch: Train a new network of this architecture, such as "reformer" or "cnn".
        recipe: A bundled recipe's name, or a TOML file.
        settings: Changes to the recipe, such as `{"epochs": 2}`.
        from_: Start from a bundled model's name, a folder or `hf:NAME`.
        stopwords: A file of words to leave out, one a line.
        dictionary: A file of words never to split, one a line.
        vectors: "bundled" for the bundled encoder's, a word2vec or GloVe text file, or a spaCy pipeline.
        parser: A spaCy pipeline's name or folder, for models that read syntax.
        seed: One seed gives one model.
        device: "cpu", "cuda" or "mps". By default, the fastest.
        threads: By default, one for each core, within a container's limit.
        resume: Go on from where the same call was stopped.
        text: The column of texts, by name or number from 1; or several to join.
        label: The column of labels, by name or number.
        label_map: New names for labels, such as `{0: "negative"}`. None leaves a label's rows out.
        sheet: A workbook's sheet, by name or number.
        encoding: A text file's encoding. By default it is detected.
        force: Replace a model that `output` already holds.
        progress: Called with the steps done and the most that there will be. Raising `Cancelled` from it stops the
            training, and keeps any checkpoint for `resume`.

    Returns:
        The trained model.
    """
    # What can be refused is refused before torch is imported, which takes seconds.
    if quick:
        _refuse_with_quick(dev=dev, arch=arch, recipe=recipe, settings=settings or None, resume=resume or None)
        _refuse_with_quick(stopwords=stopwords, dictionary=dictionary, vectors=vectors, parser=parser, device=device)
    else:
        require_extra("train", "Training")
    folder = Path(output).expanduser()
    check_destination(folder, force=force)
    options = TableOptions.of(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    if quick:
        data, name = read_labelled(table, options), _file_name(table)
        source = "accurate" if from_ is None else from_ if isinstance(from_, str) else Path(from_)
        model = train_quickly(data, source, file_name=name, seed=seed, threads=threads, progress=progress)
        write_folder(folder, model.manifest, model.files, force=force)
        return Analyzer(model.files, model.manifest, threads=threads)
    checkpoint = _claim_checkpoint(folder, resume=resume, force=force)
    data = read_labelled(table, options)
    dev_data = None if dev is None else read_labelled(dev, options, known=data.labels)

    from baobian.training import processes
    from baobian.training.config import TrainConfig, source_name
    from baobian.training.prepare import Resources
    from baobian.training.train import train_model

    resources = Resources.of(stopwords, dictionary, vectors, parser)
    recipe = None if recipe is None else os.fspath(recipe)
    config = TrainConfig(arch, recipe, settings or {}, source_name(from_), resources, seed, device, threads)
    file_names = _file_name(table), _file_name(table if dev is None else dev)
    trained = train_model(
        config, data, dev_data, file_names=file_names, with_baseline=True, checkpoint=checkpoint, progress=progress
    )
    if processes.is_main():
        write_folder(folder, trained.manifest, trained.files, force=force)
        checkpoint.unlink()
    return Analyzer(trained.files, trained.manifest, threads=threads)


def _refuse_with_quick(**options: object) -> None:
    if name := next((name for name, value in options.items() if value is not None), None):
        raise BaobianError(
            Parameter("quick", True),
            " fits a small head and trains no network, so it has no use for ",
            Parameter(name),
            ".\nLeave out one of them.",
        )


def _file_name(table: TableLike) -> str | None:
    return Path(table).name if isinstance(table, str | os.PathLike) else None


def _claim_checkpoint(folder: Path, *, resume: bool, force: bool) -> Path:
    checkpoint = Path(f"{folder.resolve()}.checkpoint")
    if resume and not checkpoint.exists():
        log.info("There is no checkpoint to resume from, so training starts at the beginning.")
    elif checkpoint.exists() and not resume:
        if not force:
            raise BaobianError(
                f"A stopped run left {checkpoint}.\nGo on with ",
                Parameter("resume", True),
                ", or start again with ",
                Parameter("force", True),
                ".",
            )
        checkpoint.unlink(missing_ok=True)  # under torchrun, another process may have been first
    return checkpoint
