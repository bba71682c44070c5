import pytest

from baobian import BaobianError
from baobian.cli.options import parse_label_map
from baobian.reviews import LabelSet, TableOptions, read_labelled
from baobian.tables.labels import read_labels

THREE = LabelSet(("negative", "neutral", "positive"), (-1.0, 0.0, 1.0))
TWO = LabelSet(("差评", "好评"), (-1.0, 1.0))


def targets(spellings, **options):
    reading = read_labels(dict.fromkeys(spellings, 1), **options)
    return [reading.targets[spelling] for spelling in spellings]


def test_synonyms_merge_under_the_commonest_spelling():
    reading = read_labels({"Positive ": 5, "positive": 2, "pos": 1, "好评": 1, "NEG": 3, "负面": 1})
    assert reading.labels == LabelSet(("NEG", "Positive"), (-1.0, 1.0))
    assert list(reading.targets.values()) == [1, 1, 1, 1, 0, 0]


@pytest.mark.parametrize(
    ("spellings", "polarities"),
    [
        (["0", "1.0"], (-1, 1)),
        (["-1", "0", "+1"], (-1, 0, 1)),
        (["1", "2", "3", "4", "5"], (-1, -0.5, 0, 0.5, 1)),
        (["很差", "还行", "力荐"], (-1, 0, 1)),
        (["0", "1", "2"], None),
        (["angry", "calm"], None),
    ],
)
def test_labels_are_ordered_only_where_their_order_is_known(spellings, polarities):
    assert read_labels(dict.fromkeys(reversed(spellings), 1)).labels == LabelSet(tuple(spellings), polarities)


@pytest.mark.parametrize(
    ("spellings", "known", "expected"),
    [
        (["正面", "Neg.", "中评"], THREE, [2, 0, 1]),
        (["1", "0"], THREE, [2, 0]),
        (["1", "2.0", "3", "4", "5"], THREE, [0, 0, 1, 2, 2]),
        (["1星", "sml-str30", "4.0 out of 5 stars"], THREE, [0, 1, 2]),
        (["1", "3", "5"], TWO, [0, None, 1]),
        (["Calm", "angry", ""], LabelSet(("angry", "calm"), None), [1, 0, None]),
    ],
)
def test_a_files_labels_are_matched_to_a_models(spellings, known, expected):
    assert targets(spellings, known=known) == expected


def test_zero_stars_are_unrated_and_ten_is_a_scale():
    assert targets(["0", "2", "6", "10"], known=THREE, rating=True) == [None, 0, 1, 2]


def test_zero_one_two_needs_a_map():
    with pytest.raises(BaobianError, match="label_map="):
        targets(["0", "1", "2"], known=THREE)
    assert targets(["0", "1", "2.0"], known=THREE, label_map=parse_label_map(["0=neutral，1=pos", "2="])) == [
        1,
        2,
        None,
    ]
    with pytest.raises(BaobianError, match="Write pairs"):
        parse_label_map(["0:neg"])


def test_rows_without_a_text_or_a_label_are_left_out_and_counted(save, caplog):
    rows = ["很快,pos", ",pos", "此用户没有填写评论!,pos", "还行,", "slid,over,there", "很慢,neg"]
    labelled = read_labelled(save("\n".join(["text,label", *rows])))
    assert (labelled.texts, labelled.targets.tolist()) == (["很快", "很慢"], [1, 0])
    assert labelled.labels.names == ("neg", "pos")
    assert "Left out 4 rows: 1 empty, 1 placeholder, 1 with no label to use, 1 damaged." in caplog.text


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\na,pos\nb,Positive\n", {}, "one label"),
        ("text,label\na,\nb,\n", {}, "both a text and a label"),
        ("text\na\nb\n", {}, "looks like labels"),
        ("text,label\n" + "".join(f"a,{n}\n" for n in range(200)), {}, "200 different values"),
        ("text,label\na,0\nb,1\n", {"label_map": "0=neg"}, "takes a mapping"),
    ],
    ids=["one", "blank", "absent", "many", "map"],
)
def test_unusable_labels_are_refused(save, content, options, message):
    with pytest.raises(BaobianError, match=message):
        read_labelled(save(content), TableOptions.of(**options))
