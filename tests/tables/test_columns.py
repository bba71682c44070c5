import pytest

from baobian import BaobianError
from baobian.reviews import TableOptions, open_reviews, read_labelled

REPLY = "亲，非常感谢您的支持与厚爱，您的满意是我们最大的动力"


def texts(path, *columns):
    return [text for _, text in open_reviews(path, TableOptions(text=columns))]


@pytest.mark.parametrize(
    "other", ["商家回复", "商品标题", "手机型号", "Developer Reply Text", "replyContent", "Seller comment"]
)
@pytest.mark.parametrize("review", ["评论内容", "问题1"])
def test_long_text_that_is_not_the_review_is_never_taken(save, other, review):
    assert texts(save(f"id,{other},{review}\n1,{REPLY},太慢了\n2,{REPLY}！,很好用\n")) == ["太慢了", "很好用"]


def test_a_reply_is_not_taken_even_when_nothing_else_is_text(save):
    with pytest.raises(BaobianError, match="Name the column with text="):
        texts(save(f"id,商家回复\n1,{REPLY}\n"))


@pytest.mark.parametrize("header", ["初评,追评", "Review Title,Review Text", "Negative_Review,Positive_Review"])
def test_the_parts_of_a_review_are_joined_without_placeholders(save, caplog, header):
    path = save(f"id,{header}\n1,还行,裂了\n2,No Negative,很好\n3,此用户没有填写评论!,空\n4,,\n")
    assert texts(path) == ["还行\n裂了", "很好", "此用户没有填写评论!", ""]
    assert 'text from "{}" and "{}"'.format(*header.split(",")) in caplog.text


def test_a_name_misleads_less_than_content(save):
    assert texts(save("comments,评价,内容\n3,好评,送得快\n0,差评,洒了\n")) == ["送得快", "洒了"]


def test_ids_links_and_repeated_names_are_not_prose(save):
    rows = [f"A{n}X9,https://example.com/{n},Large blue ceramic mug,It broke on day {n} already" for n in range(9)]
    assert texts(save("\n".join(["a,b,c,d", *rows])))[0] == "It broke on day 0 already"


def test_a_tie_lists_the_columns_and_the_flag_settles_it(save):
    path = save("编号,问题1,问题2\n1,房间很干净,早餐太少了\n2,位置很方便,隔音不太好\n")
    with pytest.raises(BaobianError, match=r'two columns .* "问题1" and "问题2".\nChoose one with text=.问题1'):
        texts(path)
    assert texts(path, "3", "问题1")[0] == "早餐太少了\n房间很干净"


def test_columns_of_one_name_are_chosen_by_number(save):
    with pytest.raises(BaobianError, match="text=1 or text=2"):
        texts(save("text,text\ngood,bad\n"), "text")


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("text,sentiment,label,stars\na b,good,neg,5\nc d,bad,pos,1", ("neg", "pos")),
        ("text,stars,判断\n很慢,5,差评\n很快,1,好评", ("差评", "好评")),
        ("id,text,Rating\n7,a b,1\n8,c d,5", ("1", "5")),
        ("0\ttoo slow for me\n1\tright on time", ("0", "1")),
        ("text,mood\na b,angry\nc d,calm", ("angry", "calm")),
    ],
)
def test_the_label_column_is_found(save, content, names):
    assert read_labelled(save(content)).labels.names == names


def test_two_columns_of_verdicts_are_a_tie(save):
    with pytest.raises(BaobianError, match="label='first'"):
        read_labelled(save("text,first,second\na b,pos,neg\nc d,neg,neg\n"))


def test_a_review_is_joined_as_it_was_written_whatever_the_order_of_columns(save):
    assert texts(save("追评,评论,评论标题\n裂了,还行,杯子\n")) == ["杯子\n还行\n裂了"]
