"""`baobian train`."""

import json
import shlex
from contextlib import nullcontext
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
from baobian.cli.progress import progress_bar
from baobian.errors import BaobianError

_FIGURES = "accuracy {accuracy:.1%}, macro F1 {macro_f1:.1%}"

DevOption = Annotated[
    Path | None, Option("--dev", metavar="FILE", help="Rows to check the training on. Default: a tenth of FILE.")
]
SetOption = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change one of the recipe's settings. Repeatable.")
]
TrainingDeviceOption = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps. Default: the fastest.")]
StopwordsOption = Annotated[Path | None, Option(metavar="FILE", help="Words to leave out, one a line.")]
DictionaryOption = Annotated[Path | None, Option(metavar="FILE", help="Words never to split, one a line.")]
VectorsOption = Annotated[
    str | None, Option(metavar="SOURCE", help="bundled, a word2vec or GloVe text file, or a spaCy pipeline.")
]


def train(
    file: Annotated[Path, Argument(metavar="FILE", help="A table of texts and their labels.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The model folder to write.")],
    quick: Annotated[
        bool, Option("--quick", help="Fit only a small head on the bundled encoder: in seconds, and without torch.")
    ] = False,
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
    device: TrainingDeviceOption = None,
    threads: ThreadsOption = None,
    resume: Annotated[bool, Option("--resume", help="Go on from where the same command was stopped.")] = False,
    text: TextOption = None,
    label: LabelOption = None,
    label_map: LabelMapOption = None,
    sheet: SheetOption = None,
    encoding: EncodingOption = None,
    force: ForceOption = False,
) -> None:
    """Train a model on a labelled table."""
    with progress_bar("Reading") if quick else nullcontext() as progress:  # a network's training logs its own
        baobian.train(
            file,
            output,
            quick=quick,
            dev=dev,
            arch=arch,
            recipe=recipe,
            settings=parse_settings(settings),
            from_=source,
            stopwords=stopwords,
            dictionary=dictionary,
            vectors=vectors,
            parser=parser,
            seed=seed,
            device=device,
            threads=threads,
            resume=resume,
            text=text,
            label=label,
            label_map=parse_label_map(label_map),
            sheet=sheet,
            encoding=encoding,
            force=force,
            progress=progress,
        )
    (_print_gain if quick else _print_scores)(output)


def parse_settings(entries: list[str] | None) -> dict[str, object]:
    """Each `--set KEY=VALUE`. A value is a number, `true`, `null` or a list as in JSON, or else a word."""
    settings: dict[str, object] = {}
    for entry in entries or ():
        key, equals, value = (part.strip() for part in entry.partition("="))
        if not equals:
            raise BaobianError(f'--set cannot read "{entry}".\nWrite KEY=VALUE, as in --set epochs=2.')
        try:
            settings[key] = json.loads(value)
        except ValueError:
            settings[key] = value
    return settings


def _print_gain(folder: Path) -> None:
    from baobian.model.manifest import read_manifest
    from baobian.training.quick import AFTER, BEFORE

    (network,) = read_manifest(folder.expanduser()).networks.values()
    print(f"On {network.scores[AFTER]['rows']:,.0f} rows, by cross-validation:")
    print(f"  before  {_FIGURES.format(**network.scores[BEFORE])}")
    print(f"  after   {_FIGURES.format(**network.scores[AFTER])}")
    _print_next_step(folder)


def _print_scores(folder: Path) -> None:
    from baobian.model.manifest import read_manifest
    from baobian.training import processes
    from baobian.training.train import dev_scores

    if not processes.is_main():
        return
    model, baseline = dev_scores(read_manifest(folder.expanduser()))
    print(f"On {model['rows']:,.0f} dev rows:")
    print(f"  model   {_FIGURES.format(**model)}, calibration error {model['ece']:.1%}")
    print(f"  TF-IDF  {_FIGURES.format(**baseline)}")
    _print_next_step(folder)


def _print_next_step(folder: Path) -> None:
    from baobian.model.folder import BUNDLED_NAMES

    # Else --model would take a folder called "fast" for the bundled model.
    path = shlex.quote(str(folder.absolute() if str(folder) in BUNDLED_NAMES else folder))
    print(f"Wrote {folder}. Next:\n  baobian score FILE -o scored.csv --model {path}")
