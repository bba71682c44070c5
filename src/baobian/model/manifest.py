"""`manifest.json`: everything about a model but its weights and vocabulary. docs/model-format.md describes it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from baobian.errors import BaobianError
from baobian.model.cascade import Cascade, Figures, Probability
from baobian.text.pipelines import Pipeline
from baobian.text.settings import TextSettings

FILE = "manifest.json"
FORMAT = 2

FileName = Annotated[str, Meta(pattern=r"^\w[\w.-]*$")]  # no path: a folder can't reach outside itself
ModelFiles = Path | Mapping[str, bytes]  # a folder that never changes, or its files by name


class Network(Struct, frozen=True, kw_only=True):
    """One ONNX graph.

    Attributes:
        recipe: The settings that built and trained it.
        window: The most tokens that it reads at once.
        temperature: Its logits are divided by this, which calibrates them.
        batched: False where a text's result would depend on its neighbours, as in dynamic int8.
        padded: False where padding could change a result, so that only texts of one length share a batch.
        heads: Its outputs besides `logits` and `attention`, each with its temperature.
    """

    graph: FileName
    architecture: str
    recipe: dict[str, Any]
    window: Annotated[int, Meta(ge=1)]
    temperature: Annotated[float, Meta(gt=0)] = 1.0
    batched: bool = True
    padded: bool = True
    heads: dict[str, Annotated[float, Meta(gt=0)]] = {}
    scores: Figures = {}


class Provenance(Struct, frozen=True, kw_only=True):
    """Where a model came from. `notes` are the card's further sections, by heading."""

    data: list[str]
    seed: int
    libraries: dict[str, str]
    notes: dict[str, str] = {}


class Manifest(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    labels: Annotated[tuple[str, ...], Meta(min_length=2)]
    polarities: tuple[float, ...] | None
    priors: tuple[Probability, ...] | None = None  # the label shares that the probabilities assume
    text: TextSettings
    languages: tuple[str, ...] | None = None  # other languages get no verdict; with None, only a flag
    parser: Pipeline | None = None
    networks: Annotated[dict[str, Network], Meta(min_length=1)]
    cascade: Cascade | None = msgspec.field(default=None, name="blend")
    probe: FileName | None = None  # gives the verdict in place of the network's own `logits`
    uncertain_below: Probability
    provenance: Provenance
    checksums: dict[FileName, str] = {}

    def __post_init__(self) -> None:
        if self.polarities is not None and len(self.polarities) != len(self.labels):
            raise ValueError("it needs one polarity for each label")
        if self.priors is not None and len(self.priors) != len(self.labels):
            raise ValueError("it needs one prior for each label")
        if (self.text.tokeniser == "parsed") != (self.parser is not None):
            raise ValueError("it must name a parser if, and only if, its tokeniser is `parsed`")
        if self.cascade is None and len(self.networks) > 1:
            raise ValueError("it has several networks and no blend")
        if self.probe and ["features" in network.heads for network in self.networks.values()] != [True]:
            raise ValueError("its probe needs exactly one network, with a `features` output")
        if self.cascade and not {self.cascade.first, self.cascade.second} <= self.networks.keys():
            raise ValueError("its blend names a network that it lacks")
        if self.cascade and self.cascade.lower >= self.cascade.upper:
            raise ValueError("its blend's `unsure` is not below `sure`")
        if self.cascade and self.cascade.learned and "deferral" not in self.networks[self.cascade.first].heads:
            raise ValueError("its blend is `learned`, and its first network has no `deferral` output")

    def only(self, network: str) -> "Manifest":
        """The model that one of the networks makes alone."""
        return msgspec.structs.replace(self, networks={network: self.networks[network]}, cascade=None)


class _Version(Struct):
    format: Annotated[int, Meta(ge=1)]


def read_manifest(folder: Path) -> Manifest:
    try:
        return decode_manifest((folder / FILE).read_bytes(), folder)
    except (OSError, UnicodeDecodeError, msgspec.DecodeError) as error:
        raise damaged(folder, f"{FILE} can't be read ({error})") from error


def decode_manifest(stored: bytes, origin: Path | str) -> Manifest:
    # A later format may change any other field, so the version is read alone first.
    if (version := msgspec.json.decode(stored, type=_Version).format) > FORMAT:
        raise BaobianError(
            f"The model in {origin} has format {version}, and this baobian reads up to format {FORMAT}.\n"
            "Upgrade baobian to use it."
        )
    return msgspec.json.decode(stored, type=Manifest)


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest), indent=2) + b"\n"


def damaged(folder: Path, cause: str) -> BaobianError:
    return BaobianError(f"The model in {folder} is damaged: {cause}.\nCopy the whole folder again, or train it again.")
