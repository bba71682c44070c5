import json
import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from baobian import BaobianError
from baobian.model.folder import load_tokeniser, open_folder, write_folder
from baobian.model.manifest import Manifest, Network, Provenance
from baobian.text.parsed import ParsedTokeniser
from baobian.text.parser import Parser
from baobian.text.settings import TextSettings
from baobian.text.vocabulary import Vocabulary
from tests.tiny_parser import make_tiny_parser

pytestmark = pytest.mark.slow

SETTINGS = TextSettings(tokeniser="parsed")
ENGLISH = ["The food was good. We love it!", "The film was bad."]
CHINESE = ["外卖很快,味道也不错。", "iPhone 的电池太差了"]


@pytest.fixture(autouse=True)
def caches(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "caches"))
    return tmp_path / "caches"


@pytest.fixture
def pipeline(tmp_path):
    return make_tiny_parser(tmp_path / "pipeline")


@pytest.fixture(scope="module")
def parser(tmp_path_factory):
    return Parser(str(make_tiny_parser(tmp_path_factory.mktemp("pipeline"))))


@pytest.fixture
def parsed_texts(monkeypatch):
    """Every text that reaches spaCy."""
    seen, parse = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda self, texts: seen.extend(texts) or parse(self, texts))
    return seen


def fitted(parser, texts=ENGLISH, **options):
    tokeniser = ParsedTokeniser(SETTINGS, parser, **options)
    features = list(tokeniser.features(texts))
    tokeniser.vocabularies = {
        name: Vocabulary.commonest(Counter(value for text in features for value in text[name])) for name in features[0]
    }
    return tokeniser


def saved(tokeniser, folder):
    manifest = Manifest(
        labels=("bad", "good"),
        polarities=None,
        text=SETTINGS,
        parser=tokeniser.pipeline,
        networks={"only": Network(graph="only.onnx", architecture="samf-bilstm", recipe={}, window=8)},
        uncertain_below=0.5,
        provenance=Provenance(data=[], seed=0, libraries={}),
    )
    write_folder(folder, manifest, {**tokeniser.files(), "only.onnx": b""})
    return open_folder(folder)


def rewrite_meta(pipeline, **fields):
    meta = pipeline / "meta.json"
    meta.write_text(json.dumps(json.loads(meta.read_text()) | fields))


def test_features_are_the_pipelines_own(parser):
    tokeniser = fitted(parser)
    assert list(tokeniser.features(["The film was bad."])) == [
        {
            "words": ["the", "film", "was", "bad", "."],
            "tags": ["DT", "NN", "VB", "JJ", "PU"],
            "relations": ["det", "nsubj", "ROOT", "acomp", "punct"],
        }
    ]
    assert list(tokeniser.sizes) == ["words", "tags", "relations", "sentence_starts"]
    assert tokeniser.encode(ENGLISH)[0][:, 3].tolist() == [1, 0, 0, 0, 0, 1, 0, 0, 0]


def test_stop_words_go_after_parsing_and_sentences_keep_their_starts(parser):
    tokeniser = fitted(parser, stopwords=["the", "We"])
    assert next(tokeniser.features(ENGLISH))["tags"] == ["NN", "VB", "JJ", "PU", "VB", "PR", "PU"]
    assert tokeniser.encode(ENGLISH)[0][:, 3].tolist() == [1, 0, 0, 0, 1, 0, 0]
    assert next(tokeniser.features(["the"]))["words"] == ["the"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(text=st.text() | st.text("ab 好.!\n&;<>İ\ud800"))
def test_any_text_gives_one_row_of_ids_for_each_token(parser, text):
    tokeniser = fitted(parser)
    normalised, tokens = tokeniser.normalise(text), tokeniser.tokens(text)
    (ids,) = tokeniser.encode([normalised])
    assert ids.shape == (max(len(tokens), 1), 4)
    assert (ids < list(tokeniser.sizes.values())).all()
    assert "".join(token.text for token in tokens) == normalised.replace(" ", "")


def test_an_endless_word_is_cut_and_keeps_its_offsets(parser):
    (parse,) = parser.parse(["x" * 450 + " good"])
    assert parse.spans == [(0, 200), (200, 400), (400, 450), (451, 455)]


def test_a_parse_depends_on_neither_its_batch_nor_other_threads(parser):
    texts = [*ENGLISH, "good", "", "we love the food " * 600, "bad . the film !"]
    alone = [next(parser.parse([text])) for text in texts]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: list(parser.parse(texts)), range(3))) == [alone] * 3


def test_a_second_run_parses_only_new_texts(pipeline, parsed_texts):
    first = list(fitted(Parser(str(pipeline)), ENGLISH * 2, keep_parses=True).features(ENGLISH))
    second = list(fitted(Parser(str(pipeline)), [*ENGLISH, "new"], keep_parses=True).features(ENGLISH))
    assert parsed_texts == [*ENGLISH, "new"]
    assert first == second == list(fitted(Parser(str(pipeline))).features(ENGLISH))


def test_a_changed_pipeline_parses_again(pipeline, parsed_texts):
    fitted(Parser(str(pipeline)), keep_parses=True)
    rewrite_meta(pipeline, description="The same name and version")
    fitted(Parser(str(pipeline)), keep_parses=True)
    assert parsed_texts == ENGLISH * 2


def test_a_damaged_cache_costs_only_time(parser, caches, parsed_texts, caplog):
    expected = list(fitted(parser, keep_parses=True).features(ENGLISH))
    (file,) = caches.rglob("*.sqlite")
    file.write_bytes(b"damaged" * 99)
    assert list(fitted(parser, keep_parses=True).features(ENGLISH)) == expected
    assert parsed_texts == ENGLISH * 2
    assert caplog.text.count(str(file)) == 1


def test_a_saved_tokeniser_gives_the_same_ids_and_writes_nothing(parser, tmp_path, caches):
    tokeniser = fitted(parser, stopwords=["the"])
    loaded = load_tokeniser(*saved(tokeniser, tmp_path / "model"))
    assert [ids.tolist() for ids in loaded.encode(ENGLISH)] == [ids.tolist() for ids in tokeniser.encode(ENGLISH)]
    assert not caches.exists()


def test_a_model_whose_pipeline_has_gone_says_how_to_get_it(pipeline, tmp_path):
    model = saved(fitted(Parser(str(pipeline))), tmp_path / "model")
    moved = pipeline.rename(tmp_path / "moved")
    with pytest.raises(BaobianError, match=r"(?s)en_tiny 1\.0\.0.*spacy download en_tiny.*parser="):
        load_tokeniser(*model)
    assert load_tokeniser(*model, str(moved)).pipeline.folder == str(moved)


@pytest.fixture
def installed(pipeline, tmp_path, monkeypatch):
    """The data folder of a copy of `pipeline`, installed as a package."""
    package, record = tmp_path / "site/en_tiny", tmp_path / "site/en_tiny-1.0.0.dist-info"
    folder = shutil.copytree(pipeline, package / "en_tiny-1.0.0")
    (package / "__init__.py").touch()
    record.mkdir()
    (record / "METADATA").write_text("Name: en_tiny\nVersion: 1.0.0\n")
    (record / "entry_points.txt").write_text("[spacy_models]\nen_tiny = en_tiny\n")
    monkeypatch.syspath_prepend(package.parent)
    yield folder
    sys.modules.pop("en_tiny", None)


def test_a_model_does_not_say_where_its_pipeline_was_installed(installed, tmp_path):
    model = saved(fitted(Parser("en_tiny")), tmp_path / "model")
    assert json.loads((tmp_path / "model/manifest.json").read_bytes())["parser"]["folder"] == "en_tiny"
    assert load_tokeniser(*model).pipeline.folder == str(installed)


def test_a_model_tries_the_option_then_the_folder_then_the_name(pipeline, installed, tmp_path):
    model = saved(fitted(Parser(str(pipeline))), tmp_path / "model")
    assert load_tokeniser(*model, str(installed.parent)).pipeline.folder == str(installed)
    assert load_tokeniser(*model).pipeline.folder == str(pipeline)
    shutil.rmtree(pipeline)
    assert load_tokeniser(*model).pipeline.folder == str(installed)


def test_another_version_may_stand_in_but_not_another_language(pipeline, tmp_path, caplog):
    model = saved(fitted(Parser(str(pipeline))), tmp_path / "model")
    rewrite_meta(pipeline, version="2.0.0")
    load_tokeniser(*model)
    assert "trained with en_tiny 1.0.0 and is parsing with en_tiny 2.0.0" in caplog.text
    with pytest.raises(BaobianError, match="zh_tiny parses another language"):
        load_tokeniser(*model, str(make_tiny_parser(tmp_path / "chinese", "zh")))


@pytest.mark.parametrize(("language", "right", "wrong"), [("en", ENGLISH, CHINESE), ("zh", CHINESE, ENGLISH)])
def test_training_needs_a_parser_of_the_texts_language(tmp_path, language, right, wrong):
    source = str(make_tiny_parser(tmp_path, language))
    assert Parser.for_training([*right, wrong[0]], source).pipeline.language == language
    with pytest.raises(BaobianError, match=f"{language}_tiny parses another language"):
        Parser.for_training([*wrong, right[0]], source)


@pytest.mark.parametrize("source", ["en_core_web_typo", "no/such/folder", "numpy"])
def test_a_missing_pipeline_is_named(source):
    with pytest.raises(BaobianError, match=f"(?s){source} is neither.*spacy download"):
        Parser(source)


def test_a_damaged_pipeline_is_named(pipeline):
    (pipeline / "parser/model").write_bytes(b"cut")
    with pytest.raises(BaobianError, match="can't be loaded"):
        Parser(str(pipeline))


def test_a_pipeline_without_a_parser_is_refused(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(BaobianError, match="lacks a tagger or a dependency parser"):
        Parser(str(tmp_path))


@pytest.mark.real_parsers
@pytest.mark.skipif("BAOBIAN_TEST_PIPELINES" not in os.environ, reason="BAOBIAN_TEST_PIPELINES is not set")
@pytest.mark.parametrize(
    ("name", "text", "subject"),
    [
        ("en_core_web_sm", "The soup was cold. We won't order here again.", ("soup", "NN", "nsubj")),
        ("zh_core_web_sm", "这家店的服务很好。我们明天还会再来。", ("服务", "NN", "nsubj")),
    ],
)
def test_real_pipelines(name, text, subject):
    folder = next(Path(os.environ["BAOBIAN_TEST_PIPELINES"]).rglob(name))
    parser = Parser.for_training([text], str(folder))
    tokeniser = fitted(parser, [text])
    assert subject in zip(*next(tokeniser.features([text])).values(), strict=True)
    assert tokeniser.encode([text])[0][:, 3].sum() == 2

    texts = [text[start:end].strip() for start in range(0, 9, 2) for end in range(10, 50, 4)]
    texts += [*ENGLISH, *CHINESE, "👍🏽 \ufffd 3.5元", ""]
    assert list(parser.parse(texts)) == [next(parser.parse([text])) for text in texts]
