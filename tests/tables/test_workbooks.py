import zipfile
from datetime import date, datetime

import pytest
import xlwt
from openpyxl import load_workbook
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from baobian import BaobianError
from baobian.scoring import VERDICT_COLUMNS
from baobian.tables import sheets, workbooks
from baobian.tables.sheets import all_sheets

ROWS = [["id", "评论", "stars"], ["007", "很好", 5], ["008", "太差", 1]]


@pytest.fixture
def scored(run, tmp_path):
    def scored(path, *options):
        run("score", path, "-o", tmp_path / "out.xlsx", "--force", *options)
        return load_workbook(tmp_path / "out.xlsx")

    return scored


def values(sheet):
    return [list(row) for row in sheet.values]


def test_the_workbook_comes_back_whole(save_book, scored):
    def dress(book):
        sheet = book["data"]
        sheet.merge_cells("A1:E1")
        sheet.column_dimensions["B"].width = 55
        sheet["C4"].number_format = "yyyy年m月d日"
        sheet["D4"].number_format = "0.00%"
        sheet["E3"].font = Font(bold=True)
        sheet.freeze_panes = "A4"

    day = datetime(2026, 3, 1, 9, 30)
    data = [["三月评论"], [], ["id", "评论", "day", "share", "double"], ["007", "很好", day, 0.25, "=D4*2"]]
    book = scored(save_book(dress, notes=[["Read me"], [True]], data=data))
    sheet = book["data"]
    assert values(book["notes"]) == [["Read me"], [True]]
    assert values(sheet)[2:] == [[*data[2], *VERDICT_COLUMNS], [*data[3], "positive", 0.8, 0.7, None]]
    assert (sheet["A1"].value, str(sheet.merged_cells), sheet.freeze_panes) == ("三月评论", "A1:E1", "A4")
    assert (sheet["C4"].number_format, sheet["D4"].number_format) == ("yyyy年m月d日", "0.00%")
    assert sheet.column_dimensions["B"].width == 55
    assert sheet["F3"].font.bold


def test_a_plain_workbook_draws_no_warning(save_book, scored, caplog):
    scored(save_book(data=ROWS))
    assert [message.split()[0] for message in caplog.messages] == ["Reading", "Wrote"]


def test_a_table_that_starts_off_the_corner_keeps_its_rows_and_its_neighbours(save_book, scored):
    rows = [[], *([None, *row] for row in ROWS)]
    rows[2].append("=D3+1")
    sheet = scored(save_book(data=rows))["data"]
    assert [sheet[cell].value for cell in ("E3", "F2", "F3", "F4")] == ["=D3+1", "sentiment", "positive", "negative"]


def test_a_sheet_without_a_header_is_not_shifted(save_book, scored, caplog):
    assert [row[3] for row in values(scored(save_book(data=ROWS[1:]))["data"])] == ["positive", "negative"]
    assert "From column D on" in caplog.text


def test_filters_and_tables_take_in_the_new_columns(save_book, scored):
    def filters(book):
        book["filter"].auto_filter.ref = "A1:C3"
        book["table"].add_table(Table(displayName="reviews", ref="A1:C3"))

    path = save_book(filters, filter=ROWS, table=ROWS)
    assert scored(path)["filter"].auto_filter.ref == "A1:G3"
    assert b"!$A$1:$G$3<" in zipfile.ZipFile(path.with_name("out.xlsx")).read("xl/workbook.xml")
    table = scored(path, "--sheet", "2")["table"].tables["reviews"]
    assert (table.ref, table.autoFilter.ref, table.column_names) == ("A1:G3", "A1:G3", [*ROWS[0], *VERDICT_COLUMNS])


def test_the_new_columns_show_where_unused_ones_were_hidden(save_book, scored):
    path = save_book(lambda book: book["data"].column_dimensions.group("D", "XFD", hidden=True), data=ROWS)
    spans = [(span.min, span.max, span.hidden) for span in scored(path)["data"].column_dimensions.values()]
    assert spans == [*((column, column, False) for column in range(4, 8)), (8, 16_384, True)]


def test_xls_comes_back_as_xlsx_with_its_values(scored, tmp_path, caplog):
    book = xlwt.Workbook()
    book.add_sheet("notes").write(1, 1, date(2026, 3, 1), xlwt.easyxf(num_format_str="yyyy-mm-dd"))
    book.add_sheet("costs").visibility = 2
    book.get_sheet(0).visibility = 1
    sheet = book.add_sheet("data")
    for number, row in enumerate(ROWS):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    book.save(tmp_path / "OLD.XLS")
    written = scored(tmp_path / "OLD.XLS")
    assert [sheet.sheet_state for sheet in written] == ["hidden", "veryHidden", "visible"]
    assert written.active.title == "data"
    assert written["notes"]["B2"].value == datetime(2026, 3, 1)
    assert values(written["data"])[2][:4] == ["008", "太差", 1, "negative"]
    assert "without its formatting" in caplog.text


def test_a_workbook_becomes_csv_as_its_cells_show(run, save_book, read_csv, tmp_path):
    path = save_book(data=[["id", "text", "day"], [123456789012345, "good", date(2026, 3, 1)]])
    run("score", path.rename(tmp_path / "misnamed.xls"), "-o", tmp_path / "out.csv")
    assert read_csv(tmp_path / "out.csv")[1][:3] == ["123456789012345", "good", "2026-03-01"]


@pytest.mark.parametrize(
    ("code", "shown"),
    [("000000", "000125"), ("00", "125"), (r"000\-0000", "000-0125"), ('"A0-"0000', "A0-0125"), ("0.00", "125")],
)
def test_padded_ids_and_errors_reach_text_as_they_show(run, save_book, read_csv, tmp_path, code, shown):
    def pad(book):
        book["data"]["A2"].number_format = code

    path = save_book(pad, data=[["id", "text", "shop"], [125, "good", "#N/A"], [126, "#NAME?", "North"]])
    run("score", path, "-o", tmp_path / "out.csv")
    first, second = read_csv(tmp_path / "out.csv")[1:]
    assert first[:4] == [shown, "good", "#N/A", "positive"]
    assert second == ["126", "#NAME?", "North", "", "", "", "empty"]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2026-03-01", "2026/3/2 9:05"], [datetime(2026, 3, 1), datetime(2026, 3, 2, 9, 5)]),
        (["01/03/2026", "13/03/2026 23:59:58"], [datetime(2026, 3, 1), datetime(2026, 3, 13, 23, 59, 58)]),
        (["2026年3月1日", "2 Mar 2026"], [datetime(2026, 3, 1), datetime(2026, 3, 2)]),
        (["01/03/2026", "02/03/2026"], None),
        (["2026-03-01T09:00:00+08:00", "2026-03-01 北京"], None),
        (["2026-02-30", "2026-03"], None),
    ],
)
def test_stars_and_dates_get_their_types_where_that_loses_nothing(save, scored, dates, expected):
    sheet = scored(save(f"id,text,stars,date\n1,so good,4.5,{dates[0]}\n2,too bad,1 star,{dates[1]}\n")).active
    first, second = expected or dates
    assert [row[:4] for row in values(sheet)[1:]] == [["1", "so good", 4.5, first], ["2", "too bad", "1 star", second]]


def old_workbook(folder):
    book = xlwt.Workbook()
    book.add_sheet("costs").visibility = 1
    sheet = book.add_sheet("data")
    for index, name in enumerate(["id", "text", "shop"]):
        sheet.write(0, index, name)
    for number in (1, 2):
        sheet.write(number, 0, 125, xlwt.easyxf(num_format_str="000000"))
        sheet.write(number, 1, "so good")
        sheet.row(number).set_cell_error(2, "#N/A!")
    book.save(folder / "old.xls")
    return folder / "old.xls"


def open_document(folder):
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    error = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
    row = cell("000125", 'office:value-type="float" office:value="125"') + cell("so good") + cell("#N/A", error)
    content = f"""<office:document-content><office:automatic-styles><style:style style:name="h" style:family="table">
        <style:table-properties table:display="false"/></style:style></office:automatic-styles>
        <table:table table:name="costs" table:style-name="h"></table:table>
        <table:table table:name="data"><table:table-row>{cell("id") + cell("text") + cell("shop")}</table:table-row>
        <table:table-row table:number-rows-repeated="2">{row}</table:table-row>
        </table:table></office:document-content>"""
    with zipfile.ZipFile(folder / "open.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", content)
    return folder / "open.ods"


@pytest.mark.parametrize("make", [old_workbook, open_document])
def test_xls_and_ods_keep_padded_ids_errors_and_hidden_sheets(run, scored, read_csv, tmp_path, make):
    path, expected = make(tmp_path), [["000125", "so good", "#N/A", "positive"]] * 2
    run("score", path, "-o", tmp_path / "out.csv")
    assert [row[:4] for row in read_csv(tmp_path / "out.csv")[1:]] == expected
    written = scored(path)
    assert [row[:4] for row in values(written["data"])[1:]] == expected
    assert written["costs"].sheet_state == "hidden"


def test_text_stays_text_in_a_new_workbook(save, scored, tmp_path):
    cells = ["0100000000000000003", "=_= 无语", "#N/A", "bell\x07", "_x0041_"]
    sheet = scored(save("id,text,=a,b,c\n" + ",".join(cells))).active
    assert {cell.data_type for row in sheet["A1:E2"] for cell in row} == {"s"}
    assert dict(all_sheets(tmp_path / "out.xlsx"))["Sheet1"][1][:5] == cells


def test_a_number_too_long_for_excel_is_written_as_text(save, scored):
    sheet = scored(save('{"id": 100000000000000003, "stars": 5, "text": "good"}', "a.jsonl")).active
    assert values(sheet)[1][:2] == ["100000000000000003", 5]


def test_a_cell_cut_to_excels_limit_is_reported(save, scored, caplog):
    scored(save("text\n" + "好" * 40_000))
    assert "Cut 1 cell" in caplog.text


def test_a_missing_sheet_lists_the_others(save_book, scored):
    with pytest.raises(BaobianError, match='It has "data"'):
        scored(save_book(data=ROWS), "--sheet", "March")


def test_limits_are_refused_with_their_size(save, save_book, scored, monkeypatch):
    with pytest.raises(BaobianError, match="reaches XFD1048576"):
        scored(save_book(lambda book: book["data"].cell(1_048_576, 16_384, "stray"), data=ROWS))
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(BaobianError, match="unpacks to"):
        scored(save_book(data=ROWS))
    monkeypatch.setattr(workbooks, "MAX_ROWS", 2)
    with pytest.raises(BaobianError, match="a sheet holds 1"):
        scored(save("text\ngood\nbad\n"))
