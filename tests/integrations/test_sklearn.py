import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

from baobian import Analyzer, BaobianError
from baobian.integrations.sklearn import SentimentClassifier
from tests.toy_data import QUICK, SMALL, reviews

pytestmark = pytest.mark.slow

TEXTS, TARGETS = reviews().texts, reviews().targets
NAMES = np.array(["差评", "好评"])[TARGETS]  # sorted, the positive one comes first
FOLDS = StratifiedKFold(2, shuffle=True, random_state=0)


def small(**options):
    return SentimentClassifier(arch="cnn", settings=QUICK | SMALL["cnn"], **options)


@pytest.fixture(scope="module")
def fitted():
    return small().fit(pd.Series([*TEXTS, None], index=range(100, 173)), pd.Series([*NAMES, "好评"]))


def test_the_columns_follow_the_sorted_classes(fitted):
    assert list(fitted.classes_) == ["好评", "差评"]
    assert list(fitted.predict(["the soup was lovely", "the bed was awful"])) == ["好评", "差评"]
    good, blank = fitted.predict_proba(["the soup was lovely", ""])
    assert good[0] > 0.5
    assert good.sum() == pytest.approx(1)
    assert blank == pytest.approx([37 / 73, 36 / 73])


def test_a_pickle_predicts_elsewhere_without_torch(fitted, tmp_path):
    joblib.dump(fitted, tmp_path / "model.joblib")
    script = "import sys, joblib; print(joblib.load(sys.argv[1]).predict_proba(['bad'])[0, 0], 'torch' in sys.modules)"
    share, has_torch = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model.joblib"]).split()
    assert (float(share), has_torch) == (pytest.approx(fitted.predict_proba(["bad"])[0, 0]), b"False")


def test_it_saves_an_ordinary_folder_and_wraps_one(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    with pytest.raises(BaobianError, match="force=True"):
        fitted.save(tmp_path / "model")
    assert Analyzer.load(tmp_path / "model").predict("lovely").score > 0
    wrapped = SentimentClassifier(tmp_path / "model", train=False).fit(TEXTS, TARGETS)
    np.testing.assert_allclose(wrapped.predict_proba(TEXTS), fitted.predict_proba(TEXTS)[:, ::-1])


def test_a_clone_has_the_settings_and_no_model(fitted):
    assert clone(fitted).get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        clone(fitted).predict(["good"])


def test_a_grid_search_over_a_pipeline_finds_the_rate_that_learns():
    pipeline = make_pipeline(ColumnTransformer([("text", "passthrough", ["review"])]), small())
    grid = {"sentimentclassifier__learning_rate": np.array([1e-9, 1e-2])}
    search = GridSearchCV(pipeline, grid, cv=FOLDS, scoring="neg_log_loss", refit=False, error_score="raise")
    search.fit(pd.DataFrame({"id": range(len(TEXTS)), "review": TEXTS}), TARGETS)
    assert search.best_index_ == 1


def test_a_bundled_model_is_cross_validated_as_it_is():
    assert min(cross_val_score(SentimentClassifier("fast", train=False), TEXTS, NAMES, cv=FOLDS)) > 0.9


@pytest.mark.parametrize("names", [["差评", "好评"], ["negative", "positive"], [1, 0], [False, True]])
def test_an_ensembles_codes_are_matched_by_their_texts(names):
    y = np.array(names)[TARGETS]
    assert VotingClassifier([("ours", SentimentClassifier("fast", train=False))]).fit(TEXTS, y).score(TEXTS, y) > 0.9


def test_three_codes_are_matched_in_any_order():
    facts = [f"会议定在{day}下午三点" for day in ("周一", "周二", "周三", "周四", "周五")]
    voting = VotingClassifier([("ours", SentimentClassifier("fast", train=False))], voting="soft")
    voting.fit([*TEXTS, *facts], [*NAMES, *["中评"] * len(facts)])
    assert list(voting.predict(["the bed was awful", facts[0], "the bed was lovely"])) == ["差评", "中评", "好评"]


@pytest.mark.parametrize("texts", [["a", "b"], ["b", "a"], ["", ""]])
def test_without_evidence_zero_is_negative(texts):
    classifier = SentimentClassifier("fast", train=False).fit(texts, [0, 1])
    assert list(classifier.predict(["the bed was awful", "the bed was lovely"])) == [0, 1]


def test_training_starts_from_the_polarity_that_the_texts_show(tmp_path):
    praise_is_zero = 1 - TARGETS
    classifier = SentimentClassifier("fast", learning_rate=1e-9, epochs=1).fit(TEXTS, praise_is_zero)
    assert classifier.score(TEXTS, praise_is_zero) > 0.9
    classifier.save(tmp_path / "model")
    lovely = Analyzer.load(tmp_path / "model").predict("the bed was lovely")
    assert (lovely.label, lovely.score > 0) == ("0", True)


def test_a_random_state_gives_the_seed():
    first, again, other = (
        small(random_state=np.random.RandomState(seed), epochs=1).fit(TEXTS, NAMES).predict_proba(TEXTS)
        for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("train", [True, False])
def test_the_device_is_passed_on(train):
    with pytest.raises(BaobianError, match="abacus"):
        SentimentClassifier("fast", train=train, device="abacus").fit(TEXTS, NAMES)


def test_it_fine_tunes_a_bundled_model_for_any_labels():
    topics = [int("food" in text or "soup" in text) + 7 for text in TEXTS]
    assert SentimentClassifier("fast", learning_rate=0.01, epochs=8).fit(TEXTS, topics).score(TEXTS, topics) > 0.9


@pytest.mark.parametrize(
    ("texts", "labels", "train", "cause"),
    [
        (TEXTS, ["good"] * len(TEXTS), True, "one class"),
        (TEXTS, np.array(["Positive", "positive"])[TARGETS], True, "Merge them"),
        (TEXTS, np.array(["cats", "dogs"])[TARGETS], False, "labels that the model lacks"),
        (np.ones((len(TEXTS), 3)), TARGETS, True, "3 columns"),
        ([None] * len(TEXTS), TARGETS, True, "no text"),
        (TEXTS, pd.Series([None, *NAMES[1:]]), True, "no label in 1 row"),
    ],
)
def test_what_cannot_be_fitted_says_why(texts, labels, train, cause):
    with pytest.raises(BaobianError, match=cause):
        SentimentClassifier("fast", train=train).fit(texts, labels)


@pytest.mark.parametrize("column", [pd.Series, pl.Series, pa.array])
def test_predict_many_takes_a_column_and_its_results_make_a_frame(column):
    predictions = Analyzer.load("fast").predict_many(column([None] * 200 + ["Love it", "質量太差"]))
    assert list(pd.DataFrame(predictions)["label"].fillna("-"))[-3:] == ["-", "positive", "negative"]
    frame = pl.DataFrame(predictions, infer_schema_length=None)
    assert frame["label"].to_list()[-3:] == [None, "positive", "negative"]
    assert frame["probabilities"][-1] == predictions[-1].probabilities
