from dataclasses import FrozenInstanceError
from itertools import pairwise
from math import isfinite

import msgspec
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import Analyzer, Explanation, Prediction, Span
from baobian.cli import main
from baobian.nn.layers.embedding import TokenEmbedding
from baobian.nn.samf.document import SamfBilstmD
from baobian.nn.samf.network import SamfBilstm
from baobian.text.parsed import ParsedTokeniser
from baobian.text.parser import Parser
from baobian.text.settings import TextSettings
from baobian.text.vocabulary import Vocabulary
from baobian.training.export import export_graph
from tests.tiny_parser import make_tiny_parser

PIECES = [
    "好吃",
    "wonderful",
    "slow",
    "n't",
    " ",
    ",",
    "。",
    "…",
    "½",
    "ﷺ",
    "&amp;",
    "<br>",
    "@bob",
    "\ud800",
    "\u200b",
]
any_text = st.lists(st.sampled_from(PIECES) | st.characters(exclude_categories=[]), max_size=20).map("".join)


@pytest.fixture(scope="module", params=["words", "characters", "subwords"])
def analyzer(request, adding_models):
    return Analyzer.load(adding_models[request.param])


def test_spans_are_words_whatever_the_models_tokens(analyzer):
    text = "外賣好吃，Wonderful but slow!"
    explanation = analyzer.explain(text)
    assert explanation.prediction == analyzer.predict(text)
    assert [span.text for span in explanation.spans] == ["外賣", "好吃", "Wonderful", "but", "slow"]
    assert [span.weight for span in explanation.spans] == pytest.approx([0, 3, 4, 0, -1], abs=1e-5)
    assert explanation.attention == {}


def test_a_word_of_the_models_dictionary_is_one_span(adding_models):
    assert [span.text for span in Analyzer.load(adding_models["words"]).explain("slow Wi-Fi").spans] == [
        "slow",
        "Wi-Fi",
    ]


@pytest.mark.parametrize(
    ("text", "flag"),
    [(None, "empty"), ("http://a.cn/b", "empty"), ("此用户没有填写评论", "placeholder"), ("a" * 100_001, "too_long")],
    ids=["missing", "link", "placeholder", "long"],
)
def test_unscored_texts_have_no_spans(analyzer, text, flag):
    assert analyzer.explain(text) == Explanation(Prediction(flags=(flag,)), spans=())


def test_a_number_is_explained_as_its_text(analyzer):
    assert analyzer.explain(666).spans == (Span("666", 0, 3, 0.0),)


def test_an_explanation_is_frozen(analyzer):
    explanation = analyzer.explain("slow")
    with pytest.raises(FrozenInstanceError):
        explanation.spans = ()
    with pytest.raises(FrozenInstanceError):
        explanation.spans[0].weight = 0


@settings(derandomize=True, deadline=None, database=None)
@given(text=any_text)
def test_spans_of_any_text_are_its_own_and_in_order(analyzer, text):
    explanation = analyzer.explain(text)
    assert explanation.prediction == analyzer.predict(text)
    assert bool(explanation.spans) == (explanation.prediction.label is not None)
    assert all(span.text == text[span.start : span.end] != "" and isfinite(span.weight) for span in explanation.spans)
    assert all(left.end <= right.start for left, right in pairwise(explanation.spans))


@pytest.fixture(scope="module")
def samf(write_model, tmp_path_factory):
    """Makes an untrained SAMF network, and its folder with a window of five tokens."""
    tokeniser = ParsedTokeniser(
        TextSettings(tokeniser="parsed"), Parser(str(make_tiny_parser(tmp_path_factory.mktemp("p"))))
    )
    entries = {"words": ["the", "food", "good"], "tags": ["NN", "JJ"], "relations": ["ROOT"]}
    tokeniser.vocabularies = {name: Vocabulary(values) for name, values in entries.items()}

    def make(architecture):
        torch.manual_seed(0)
        network = architecture.build(TokenEmbedding(tokeniser.sizes, 4), 2).eval()
        graph = export_graph(network, tokeniser.encode(["the food was good. we love it!"]), 5).SerializeToString()
        recipe = {"network": msgspec.to_builtins(architecture)}
        return network, tokeniser, write_model(tokeniser, graph, recipe=recipe, window=5, parser=tokeniser.pipeline)

    return make


@pytest.mark.slow
@pytest.mark.parametrize(
    "architecture",
    [SamfBilstm(hidden=4), SamfBilstmD(hidden=4, channels=("relations", "tags"))],
    ids=["samf", "samf-d"],
)
def test_samf_gives_each_channels_attention_across_windows(samf, architecture, capsys):
    network, tokeniser, folder = samf(architecture)
    text = "<p>The food was ｇood. We love the food!"
    attention = Analyzer.load(folder).explain(text).attention

    windows = torch.tensor(tokeniser.encode([tokeniser.normalise(text)])[0]).long().reshape(2, 5, -1)
    expected = network.outputs(windows, torch.ones(2, 5, dtype=torch.bool))["attention"].detach().flatten(0, 1) / 2
    assert tuple(attention) == architecture.channels
    for spans, weights in zip(attention.values(), expected.T, strict=True):
        assert " ".join(text[span.start : span.end] for span in spans) == "The food was ｇood . We love the food !"
        np.testing.assert_allclose([span.weight for span in spans], weights, atol=1e-6)
        assert sum(span.weight for span in spans) == pytest.approx(1)

    with pytest.raises(SystemExit, match="0"):
        main(["explain", text, "--model", folder])
    rows = capsys.readouterr().out.partition("Attention\n")[2].splitlines()
    assert tuple(row.split()[0] for row in rows) == architecture.channels


@pytest.mark.slow
def test_samf_without_attention_is_explained_like_any_model(samf):
    *_, folder = samf(SamfBilstm(hidden=4, attention=False))
    explanation = Analyzer.load(folder).explain("good food")
    assert (len(explanation.spans), explanation.attention) == (2, {})
