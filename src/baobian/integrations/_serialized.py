"""A model as plain bytes, to be pickled or sent to another machine."""

import shutil
import tempfile
import weakref
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import msgspec

from baobian.analyzer import Analyzer
from baobian.model.folder import open_folder, with_checksums, write_folder
from baobian.model.manifest import FILE, Manifest, encode_manifest


@dataclass(frozen=True)
class SerializedModel:
    """A folder's files by name. The manifest stays JSON, so a later release opens it as it would the folder."""

    files: dict[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, model: str | Path) -> Self:
        folder, manifest = open_folder(model)
        return cls.packed(manifest, {name: (folder / name).read_bytes() for name in manifest.checksums})

    @classmethod
    def packed(cls, manifest: Manifest, files: dict[str, bytes]) -> Self:
        return cls(files | {FILE: encode_manifest(with_checksums(manifest, files))})

    def open(self, *, parser: str | None, threads: int | None, within: str | None = None) -> Analyzer:
        """The files last as long as the analyzer, which reads a graph only when it first needs it."""
        folder = Path(tempfile.mkdtemp(prefix="baobian-", dir=within))
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        analyzer = Analyzer.load(folder, parser=parser, threads=threads)
        weakref.finalize(analyzer, shutil.rmtree, folder, ignore_errors=True)
        return analyzer

    def save(self, folder: Path, *, force: bool) -> None:
        files = dict(self.files)
        write_folder(folder, msgspec.json.decode(files.pop(FILE), type=Manifest), files, force=force)
