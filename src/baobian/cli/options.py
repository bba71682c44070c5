"""Options that several commands share, so that each is spelled and explained once."""

import re
from typing import Annotated

from typer import Option

from baobian.errors import BaobianError
from baobian.formatting import quoted

DEFAULT_MODEL = "balanced"

ModelOption = Annotated[str, Option("--model", metavar="MODEL", help="A bundled model's name, or a model folder.")]
ParserOption = Annotated[
    str | None,
    Option("--parser", metavar="PIPELINE", help="A spaCy pipeline's name or folder, for models that read syntax."),
]
ThreadsOption = Annotated[
    int | None, Option("--threads", metavar="N", min=1, help="Default: one for each core, within a container's limit.")
]
DeviceOption = Annotated[str, Option("--device", metavar="NAME", help="cpu, or cuda with onnxruntime-gpu and onnx.")]
TextOption = Annotated[
    list[str] | None,
    Option("--text", metavar="COLUMN", help="The column of texts, by name or number. Repeat it to join several."),
]
LabelOption = Annotated[
    str | None, Option("--label", metavar="COLUMN", help="The column of labels, by name or number.")
]
LabelMapOption = Annotated[
    list[str] | None,
    Option("--label-map", metavar="OLD=NEW,...", help="Rename labels: 0=negative,1=neutral. OLD= leaves its rows out."),
]
SheetOption = Annotated[str | None, Option("--sheet", metavar="SHEET", help="A workbook's sheet, by name or number.")]
EncodingOption = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="A text file's encoding, such as gb18030. Default: detected.")
]
ForceOption = Annotated[bool, Option("--force", help="Replace the output if it exists.")]
JsonOption = Annotated[bool, Option("--json", help="Print the result as JSON.")]
GuardFormulasOption = Annotated[
    bool,
    Option(
        "--guard-formulas/--no-guard-formulas",
        help="In CSV and TSV, put ' before cells that a spreadsheet would run. Turn it off for a program to read.",
    ),
]
AspectsOption = Annotated[bool, Option("--aspects", help="Also judge each aspect, such as price or delivery.")]
EmotionOption = Annotated[
    bool, Option("--emotion", help="Also name the emotion: anger, fear, joy, sadness, surprise or none.")
]
AspectSetOption = Annotated[
    str | None,
    Option(
        "--aspect-set",
        metavar="SET",
        help="The aspects: shops, food, hotels, electronics, apps, general or a TOML file. Default: chosen to fit.",
    ),
]


def parse_label_map(entries: list[str] | None) -> dict[str, str]:
    """The mapping in each `--label-map OLD=NEW,...`."""
    renames = {}
    for pair in (pair for entry in entries or () for pair in re.split("[,，]", entry) if pair.strip()):
        old, equals, new = pair.replace("＝", "=").rpartition("=")
        if not equals:
            raise BaobianError(
                f"--label-map cannot read {quoted(pair)}.\nWrite pairs, as in --label-map 0=negative,1=positive."
            )
        renames[old] = new
    return renames
