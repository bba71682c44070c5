import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.reviews import TableOptions, open_reviews
from baobian.tables import records
from baobian.tables.delimited import Dialect, split

TEXTS = ["味道不错，就是送得太慢", "Good, but late", "包装破了"]
CLEAN = 'id,text,stars\n01,味道不错，就是送得太慢,4\n02,"Good, but late",3\n03,包装破了,1\n'
BODY = CLEAN.partition("\n")[2]
TABS = "id\ttext\tstars\n" + "".join(f"0{n}\t{text}\t3\n" for n, text in enumerate(TEXTS))
RECORDS = [{"id": n, "text": text} for n, text in enumerate(TEXTS)]


def texts(path, **options):
    return [text for _, text in open_reviews(path, TableOptions(**options)) if text is not None]


def damage(path):
    return [row.damaged for row, _ in open_reviews(path)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", CLEAN),
        ("UPPER.CSV", CLEAN),
        ("windows.csv", CLEAN.replace("\n", "\r\n")),
        ("old-mac.csv", CLEAN.replace("\n", "\r")),
        ("unended.csv", CLEAN.rstrip()),
        ("gaps.csv", "\n" + CLEAN.replace("\n", "\n\n")),
        ("trailing-commas.csv", "id,text,stars\n" + BODY.replace("\n", ",\n")),
        ("title.csv", "Reviews\nExported, 1 March\n\n" + CLEAN),
        ("padded-title.csv", "评论,,\n,,\n" + CLEAN),
        ("title-and-odd-names.csv", "March\nNo.,Q1,Q2\n" + BODY),
        ("headless.csv", BODY),
        ("headless.txt", BODY),
        ("commas.txt", CLEAN),
        ("tabs.tsv", TABS),
        ("tabs.txt", TABS),
        ("tabs.xls", TABS),
        ("semicolons.csv", TABS.replace("\t", ";")),
        ("sep.csv", "sep=;\n" + TABS.replace("\t", ";")),
        ("index.csv", ",text\n" + "".join(f'{n},"{text}"\n' for n, text in enumerate(TEXTS))),
        ("lines.txt", "\n".join(TEXTS) + "\n\n"),
        ("unquoted-column.csv", "\n".join(["Review", *TEXTS])),
        ("question.csv", "\n".join(["您有什么建议？", *TEXTS])),
        ("zipped.csv.GZ", gzip.compress(CLEAN.encode())),
        ("lines.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("lines.json", "\n\n".join(map(json.dumps, RECORDS))),
        ("commas.jsonl", ",\n".join(map(json.dumps, RECORDS))),
        ("array.json", json.dumps(RECORDS)),
        ("array.jsonl", json.dumps(RECORDS, indent=1)),
        ("strings.json", json.dumps(TEXTS, indent=1)),
        ("wrapped.json", json.dumps({"total": 3, "data": RECORDS})),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value and len(value) < 30 else "",
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(save, name, content):
    path = save(content, name)
    assert texts(path) == TEXTS
    assert not any(damage(path))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *((encoding, "味道不错，就是送得太慢") for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "gb18030")),
        ("gbk", "质量很好"),
        ("big5", "房間很乾淨，服務態度也很好"),
        ("cp1252", "The café’s crème brûlée was superb – €5"),
        ("cp1252", "I didn’t like it"),
    ],
)
@pytest.mark.parametrize("ascii_rows", [0, 3000])
def test_encodings_are_found_even_after_a_long_run_of_ascii(save, encoding, text, ascii_rows):
    path = save("id,text\r\n" + "1,all fine\r\n" * ascii_rows + f"2,{text}\r\n", encoding=encoding)
    assert texts(path) == ["all fine"] * ascii_rows + [text]


def test_a_named_encoding_is_obeyed(save):
    assert texts(save("text\nとても良い\n", encoding="shift_jis"), encoding="shift_jis") == ["とても良い"]


def test_sentences_are_not_split_at_their_commas(save):
    lines = ["Good, but late", '"Fresh", they said', "Cold, again"]
    assert texts(save("\n".join(lines), "lines.txt")) == lines


def test_a_blank_line_in_one_column_is_a_blank_review(save):
    assert texts(save("text\ngood\n\nbad\n")) == ["good", "", "bad"]


def test_a_name_given_by_the_user_marks_the_header(save):
    assert texts(save("随便写写\n很好\n"), text=("随便写写",)) == ["很好"]


def test_bad_bytes_and_ragged_rows_are_damaged_and_keep_their_cells(save):
    path = save(CLEAN.encode() + "04,很好".encode()[:-1] + b",5\n05,short\n06,one,5,two\n")
    assert damage(path) == [False] * 3 + [True] * 3
    assert texts(path)[:4] == [*TEXTS, "很\ufffd"]
    assert list(open_reviews(path))[-1].row.cells == ["06", "one", "5", "two"]


@pytest.mark.parametrize("header", ["id,text,stars", '\ufeff"id","text","stars"'])
def test_a_repeated_header_is_damaged_and_no_review(save, header):
    path = save(f"{CLEAN}{header}\n{BODY}")
    assert texts(path) == TEXTS * 2
    assert damage(path) == [False] * 3 + [True] + [False] * 3


@pytest.mark.parametrize("ids", ["", '"{""ImportId"":""startDate""}","{""ImportId"":""QID1_TEXT""}"\n'])
def test_a_surveys_further_headers_are_not_answers(save, ids):
    path = save(f"StartDate,Q1\nStart Date,How was your stay?\n{ids}2026-03-01,The room was cold\n")
    assert texts(path) == ["The room was cold"]


@pytest.mark.parametrize("text", ['"never closed', '"Great" it is not', 'a 5" screen'])
def test_a_stray_quote_swallows_no_rows(save, text):
    assert texts(save(f"id,text,stars\n00,{text},1\n00,fine,3\n{BODY}")) == [text, "fine", *TEXTS]


def test_two_stray_quotes_in_a_tsv_enclose_no_rows(save):
    assert texts(save('text\tstars\n"so so\t3\ntoo small at 5"\t2\n', "a.tsv")) == ['"so so', 'too small at 5"']


def test_a_broken_json_line_is_kept_as_a_damaged_row(save):
    path = save('{"text": "good"}\n{"text": "ba\n{"text": "bad", "id": 3}\n', "a.jsonl")
    assert damage(path) == [False, True, False]
    assert list(open_reviews(path))[1].row.cells[-1] == '{"text": "ba'


def test_parquet_is_read_with_its_types(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    assert [row.cells for row, _ in open_reviews(tmp_path / "a.parquet")] == [list(r.values()) for r in RECORDS]


def test_parquet_without_pyarrow_names_it(save, monkeypatch):
    monkeypatch.setattr(records, "find_spec", lambda name: None)
    with pytest.raises(BaobianError, match="pip install pyarrow"):
        texts(save(b"PAR1....", "a.parquet"))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "", {}, "is empty"),
        ("a.csv", "\ufeff \n\n", {}, "is empty"),
        ("a.json", "[]", {}, "is empty"),
        ("a.csv", "id,text\n", {}, "header and no rows"),
        ("a.csv", CLEAN, {"text": ("body",)}, 'no column "body". It has "id", "text" and "stars"'),
        ("a.csv", CLEAN, {"encoding": "klingon"}, "no encoding called"),
        ("a.csv", CLEAN, {"sheet": "1"}, "not a workbook"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-12], {}, "copied whole"),
        ("a.xlsx", b"PK\x03\x04 cut short", {}, "as a workbook"),
        ("a.xls", "<html><table></table></html>", {}, "HTML"),
        ("a.pdf", "%PDF-1.7", {}, "document"),
        ("a.json", '[{"text": "good"},', {}, "not valid JSON"),
        ("a.json", '{"text": {"0": "good"}}', {}, "one array of reviews"),
    ],
)
def test_bad_input_gets_a_cause_and_a_cure(save, name, content, options, message):
    with pytest.raises(BaobianError, match=message) as caught:
        texts(save(content, name), **options)
    assert len(str(caught.value).splitlines()) == 2


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(BaobianError, match="no file"):
        texts(tmp_path / "a.csv")
    with pytest.raises(BaobianError, match="folder"):
        texts(tmp_path)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text('a好 ,;"\\\r\n'), min_size=3, max_size=3)), st.sampled_from(",;\t"))
def test_sound_csv_is_split_as_it_was_written(rows, delimiter):
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows(rows)
    file.seek(0)
    assert list(split(file, Dialect(delimiter, 3))) == rows


@settings(derandomize=True, deadline=None)
@given(st.text('ab,"\n'))
def test_faulty_csv_loses_no_letter(content):
    cells = [cell for row in split(io.StringIO(content), Dialect(",", 2)) for cell in row]
    assert list(filter(str.isalpha, "".join(cells))) == list(filter(str.isalpha, content))


@settings(derandomize=True, deadline=None)
@given(st.binary(max_size=40) | st.text('t1 ,\t"{}[]:\n').map(str.encode), st.sampled_from(["csv", "txt", "json"]))
def test_any_bytes_are_read_or_refused(tmp_path_factory, content, suffix):
    path = tmp_path_factory.getbasetemp() / f"any.{suffix}"
    path.write_bytes(content)
    try:
        reviews = open_reviews(path)
    except BaobianError:
        return
    assert [len(row.cells) for row, _ in reviews] == [len(reviews.table.columns)] * len(reviews.table)


@pytest.mark.parametrize(("encoding", "copies"), [("utf-8-sig", 0), ("utf-8", 0), ("gb18030", 30)])
def test_a_bad_byte_does_not_hide_the_encoding(save, encoding, copies):
    path = save((CLEAN + BODY * copies).encode(encoding) + b"04,cut \xe5,5\n")
    assert texts(path) == [*TEXTS * (copies + 1), "cut \ufffd"]


def test_a_bad_byte_at_the_top_of_a_gb18030_file_asks_for_the_encoding(save):
    path = save(CLEAN.encode("gb18030") + b"04,cut \xe5,5\n")
    with pytest.raises(BaobianError, match=r"(?s)bad bytes in its first lines.*encoding='gb18030'"):
        texts(path)
    assert texts(path, encoding="gb18030") == [*TEXTS, "cut \ufffd"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "So good\nToo slow\nContent\n"),
        ("a.csv", "Q1,kind\nSo good,a\nToo slow,feedback\nContent,a\n"),
        ("a.csv", "text,Positive\nSo good,positive\nToo slow,\nContent,\n"),
    ],
)
def test_a_value_that_looks_like_a_name_makes_no_header(save, name, content):
    assert texts(save(content, name), text=("1",)) == ["So good", "Too slow", "Content"]
