"""An XLSX file as the ZIP archive of parts that it is."""

import posixpath
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from string import ascii_letters, digits
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from baobian.tables.xlsx.markup import Element, column_number, find_all, splice

WORKBOOK = "xl/workbook.xml"
_CONTENT_TYPES = "[Content_Types].xml"
_PLAIN = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"
_MACRO_ENABLED = "application/vnd.ms-excel.sheet.macroEnabled.main+xml"

Changes = Mapping[str, Iterable[bytes] | None]  # a part's new content in pieces, or None to leave it out


class Package:
    """Relationships are known by the last word of their type, which Strict Open XML shares with the usual kind."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._parts = {_key(part.filename): part for part in archive.infolist()}

    def read(self, part: str) -> bytes:
        """A part that is missing is read as empty."""
        return self._archive.read(self._parts[_key(part)]) if _key(part) in self._parts else b""

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that `part` refers to, by their ids."""
        targets = {link.get("Id"): link.get("Target") for link in self._links(part, kind)}
        folder = posixpath.dirname(part)
        return {key: _key(posixpath.normpath(posixpath.join(folder, target))) for key, target in targets.items()}

    def sheet(self, name: str) -> tuple[int, str]:
        """A worksheet's index among the tabs, and its part."""
        tabs = list(find_all(self.read(WORKBOOK), "sheet"))
        index = [tab.get("name") for tab in tabs].index(name)
        return index, self.related(WORKBOOK, "worksheet")[tabs[index].get("id")]

    @property
    def has_macros(self) -> bool:
        declared = any("macroEnabled" in entry.get("ContentType") for entry in self._main_types())
        return declared and bool(self.related(WORKBOOK, "vbaProject"))

    def retyped(self, *, macro_enabled: bool) -> Changes:
        """The changes that fit the package to a name in .xlsm or .xlsx. Excel refuses one that belies its name."""
        wanted = _MACRO_ENABLED if macro_enabled else _PLAIN
        wrong = [entry for entry in self._main_types() if entry.get("ContentType") != wanted]
        if not wrong:
            return {}
        types, changes = wrong[0].xml, dict[str, Iterable[bytes] | None]()
        edits = [entry.replace(entry.changed(ContentType=wanted)) for entry in wrong]
        if self.has_macros and not macro_enabled:
            changes = {part: None for part in self._parts if "vbaproject" in part}
            edits += [old.replace(b"") for old in find_all(types, "Override") if _key(old.get("PartName")) in changes]
            links = self._links(WORKBOOK, "vbaProject")
            changes[_links_part(WORKBOOK)] = [splice(links[0].xml, (link.replace(b"") for link in links))]
        return {**changes, _CONTENT_TYPES: [splice(types, edits)]}

    def copy(self, path: Path, changes: Changes) -> None:
        changes = {_key(part): content for part, content in changes.items()}
        with ZipFile(path, "w") as copy:
            for key, part in self._parts.items():
                if key in changes and changes[key] is None:
                    continue
                entry = ZipInfo(part.filename, part.date_time)
                entry.compress_type = ZIP_DEFLATED
                with copy.open(entry, "w") as written:
                    if (pieces := changes.get(key)) is not None:
                        written.writelines(pieces)
                    else:
                        with self._archive.open(part) as original:
                            shutil.copyfileobj(original, written)

    def _links(self, part: str, kind: str) -> list[Element]:
        links = find_all(self.read(_links_part(part)), "Relationship")
        return [link for link in links if link.get("Type").endswith(f"/{kind}")]

    def _main_types(self) -> list[Element]:
        types = self.read(_CONTENT_TYPES)
        entries = [*find_all(types, "Default"), *find_all(types, "Override")]
        return [entry for entry in entries if entry.get("ContentType").endswith(".main+xml")]


def is_xlsx(path: Path) -> bool:
    if not is_zipfile(path):
        return False
    with ZipFile(path) as archive:
        return WORKBOOK in map(_key, archive.namelist())


def numbered_rows(sheet_data: Element) -> Iterator[tuple[int, Element]]:
    """A row's number is optional: without it the row is that of its cells, or follows the last."""
    number = 0
    for row in sheet_data.find_all("row"):
        stated = row.get("r") or next((cell.get("r").lstrip(ascii_letters) for cell in row.find_all("c")), "")
        number = int(stated or number + 1)
        yield number, row


def numbered_cells(row: Element) -> Iterator[tuple[int, Element]]:
    column = 0
    for cell in row.find_all("c"):
        column = column_number(cell.get("r").rstrip(digits)) or column + 1
        yield column, cell


def _key(part: str) -> str:
    """Names of parts ignore case, and some writers give them backslashes."""
    return part.replace("\\", "/").lstrip("/").lower()


def _links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return f"{folder}/_rels/{name}.rels"
