"""`baobian train`."""

import logging
import shlex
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
from baobian.errors import BaobianError

log = logging.getLogger(__name__)

_CLEAR_LOSS = 0.05

DevOption = Annotated[
    Path | None, Option("--dev", metavar="FILE", help="Rows to check the training on. Default: a tenth of FILE.")
]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one of the recipe's settings. Repeatable.")
]
StopwordsOption = Annotated[Path | None, Option(metavar="FILE", help="Words to leave out, one a line.")]
DictionaryOption = Annotated[Path | None, Option(metavar="FILE", help="Words never to split, one a line.")]
VectorsOption = Annotated[
    str | None, Option(metavar="FILE_OR_PIPELINE", help="A word2vec or GloVe text file, or a spaCy pipeline.")
]


def train(
    file: Annotated[Path, Argument(metavar="FILE", help="A table of texts and their labels.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    dev: DevOption = None,
    arch: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="reformer, samf-bilstm, samf-bilstm-d, cnn, lstm, bilstm, transformer, linear-transformer or "
            "pretrained. Default: fine-tune a bundled model.",
        ),
    ] = None,
    recipe: Annotated[str | None, Option(metavar="NAME_OR_TOML", help="A bundled recipe, or your own.")] = None,
    settings: SetOption = None,
    source: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Start from a bundled model, a folder or hf:NAME.")
    ] = None,
    stopwords: StopwordsOption = None,
    dictionary: DictionaryOption = None,
    vectors: VectorsOption = None,
    parser: ParserOption = None,
    seed: Annotated[int, Option(metavar="N", min=0, max=2**32 - 1, help="One seed gives one model.")] = 0,
    device: Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps. Default: the fastest.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from where the same command was stopped.")] = False,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    force: ForceOption = False,
) -> None:
    """Train a model on a labelled table."""
    from baobian.errors import require_extra
    from baobian.model.folder import check_destination, write_folder
    from baobian.reviews import read_labelled

    # What can be refused is refused before torch is imported, which takes seconds.
    require_extra("train", "Training")
    check_destination(output, force=force)
    checkpoint = _checkpoint_for(output, resume=resume, force=force)
    options = table_options(text=text, label=label, label_map=label_map, sheet=sheet, encoding=encoding)
    data = read_labelled(file, options)
    dev_data = read_labelled(dev, options, known=data.labels) if dev else None

    from baobian.metrics import measure
    from baobian.training.plan import TrainConfig, begin
    from baobian.training.prepare import Resources
    from baobian.training.splits import split_off_dev
    from baobian.training.tfidf import Tfidf
    from baobian.training.train import train_model

    data, dev_data = (data, dev_data) if dev_data else split_off_dev(data, seed)
    plan = TrainConfig(
        arch, recipe, tuple(settings or ()), source, Resources(stopwords, dictionary, vectors, parser), seed
    )
    described = [f"Trained on {len(data.texts):,} rows of {file.name}."]
    described += [
        f"Checked and calibrated on {len(dev_data.texts):,} {'rows' if dev else 'others'} of {(dev or file).name}."
    ]
    trained = train_model(
        begin(plan, data), data, dev_data, seed=seed, data=described, checkpoint=checkpoint, device=device
    )
    write_folder(output, trained.manifest, trained.files, force=force)
    checkpoint.unlink()

    scores, baseline = trained.scores, measure(Tfidf(data).probabilities(dev_data.texts), dev_data.targets)
    print(f"On {scores.rows:,} dev rows:")
    print(
        f"  model   accuracy {scores.accuracy:.1%}, macro F1 {scores.macro_f1:.1%}, calibration error {scores.ece:.1%}"
    )
    print(f"  TF-IDF  accuracy {baseline.accuracy:.1%}, macro F1 {baseline.macro_f1:.1%}")
    if scores.accuracy < baseline.accuracy - _CLEAR_LOSS:
        cure = "Label more rows" + (", or leave out --arch and --recipe to fine-tune" if arch or recipe else "")
        log.warning("This model did clearly worse than TF-IDF, so don't rely on it yet. %s.", cure)
    model = shlex.quote(str(output.absolute() if _is_name(output) else output))
    print(f"Wrote {output}. Next:\n  baobian score FILE -o scored.csv --model {model}")


def _is_name(folder: Path) -> bool:
    """Whether `--model` would take the path for a bundled model's name."""
    from baobian.model.folder import BUNDLED_NAMES

    return str(folder) in BUNDLED_NAMES


def _checkpoint_for(folder: Path, *, resume: bool, force: bool) -> Path:
    checkpoint = Path(f"{folder.resolve()}.checkpoint")
    if resume and not checkpoint.exists():
        log.info("There is no checkpoint to resume from, so training starts at the beginning.")
    elif checkpoint.exists() and not resume:
        if not force:
            raise BaobianError(f"A stopped run left {checkpoint}.\nGo on with --resume, or start again with --force.")
        checkpoint.unlink(missing_ok=True)  # under torchrun, another process may have been first
    return checkpoint
