"""`Analyzer.opinions` and `emotion`, with the models that ship."""

import dataclasses
import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import Analyzer, BaobianError, Opinion
from baobian.aspects import load_set
from baobian.model.runtime import Graph
from baobian.opinions.vectors import directions
from baobian.server.tasks import Task, answer_all
from baobian.text import intake
from baobian.text.subwords import SubwordTokeniser
from bundling.corpora import read_set

FORMAT_1 = Path(__file__).parents[1] / "model" / "formats" / "1"
TEXT = "A gorgeous screen let down by a feeble battery"
PIECES = [
    *["味道", "不错", "但是", "物流", "太贵", "服務", "很", "@小王", "price", "was", "isn't", "great", "AWFUL"],
    *["&amp;", "<br>", "\\n", "http://a.cn/x", "İ", "ﬁ", "…", "\ud800", "\u200b", "😀", *" \n，。：:()【】?.、"],
]
MISREAD = pytest.mark.xfail(strict=True, reason="the bundled encoder misreads it; docs/aspects.md lists the kinds")


@pytest.fixture(scope="module")
def analyzer():
    return Analyzer.load()


def judged(analyzer, text):
    return {
        (None if each.term_start is None else text[each.term_start : each.term_end], each.prediction.label)
        for each in analyzer.opinions(text)
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "My flight was cancelled and they lost my suitcase",
            {("flight", "negative"), ("suitcase", "negative")},
            marks=MISREAD,
        ),
        ("The seat was cramped and would not recline", {("seat", "negative")}),
        pytest.param(TEXT, {("screen", "positive"), ("battery", "negative")}, marks=MISREAD),
        ("前台很热情房间却脏得要命", {("前台", "positive"), ("房间", "negative")}),
        ("It died by lunchtime", {(None, "negative")}),
        ("Great pizza and awful soup", {("pizza", "positive"), ("soup", "negative")}),
        ("物流很快，包装太差", {("物流", "positive"), ("包装", "negative")}),
        ("Way too expensive", {(None, "negative")}),
        ("静音效果：很满意", {("静音效果", "positive")}),
        pytest.param("洗了六次也不起球", {(None, "positive")}, marks=MISREAD),
        ("The meeting is on Wednesday at three.", set()),
    ],
)
def test_each_thing_gets_its_own_side(analyzer, text, expected):
    assert judged(analyzer, text) == expected


def test_the_loser_of_a_comparison_is_blamed_and_the_winner_is_not(analyzer):
    blamed = {term for term, label in judged(analyzer, "Kelby is far worse than Norvo") if label == "negative"}
    assert blamed == {"Kelby"}


@MISREAD
def test_a_former_product_is_known_for_another(analyzer):
    (reading,) = analyzer.reader.read(["My old one had a terrible battery; this one lasts for days"])
    assert [(each.opinion.prediction.label, each.other > 0.5) for each in reading.findings] == [
        ("negative", True),
        ("positive", False),
    ]


def test_offsets_index_the_callers_string(analyzer):
    text = "  @小王 &amp; http://a.cn/x\u200b The <b>ＳＣＲＥＥＮ</b> is awful."
    (opinion,) = analyzer.opinions(text)
    assert isinstance(opinion, Opinion)
    assert (text[opinion.term_start : opinion.term_end], text[opinion.start : opinion.end]) == ("ＳＣＲＥＥＮ", "awful")
    with pytest.raises(dataclasses.FrozenInstanceError):
        opinion.start = 0


@pytest.mark.slow
def test_an_opinion_is_found_once_wherever_it_stands_in_a_long_text(analyzer):
    facts = [f"Parcel {number} left on day {number + 1}." for number in range(60)]
    for index in range(22, 38, 2):  # on either side of where two windows meet
        text = " ".join([*facts[:index], "The courier was extremely rude.", *facts[index:]])
        rude = [each for each in analyzer.opinions(text) if "rude" in text[each.start : each.end]]
        assert [text[each.term_start : each.term_end] for each in rude] == ["courier"]


def test_a_result_does_not_depend_on_its_batch(analyzer):
    texts = [row.text for language in ("zh", "en") for row in read_set(None, f"teaching/{language}", "dev")[::60]]
    for together, alone in zip(analyzer.opinions_many(texts), map(analyzer.opinions, texts), strict=True):
        assert [dataclasses.astuple(each)[:4] for each in together] == [dataclasses.astuple(each)[:4] for each in alone]
        scores = [each.prediction.score for each in alone]
        assert [each.prediction.score for each in together] == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize("model", ["balanced", "accurate", "fast", FORMAT_1])
def test_one_pass_gives_the_verdict_that_predict_gives(model):
    texts = [row.text for row in read_set(None, "teaching/en", "dev")[::60]] + ["", "Fine, I guess. " + "1 2 " * 150]
    analyzer = Analyzer.load(model)
    for (together, _), alone in zip(analyzer.read_many(texts), analyzer.predict_many(texts), strict=True):
        assert (together.probabilities, together.flags) == (pytest.approx(alone.probabilities, abs=1e-5), alone.flags)


@pytest.mark.parametrize("entry", ["predict", "score", "server"])
def test_a_text_is_normalised_tokenised_and_encoded_once(entry, baobian, tmp_path, monkeypatch):
    text, calls = "The quality is awful", Counter()

    def counted(function, name):
        return lambda *arguments: calls.update([name] * (text in str(arguments))) or function(*arguments)

    def run(graph, windows, names, original=Graph._run):
        calls["encoded"] += len(windows) * (names != ["about"])  # those are the aspects' own terms
        return original(graph, windows, names)

    monkeypatch.setattr(intake, "normalise", counted(intake.normalise, "normalised"))
    monkeypatch.setattr(SubwordTokeniser, "_prepared", counted(SubwordTokeniser._prepared, "tokenised"))
    monkeypatch.setattr(Graph, "_run", run)
    options = "--model", "accurate", "--aspect-set", "general", "--emotion"
    if entry == "predict":
        baobian("predict", *options, "--opinions", text)
    elif entry == "score":
        (tmp_path / "in.csv").write_text(f"text\n{text}\n")
        baobian("score", tmp_path / "in.csv", "-o", tmp_path / "out.csv", *options)
    else:
        answer_all(Analyzer.load("accurate"), [Task(text, True, load_set("general"), opinions=True, emotion=True)])
    assert calls == {"normalised": 1, "tokenised": 1, "encoded": 1}


@pytest.mark.parametrize("model", ["fast", FORMAT_1])
def test_every_model_has_the_same_opinions_and_emotion(analyzer, model):
    other = Analyzer.load(model)
    assert (other.opinions(TEXT), other.emotion(TEXT)) == (analyzer.opinions(TEXT), analyzer.emotion(TEXT))


def test_a_text_that_is_not_scored_has_neither(analyzer):
    texts = [None, " ", "此用户没有填写评价。", "物流很慢" * 30_000, "Очень плохой товар"]
    assert analyzer.opinions_many(texts) == [[]] * len(texts)
    assert analyzer.emotion_many(texts) == analyzer.predict_many(texts)
    assert analyzer.opinions_many([]) == analyzer.emotion_many([]) == []
    with pytest.raises(BaobianError, match="Call opinions"):
        analyzer.opinions_many("one text")


def test_plain_emotions_get_their_labels(analyzer):
    texts = {
        "气死我了，再也不买了": "anger",
        "I'm terrified that it will catch fire": "fear",
        "今天太开心了！": "joy",
        "I miss her so much, I can't stop crying": "sadness",
        "Wow, I can't believe that happened!": "surprise",
        "会议定在周三下午三点": "none",
    }
    assert [each.label for each in analyzer.emotion_many(list(texts))] == list(texts.values())


def test_phrases_on_one_subject_are_near_in_either_language(analyzer):
    battery, 电池, delivery, 快递 = directions(analyzer.reader.embed(["battery", "电池", "delivery", "快递"]))
    assert min(battery @ 电池, delivery @ 快递) > max(battery @ delivery, 电池 @ 快递) + 0.3


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_spans_within_it_in_reading_order(analyzer, text):
    opinions = analyzer.opinions(text)
    assert [each.start for each in opinions] == sorted(each.start for each in opinions)
    for each in opinions:
        assert 0 <= each.start < each.end <= len(text)
        assert each.term_start is each.term_end is None or 0 <= each.term_start < each.term_end <= len(text)
    for each in analyzer.aspects(text):
        assert 0 <= each.start <= each.term_start < each.term_end <= each.end <= len(text)


def test_the_commands_give_them(baobian, tmp_path):
    printed = json.loads(baobian("predict", "--opinions", "--emotion", "--json", TEXT).out)
    assert {TEXT[each["term_start"] : each["term_end"]] for each in printed["opinions"]} == {"screen", "battery"}
    assert printed["emotion"]["label"] == Analyzer.load().emotion(TEXT).label
    assert baobian("predict", "--opinions", "物流太慢").out.splitlines()[1].endswith("  物流: 太慢")
    (tmp_path / "in.csv").write_text("text\n今天太开心了！\n气死我了，再也不买了\n", encoding="utf-8")
    baobian("score", tmp_path / "in.csv", "-o", tmp_path / "out.jsonl", "--emotion")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines())
    assert [row["emotion"] for row in rows] == ["joy", "anger"]
