"""Files in which a review could be lost, cut short or mistaken for something else."""

import gzip
import io
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.reviews import LabelSet, TableOptions, open_reviews, read_labelled
from baobian.tables import decoding
from baobian.tables.dates import date_columns
from baobian.tables.decoding import arriving_lines
from baobian.tables.stars import read_stars

THREE = LabelSet(("negative", "neutral", "positive"), (-1.0, 0.0, 1.0))
OTHERS = ["Great product works well", "I love it so much", "Really poor quality"]


def texts(path, **options):
    return [text for _, text in open_reviews(path, TableOptions.of(**options)) if text is not None]


def damaged(path):
    return [row.number for row, _ in open_reviews(path) if row.damaged]


def lines(*rows):
    return "".join(f"{row}\n" for row in rows)


# Encodings


@pytest.mark.parametrize("text", ["It’s great", "It’s “fine” – I’d buy it again", "Naïve design", "Cost me £5"])
def test_western_excels_punctuation_is_not_chinese(save, text):
    assert texts(save(f"id,text\r\n1,{text}\r\n", encoding="cp1252")) == [text]


def test_english_rows_do_not_outvote_chinese_ones(save):
    written = ["It’s fine for the money and it came on the day that the seller had promised me"] * 3
    written += ["味道不错，就是送得太慢", "包装破了，客服也不理人", "房间很干净，晚上也安静"]
    assert texts(save(lines("text", *written), encoding="gb18030")) == written


class Trickle(io.BytesIO):
    """Gives so many bytes at a time, as a pipe may."""

    def __init__(self, content, size):
        super().__init__(content)
        self.size = size

    def read1(self, size):
        return super().read1(self.size)


def piped(content, size=1 << 18, encoding=None):
    return [line for batch in arriving_lines(Trickle(content, size), encoding) for line in batch]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030", "cp950"])
def test_standard_input_is_decoded_as_a_file_is(encoding):
    written = ["all fine", "", "房間很乾淨，晚上也很安靜", "服務態度很好"]
    assert piped("\r\n".join(written).encode(encoding)) == written


def test_standard_input_may_show_its_encoding_late():
    assert piped(lines(*["all fine"] * 20, "味道不错，就是送得太慢").encode("gbk"), 90)[-1] == "味道不错，就是送得太慢"


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("a上😊 ", min_size=1)), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 9))
def test_lines_are_whole_wherever_a_pipe_cuts_them(written, end, size):
    assert piped(end.join(written).encode("utf-16"), size, "utf-16") == written


# Headers and titles


@pytest.mark.parametrize(
    "first", ["Terrible smell and it leaks,", "Terrible", "Terrible,N/A", "It leaks all over the floor,five"]
)
def test_a_first_review_with_no_rating_is_no_title_or_header(save, first):
    assert texts(save(lines(first, *(f"{text},5" for text in OTHERS)))) == [first.split(",")[0], *OTHERS]


@pytest.mark.parametrize(
    "first",
    [
        "Why would you sell this junk?",
        "How could you?",
        "Bad review",
        "No comment",
        "Solid 10",
        "不建议买",
        "1. It leaks",
    ],
)
@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_first_line_is_a_review(save, first, name):
    assert texts(save(lines(first, *OTHERS), name)) == [first, *OTHERS]


@pytest.mark.parametrize("header", ["Customer feedback", "review_body_en", "Q3", "客户意见", "What is your feedback?"])
def test_one_column_may_have_a_header(save, header):
    assert texts(save(lines(header, *OTHERS))) == OTHERS


@pytest.mark.parametrize("author", ["Alice", "user_17"])
def test_a_row_of_plain_words_is_no_header(save, author):
    path = save(lines(f"{author},Great product", "Bob,It broke in a day", "Carol,Far too loud for me"))
    assert texts(path, text=2)[0] == "Great product"


def test_reviews_above_a_header_that_was_sorted_among_them_are_kept(save):
    assert {"Awful", "Lovely"} <= set(texts(save(lines("1,Awful,1", "id,text,stars", "2,Lovely,5", "3,Works well,5"))))


def test_a_late_line_that_looks_like_a_name_drops_no_lines(save):
    assert texts(save(lines(*OTHERS, *OTHERS, "", "Content", "Lovely"), "a.txt"))[:6] == OTHERS * 2


def test_rows_above_the_header_are_named(save, caplog):
    assert texts(save(lines("Kettle reviews", "Total,2", "", "text,stars", "Lovely,5", "Awful,1"))) == [
        "Lovely",
        "Awful",
    ]
    assert 'Left out 2 rows above the header: "Kettle reviews" and "Total 2".' in caplog.text


# Quotes and commas

ENCLOSED = ['"Premium quality my foot', "Broke in a day", "Terrible smell", 'I love the 27"']


@pytest.mark.parametrize(
    ("header", "row"), [("id,text", "{n},{text}"), ("text,stars", "{text},3"), ("date,text", "2026-03-09,{text}")]
)
@pytest.mark.parametrize("middle", ["Broke in a day", "Broke, and in a day"])
def test_two_stray_quotes_merge_no_rows(save, header, row, middle):
    written = ["Great kettle", ENCLOSED[0], middle, *ENCLOSED[2:], "Lovely"]
    assert texts(save(lines(header, *(row.format(n=n, text=text) for n, text in enumerate(written, 1))))) == written


def test_rows_that_may_have_merged_are_flagged_and_named(save, caplog):
    path = save(lines("author,text", "Ann,Great kettle", *(f"Bob,{text}" for text in ENCLOSED)))
    assert damaged(path) == [3]
    assert "Check row 3, flagged as damaged" in caplog.text


@pytest.mark.parametrize(
    "text", ["1,外观好\n2,速度快", "优点\n1,外观好\n2,速度快", "收到了\n好评,下次再来", "Good\nbut late, sadly"]
)
def test_a_review_of_several_lines_stays_whole(save, text):
    assert texts(save(lines("label,text", f'1,"{text}"', "0,太慢了", "1,很好用"))) == [text, "太慢了", "很好用"]


@pytest.mark.parametrize(
    ("header", "row"), [("id,stars,text", "7,1,{}"), ("id,text,stars", "7,{},1"), ("text,product", "{},kettle")]
)
def test_a_text_with_unquoted_commas_is_read_whole(save, caplog, header, row):
    written = ["Great kettle", "Looks lovely, but it broke in a day, and is junk", "Lovely"]
    path = save(lines(header, *map(row.format, written)))
    assert texts(path) == written
    assert damaged(path) == [3]
    assert list(open_reviews(path))[1].row.cells == [cell.format(written[1]) for cell in row.split(",")]
    assert "Check row 3" in caplog.text


# Columns


@pytest.mark.parametrize("title", ["title", "Subject", "Summary", "标题"])
def test_a_title_is_read_with_its_body(save, title):
    rows = ["1,1,See title,Terrible - do not buy", "2,5,,Love it", "3,5,Arrived on Tuesday,Great"]
    assert texts(save(lines(f"id,rating,body,{title}", *rows))) == [
        "Terrible - do not buy\nSee title",
        "Love it",
        "Great\nArrived on Tuesday",
    ]


def test_a_forums_post_is_read_whole_and_its_replies_are_named(save, caplog):
    header = "创建时间,内容,链接,详细内容,评论1内容,评论2内容"
    first = "2025/3/1,说说这台洗衣机,https://example.com/1,用了一个月就漏水,我家的也坏了，质量真差,千万别买"
    second = "2025/3/2,聊聊楼下的面馆,https://example.com/2,汤很鲜，分量足,确实好吃,我每周都去，很喜欢"
    assert texts(save(lines(header, first, second)))[0] == "说说这台洗衣机\n用了一个月就漏水"
    assert 'Text was not read from "评论1内容" and "评论2内容".' in caplog.text


@pytest.mark.parametrize(
    "titles", [["Moss Valley"] * 3, ["moss"] * 3, ["Moss Valley", "The Long Dark", "Sea of Thieves"]]
)
def test_a_products_name_is_no_title(save, caplog, titles):
    games = [{"review": text, "title": title} for text, title in zip(OTHERS, titles, strict=True)]
    assert texts(save(json.dumps(games), "a.json")) == OTHERS
    assert "not read" not in caplog.text


def test_the_reviews_date_is_read_and_other_dates_are_named(save, caplog):
    path = save(lines("id,shipped,date_posted,text", "45001,3 Jan 2025,2025-01-14,Great fun", "45002,,2025-02-14,Dull"))
    assert date_columns(open_reviews(path).table) == [2]
    assert 'Dates were not read from "shipped".' in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        lines(
            "Timestamp,What is the course program you are giving feedback on?,Was the course well organised?",
            "2025/04/01 7:37:51 PM CST,Marine Engineering MREN,2",
            "2025/04/01 7:40:02 PM CST,Ancient History ANHI,6",
            "2025/04/01 7:44:10 PM CST,Applied Statistics APST,7",
        ),
        lines("序号,您评价的课程是？,得分", *(f"{n},{'高等数学' if n % 2 else '大学英语'},4" for n in range(12))),
        lines("1001", "1002", "1003"),
    ],
    ids=["names", "choices", "numbers"],
)
def test_a_table_without_free_text_is_refused(save, content):
    with pytest.raises(BaobianError, match=r"No column of .* holds free text"):
        texts(save(content))


def test_naming_a_column_of_digits_gets_a_warning(save, caplog):
    assert texts(save(lines("id,text", "1001,Lovely")), text="id") == ["1001"]
    assert '"id" holds values such as "1001", and no words to judge.' in caplog.text


# Ratings


def sides(path):
    labelled = read_labelled(path, known=THREE)
    return dict(zip(labelled.texts, labelled.targets.tolist(), strict=True))


@pytest.mark.parametrize("slip", ["6", "55", "#REF!"])
@pytest.mark.parametrize("copies", [1, 40])
def test_one_slip_among_five_star_labels_is_left_out(save, slip, copies):
    path = save(lines("text,rating", *["awful,1", "middling,3", "fine,4", "lovely,5"] * copies, f"slip,{slip}"))
    assert sides(path) == {"awful": 0, "middling": 1, "fine": 2, "lovely": 2}
    assert read_labelled(path).labels == LabelSet(("1", "3", "4", "5"), (-1, 0, 0.5, 1))


@pytest.mark.parametrize(
    "spellings",
    [
        ("1分", "3分", "5分"),
        ("2/10", "5/10", "8/10"),
        ("2分", "6分", "10分"),
        ("1星", "6/10", "4 out of 5"),
        ("2", "6", "9"),
    ],
)
def test_labels_and_stars_are_read_alike(save, spellings):
    path = save(lines("text,评分", *map(",".join, zip(OTHERS, spellings, strict=True))))
    stars = read_stars(Counter(spellings), "").stars
    assert list(sides(path).values()) == [0, 1, 2]
    assert [(stars[each] >= 3) + (stars[each] > 3) for each in spellings] == [0, 1, 2]


def test_a_rare_sixth_class_is_no_slip(save):
    rows = [f"some words,{label}" for label in [*"12345" * 20, "6"]]
    assert read_labelled(save(lines("text,label", *rows))).labels == LabelSet(tuple("123456"), None)


# Limits


@pytest.mark.parametrize(("name", "line"), [("a.csv.gz", "id,text"), ("a.jsonl.gz", '{"text": "good"}')])
def test_a_line_past_the_limit_is_refused(save, monkeypatch, name, line):
    monkeypatch.setattr(decoding, "MAX_LINE_CHARACTERS", 100)
    with pytest.raises(BaobianError, match=r"Line 3 of .* has over 100 characters"):
        texts(save(gzip.compress(lines(line, line, "a" * 101).encode()), name))
    with pytest.raises(BaobianError, match="standard input has over 100 characters"):
        piped(b"a" * 1000, 30)


@pytest.mark.parametrize("cell", ["", "a", '"a"'])
def test_too_many_columns_are_refused_before_the_rest_is_read(save, monkeypatch, cell):
    monkeypatch.setattr(decoding, "MAX_LINE_CHARACTERS", 100_000)
    with pytest.raises(BaobianError, match="over 16,000 columns"):
        texts(save(lines("id,text", *["1,good"] * 300, ",".join([cell] * 20_000), "a" * 100_001)))


def test_a_spreadsheets_padding_is_within_the_limit(save):
    assert texts(save(lines("id,text", "1,good" + "," * 16_382))) == ["good"]
