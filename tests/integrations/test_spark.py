import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from pyspark.sql import SparkSession, functions

from baobian import Analyzer, BaobianError
from baobian.integrations import spark as integration
from baobian.integrations.spark import with_sentiment
from baobian.scoring import VERDICT_COLUMNS

pytestmark = pytest.mark.spark

TEXTS = [
    "外卖很快，味道也不错",
    None,
    "Well, it arrived.",
    " ",
    "此用户没有填写评论!",
    "Очень плохо",
    "the soup was awful",
]
FOLDER = Path(__file__).parents[1] / "model" / "formats" / "1"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.ui.enabled": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
            "spark.sql.execution.arrow.maxRecordsPerBatch": 1,  # so that some batches hold nothing but a null
        }
        with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


def assert_same(rows, predictions, prefix=""):
    for row, own in zip(rows, predictions, strict=True):
        expected = (own.label, own.confidence, own.score, ",".join(own.flags))
        assert tuple(row[prefix + name] for name in VERDICT_COLUMNS) == pytest.approx(expected, abs=1e-5)


def test_spark_gives_the_librarys_answers(spark):
    scored = with_sentiment(spark.createDataFrame(enumerate(TEXTS), "id int, text string"))
    assert scored.columns == ["id", "text", *VERDICT_COLUMNS]
    assert_same(scored.collect(), Analyzer.load().predict_many(TEXTS))


def test_a_folder_is_sent_to_the_executors(spark, tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "model")
    frame = spark.createDataFrame([(text, 1) for text in TEXTS], "`review.body` string, sentiment int").repartition(7)
    scored = with_sentiment(frame, "Review.Body", model=folder, prefix="new.")
    shutil.rmtree(folder)
    rows = scored.collect()
    assert len(rows) == len(TEXTS)
    assert_same(rows, Analyzer.load(FOLDER).predict_many(row["review.body"] for row in rows), "new.")


def test_a_worker_opens_a_folder_once_however_many_tasks_bring_it(spark, monkeypatch):
    opened, open_model = [], integration._Model.open
    monkeypatch.setattr(integration._Model, "open", lambda model: opened.append(model) or open_model(model))
    for _ in range(3):
        integration._verdicts(integration._ship(spark.range(1), FOLDER, None), pd.Series([b"good"]))
    assert len(opened) == 1


def test_a_filter_on_the_verdict_does_not_score_twice(spark):
    scored = with_sentiment(spark.createDataFrame(enumerate(TEXTS), "id int, text string"), model="fast")
    complaints = scored.where("sentiment = 'negative' and id = 6")
    assert [row.id for row in complaints.collect()] == [6]
    assert complaints._jdf.queryExecution().optimizedPlan().toString().count("ArrowEvalPython") == 1


def test_numbers_and_broken_bytes_are_text(spark):
    frame = spark.range(666, 667).withColumn("text", functions.lit(b"good \xff").cast("string"))
    analyzer = Analyzer.load("fast")
    for column, text in [(frame.id, "666"), ("text", "good \ufffd")]:
        assert_same(
            with_sentiment(frame, column, model="fast").select(*VERDICT_COLUMNS).collect(), [analyzer.predict(text)]
        )


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"text": "body"}, "no column"), ({}, "prefix"), ({"prefix": "p", "model": "fats"}, "not a model")],
)
def test_mistakes_are_caught_on_the_driver(spark, options, cause):
    with pytest.raises(BaobianError, match=cause):
        with_sentiment(spark.createDataFrame([], "text string, Sentiment string"), **options)
