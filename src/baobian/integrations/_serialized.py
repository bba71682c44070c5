"""A model as plain bytes, to be pickled or sent to another machine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from baobian.analyzer import Analyzer
from baobian.model.folder import load_model, read_file, with_checksums, write_folder
from baobian.model.manifest import Manifest, decode_manifest, encode_manifest


@dataclass(frozen=True)
class SerializedModel:
    """The manifest stays JSON, so a later release reads it as it would a folder's."""

    manifest: bytes = field(repr=False)
    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def load(cls, model: str | Path) -> Self:
        files, manifest = load_model(model)
        return cls.of(manifest, {name: read_file(files, name) for name in manifest.checksums})

    @classmethod
    def of(cls, manifest: Manifest, files: dict[str, bytes]) -> Self:
        return cls(encode_manifest(with_checksums(manifest, files)), files)

    def open(self, *, parser: str | None, threads: int | None, device: str = "cpu") -> Analyzer:
        return Analyzer(self.files, decode_manifest(self.manifest, "this pickle"), parser, threads, device)

    def save(self, folder: Path, *, force: bool) -> None:
        write_folder(folder, decode_manifest(self.manifest, "this pickle"), self.files, force=force)
