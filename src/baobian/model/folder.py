"""Find, check and write model folders."""

import hashlib
import shutil
import uuid
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import msgspec

from baobian.errors import BaobianError, Parameter
from baobian.model import manifest as manifests
from baobian.model.card import render_card
from baobian.model.manifest import Manifest, ModelFiles, damaged, encode_manifest, read_manifest
from baobian.text.parsed import ParsedTokeniser
from baobian.text.parser import Parser
from baobian.text.subwords import SubwordTokeniser
from baobian.text.tokeniser import Tokeniser
from baobian.text.words import WordTokeniser

BUNDLED = Path(__file__).parent.parent / "bundled"
BUNDLED_NAMES = ("balanced", "fast", "accurate")
CARD = "README.md"


def open_folder(model: str | Path) -> tuple[Path, Manifest]:
    """The folder and manifest of a bundled model's name, or of a path with every file checked."""
    files, manifest = load_model(model)
    return (files if isinstance(files, Path) else Path(model).expanduser()).resolve(), manifest


def load_model(model: str | Path) -> tuple[ModelFiles, Manifest]:
    """A user's folder is read whole, so that training it again can't change a model that is already loaded."""
    if isinstance(model, str) and model in BUNDLED_NAMES:
        # Trusted like the package's code: hashing the files would be a fifth of a cold start.
        manifest = read_manifest(BUNDLED)
        return BUNDLED, manifest.only(model) if model in manifest.networks else manifest
    folder = Path(model).expanduser()
    if not (folder / manifests.FILE).is_file():
        cause = f"it has no {manifests.FILE}" if folder.is_dir() else "there is no such folder"
        raise BaobianError(
            f"{model} is not a model: {cause}.\n"
            f"Name a folder that `baobian train` wrote, or one of: {', '.join(BUNDLED_NAMES)}."
        )
    manifest = read_manifest(folder)
    if manifest.parser:
        manifest = msgspec.structs.replace(manifest, parser=manifest.parser.resolved_from(folder.resolve()))
    return _read_verified(folder, manifest), manifest


def read_file(files: ModelFiles, name: str) -> bytes:
    return (files / name).read_bytes() if isinstance(files, Path) else files[name]


def load_tokeniser(files: ModelFiles, manifest: Manifest, parser: str | None = None) -> Tokeniser:
    """`parser` stands in for the spaCy pipeline that the manifest names, if it names one."""
    read = partial(read_file, files)
    try:
        if manifest.text.tokeniser == "subwords":
            return SubwordTokeniser.load(read, manifest.text)
        words = WordTokeniser.load(read, manifest.text)
    except (OSError, KeyError, msgspec.DecodeError) as error:
        raise BaobianError(
            f"The model is damaged: its tokeniser can't be read ({error}).\nCopy it again, or train it again."
        ) from error
    if manifest.parser is None:
        return words
    return ParsedTokeniser.like(words, Parser.for_model(manifest.parser, parser))


def check_destination(folder: Path, *, force: bool) -> None:
    """Refuse a path whose contents would be lost. Even `force` replaces nothing but a model."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not (folder / manifests.FILE).is_file():
        raise BaobianError(f"{folder} already exists and is not a model folder.\nChoose another name.")
    if not force:
        raise BaobianError(
            f"{folder} already holds a model.\nChoose another name, or replace it with ", Parameter("force", True), "."
        )
    own = {manifests.FILE, CARD, *read_manifest(folder).checksums}
    if others := sorted(path.name for path in folder.iterdir() if path.name not in own):
        raise BaobianError(
            f"{folder} holds {others[0]}, which is not part of its model and would be lost.\n"
            "Move it out, or choose another name."
        )


def write_folder(folder: Path, manifest: Manifest, files: Mapping[str, bytes], *, force: bool = False) -> None:
    """Write the files with their manifest and card beside `folder`, then move them into place."""
    check_destination(folder, force=force)
    manifest = with_checksums(manifest, files)
    if manifest.parser:
        manifest = msgspec.structs.replace(manifest, parser=manifest.parser.relative_to(folder.resolve()))
    contents = {**files, manifests.FILE: encode_manifest(manifest), CARD: render_card(manifest).encode()}
    folder = folder.resolve()
    fresh, old = (folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}.{role}") for role in ("new", "old"))
    try:
        fresh.mkdir(parents=True)
        for name, content in contents.items():
            (fresh / name).write_bytes(content)
        if folder.exists():
            folder.rename(old)
        fresh.rename(folder)
    except OSError as error:
        if old.exists():
            old.rename(folder)
        raise BaobianError(
            f"Could not write {folder}: {error.strerror}.\nFree some space, or choose another place."
        ) from error
    finally:
        shutil.rmtree(fresh, ignore_errors=True)
    shutil.rmtree(old, ignore_errors=True)


def with_checksums(manifest: Manifest, files: Mapping[str, bytes]) -> Manifest:
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in sorted(files.items())}
    return msgspec.structs.replace(manifest, checksums=checksums)


def _read_verified(folder: Path, manifest: Manifest) -> dict[str, bytes]:
    graphs = {network.graph for network in manifest.networks.values()}
    files = {}
    for name in sorted(graphs | manifest.checksums.keys()):
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            raise damaged(folder, f"{name} can't be read ({error.strerror})") from error
        if hashlib.sha256(files[name]).hexdigest() != manifest.checksums.get(name):
            raise damaged(folder, f"{name} does not match its checksum")
    return files
