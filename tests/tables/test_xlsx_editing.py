import re
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from baobian import BaobianError, report, score
from baobian.scoring import VERDICT_COLUMNS
from baobian.tables.sheets import all_sheets
from baobian.tables.xlsx.markup import column_letters, column_number, find_all

ROWS = [["id", "text", "stars"], [1, "so good", 5], [2, "too bad", 1]]
SCORED = [
    [*ROWS[0], *VERDICT_COLUMNS],
    [*ROWS[1], "positive", 0.8, 0.7, None],
    [*ROWS[2], "negative", 0.8, -0.7, None],
]
SHEET, TYPES, LINKS = "xl/worksheets/sheet1.xml", "[Content_Types].xml", "xl/_rels/workbook.xml.rels"


def parts(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, contents):
    with ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def rewrite(path, *substitutions, only=SHEET):
    contents = parts(path)
    for pattern, replacement in substitutions:
        changed = {name: re.sub(pattern, replacement, xml) for name, xml in contents.items() if only in name}
        assert contents | changed != contents
        contents |= changed
    return repack(path, contents)


def values(path):
    return next(all_sheets(path))[1]


@pytest.fixture
def scored(analyzer, tmp_path):
    def scored(path, name="out.xlsx", **options):
        score(path, tmp_path / name, model=analyzer, force=True, **options)
        ElementTree.fromstring(parts(tmp_path / name)[SHEET])
        return tmp_path / name

    return scored


def test_every_other_part_is_copied_byte_for_byte(save_book, scored):
    def draw(book):
        chart = BarChart()
        chart.add_data(Reference(book["data"], 3, 2, 3, 3))
        book["data"].add_chart(chart, "J2")

    path = save_book(draw, data=ROWS, notes=[["Read me"]])
    before = parts(path) | {"xl/slicers/slicer1.xml": b"<slicers/>", "xl/media/image1.png": bytes(range(256))}
    after = parts(scored(repack(path, before)))
    assert list(after) == list(before)
    assert [name for name in before if before[name] != after[name]] == [SHEET]
    assert after[SHEET].partition(b"</sheetData>")[2] == before[SHEET].partition(b"</sheetData>")[2]


@pytest.mark.slow
def test_formulas_keep_their_values_and_give_the_same_report(scored):
    path = Path(__file__).with_name("formulas.xlsx")
    written, before = scored(path), values(path)
    assert [row[: len(before[0])] for row in values(written)] == before
    assert load_workbook(written).active["B2"].value == "=DATE(2026,2,14)"
    assert all(before[1][1:3])
    original, copy = (report(each, model="fast").to_dict() for each in (path, scored(path, path.name)))
    assert copy == original


STRICT = (
    (b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"),
    (b"schemas.openxmlformats.org/officeDocument/2006/rel", b"purl.oclc.org/ooxml/officeDocument/rel"),
)
DIALECTS = {
    "prefixed": [(rb"<(/?)(?=\w)", rb"<\1x:"), (b"xmlns=", b"xmlns:x=")],
    "no references": [(rb' r="\w+"', b"")],
    "no row numbers": [(rb'<row r="\d+"', b"<row")],
    "single quotes": [(b'"', b"'")],
    "indented": [(rb"(<row|<c |</row)", rb"\n  \1")],
    "comments": [(b'<row r="3"', b'<!-- <row r="9"> --><row note="a>b" r="3"')],
    "spans": [(b"<row ", b'<row spans="1:3" ')],
    "wrong dimension": [(b"A1:C3", b"A1")],
    "rows out of order": [(b'(<row r="2".*?</row>)(<row r="3".*?</row>)', rb"\2\1")],
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_any_writers_xml_is_edited(save_book, scored, dialect):
    written = scored(rewrite(save_book(data=ROWS), *DIALECTS[dialect]))
    assert values(written) == SCORED
    assert b"spans" not in parts(written)[SHEET]


def test_strict_open_xml_is_edited(save_book, scored):
    assert values(scored(rewrite(save_book(data=ROWS), *STRICT, only="xl/"))) == SCORED


def test_a_number_too_large_for_its_date_format_is_kept(save_book, scored):
    def oversize(book):
        book["data"].cell(2, 1, 20260301).number_format = "yyyy-mm-dd"

    assert values(scored(save_book(oversize, data=ROWS)))[1][0] == 20260301


@pytest.mark.parametrize(
    ("merged", "kept", "column"),
    [
        ("C3:E3", "C3:E3", 6),
        ("A9:XFD1048576", "A9:XFD1048576", 4),
        ("C3:XFD1048576", "C3:C1048576", 4),
        ("E2:XFD3", "H2:XFD3", 4),
    ],
)
def test_no_merged_range_hides_the_new_columns(save_book, scored, merged, kept, column):
    merge = f'</sheetData><mergeCells count="1"><mergeCell ref="{merged}"/></mergeCells>'.encode()
    written = scored(rewrite(save_book(data=ROWS), (b"</sheetData>", merge)))
    assert values(written)[0].index("sentiment") + 1 == column
    assert re.findall(rb'mergeCell ref="(.*?)"', parts(written)[SHEET]) == [kept.encode()]


def test_formatted_blanks_give_way_and_missing_rows_are_made(save_book, scored):
    def dress(book):
        book["data"]["E2"].number_format = "yyyy-mm-dd"
        book["data"]["K2"].font = Font(bold=True)

    written = scored(save_book(dress, data=[*ROWS[:2], [], ROWS[2]]))
    assert values(written) == [*SCORED[:2], [*[None] * 6, "empty"], SCORED[2]]
    assert re.findall(rb'r="([A-Z])2"', parts(written)[SHEET]) == [bytes([letter]) for letter in b"ABCDEFK"]


def test_macros_are_kept_in_xlsm_and_named_when_xlsx_cannot_hold_them(save_book, scored, caplog):
    link = b'<Relationship Id="vba" Type="http://schemas.microsoft.com/office/2006/relationships/vbaProject" '
    path = save_book(data=ROWS)
    plain = parts(path)
    rewrite(path, (b"</Relationships>", link + b'Target="vbaProject.bin"/></Relationships>'), only=LINKS)
    rewrite(path, (rb"openxmlformats-[\w.]+sheet\.main", b"ms-excel.sheet.macroEnabled.main"), only=TYPES)
    before = parts(path) | {"xl/vbaProject.bin": b"code"}
    after = parts(scored(repack(path, before), "out.xlsm"))
    assert [name for name in before if before[name] != after[name]] == [SHEET]
    assert "has macros" not in caplog.text

    after = parts(scored(path))
    assert (list(after), after[LINKS]) == (list(plain), plain[LINKS])
    assert b"macroEnabled" not in after[TYPES]
    assert "Write an .xlsm file to keep them" in caplog.text
    with pytest.raises(BaobianError, match="also an input"):
        scored(path, path.name)


def test_only_a_workbook_is_written_as_xlsm(save, scored):
    with pytest.raises(BaobianError, match=r"End it in \.xlsx"):
        scored(save("text\ngood\n"), "out.xlsm")


def test_a_sheet_with_no_room_is_refused(save_book, scored):
    with pytest.raises(BaobianError, match="filled up to column XFD"):
        scored(save_book(lambda book: book["data"].cell(2, 16_384, "=1+1"), data=ROWS))


def test_a_damaged_part_is_a_plain_error_and_the_values_still_reach_text(save_book, scored, analyzer, tmp_path):
    path = rewrite(save_book(data=ROWS), (b"<sheetData>", b'<cols><col width="9"/></cols><sheetData>'))
    with pytest.raises(BaobianError, match=r"write a \.csv"):
        scored(path)
    assert score(path, tmp_path / "out.csv", model=analyzer).scored == 2


def test_new_names_stay_text(save_book, scored):
    prefix = ' =<&"\x07_x0041_新\n'
    assert values(scored(save_book(data=ROWS), prefix=prefix))[0][3] == f"{prefix}sentiment"


@settings(derandomize=True)
@given(st.integers(1, 16_384), st.text("a<>&\"' /=好\n\t"))
def test_columns_and_attributes_survive_a_round_trip(number, text):
    assert column_number(column_letters(number)) == number
    xml = next(find_all(b"<x:c r='1'/>", "c")).changed(note=text)
    assert next(find_all(xml, "c")).get("note") == text
    assert ElementTree.fromstring(xml.replace(b"x:", b"")).attrib == {"r": "1", "note": text}
