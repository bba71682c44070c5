"""Find and open spaCy pipelines. Nothing is downloaded, and spaCy is imported only when one is needed."""

import logging
import os
from collections.abc import Iterable
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Self

from msgspec import Struct
from msgspec.structs import replace

from baobian.errors import BaobianError, Parameter, require_extra

if TYPE_CHECKING:
    from spacy.language import Language

log = logging.getLogger(__name__)


class Pipeline(Struct, frozen=True, kw_only=True):
    """What a model remembers of the pipeline that it was trained with. `name` is as in `en_core_web_sm`.

    On disk, `folder` is relative to the model's folder, so that a shared model names no user's home. For an installed
    pipeline it is just the name, since the way there from another part of the disk would pass through that home.
    """

    name: str
    version: str
    folder: str

    @classmethod
    def of(cls, nlp: "Language") -> Self:
        return cls(name=f"{nlp.lang}_{nlp.meta['name']}", version=nlp.meta["version"], folder=str(nlp.path))

    def relative_to(self, model_folder: Path) -> Self:
        if (package := _installed_package(self.name)) and Path(self.folder).is_relative_to(package):
            return replace(self, folder=self.name)
        try:
            return replace(self, folder=Path(os.path.relpath(self.folder, model_folder)).as_posix())
        except ValueError:  # it is on another Windows drive
            return replace(self, folder=self.name)

    def resolved_from(self, model_folder: Path) -> Self:
        return replace(self, folder=os.path.normpath(model_folder / self.folder))

    @property
    def language(self) -> str:
        return self.name.partition("_")[0]

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def find_pipeline(source: str) -> Path | None:
    """The data folder of a pipeline, given as that folder, as its package's folder or as an installed name."""
    require_extra("syntax", "A spaCy pipeline")
    for folder in filter(None, (Path(source).expanduser(), _installed_package(source))):
        # A package keeps its data one level down, in a folder such as en_core_web_sm-3.8.0.
        for config in (folder / "config.cfg", *folder.glob("*_*-*/config.cfg")):
            if config.is_file():
                return config.parent.resolve()
    return None


def _installed_package(name: str) -> Path | None:
    # Finding a package imports it, so a name from a model folder must not reach just any package.
    if not entry_points(group="spacy_models", name=name):
        return None
    from spacy.util import get_package_path

    return get_package_path(name).resolve()


def open_pipeline(source: str, *, exclude: Iterable[str] = ()) -> "Language":
    folder = find_pipeline(source)
    if folder is None:
        name = source if source.isidentifier() else "en_core_web_sm (Chinese: zh_core_web_sm)"
        raise BaobianError(
            f"{source} is neither an installed spaCy pipeline nor a pipeline's folder.\n"
            f"Check the spelling, or install one with: python -m spacy download {name}"
        )
    import spacy

    try:
        return spacy.load(folder, exclude=list(exclude))
    except Exception as error:  # each component reads its own files, and fails in its own way
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise BaobianError(
            f"The spaCy pipeline in {folder} can't be loaded ({cause}).\n"
            "Install it again, in the version made for this spaCy."
        ) from error


def locate(wanted: Pipeline) -> str:
    """Where to find a model's pipeline on this machine: its old folder, else its name."""
    for source in (wanted.folder, wanted.name):
        if find_pipeline(source):
            return source
    raise BaobianError(
        f"This model needs the spaCy pipeline {wanted}, which is neither installed nor in {wanted.folder}.\n"
        f"Run `python -m spacy download {wanted.name}`, or give the pipeline's folder with ",
        Parameter("parser"),
        ".",
    )


def check_substitute(found: Pipeline, wanted: Pipeline) -> None:
    """Another pipeline of the same language may stand in for a model's own, but not silently."""
    if found.language != wanted.language:
        raise BaobianError(
            f"This model was trained with {wanted.name}, and {found.name} parses another language.\n"
            f"Give {wanted.name} with ",
            Parameter("parser"),
            f"; `python -m spacy download {wanted.name}` installs it.",
        )
    if str(found) != str(wanted):
        log.warning("This model was trained with %s and is parsing with %s, so its answers may differ.", wanted, found)
