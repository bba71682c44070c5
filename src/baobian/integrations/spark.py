"""Score a Spark DataFrame."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from baobian.errors import BaobianError, require_extra

require_extra("spark", "Scoring on Spark")

import pandas as pd
from pyspark import Broadcast, TaskContext
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.functions import pandas_udf
from pyspark.sql.types import DoubleType, StringType, StructField, StructType

from baobian.analyzer import Analyzer
from baobian.formatting import listed
from baobian.integrations._serialized import SerializedModel
from baobian.model.folder import BUNDLED_NAMES
from baobian.scoring import VERDICT_COLUMNS

__all__ = ["with_sentiment"]

_TYPES = (StringType(), DoubleType(), DoubleType(), StringType())
_SCHEMA = StructType([StructField(*column) for column in zip(VERDICT_COLUMNS, _TYPES, strict=True)])
_KEPT_MODELS = 2
_loaded: dict["_Model", Analyzer] = {}  # a worker's process outlives its tasks


def with_sentiment(
    frame: DataFrame,
    text: str | Column = "text",
    *,
    model: str | os.PathLike[str] = "balanced",
    parser: str | None = None,
    prefix: str = "",
) -> DataFrame:
    """Add the columns of `baobian score`: `sentiment`, `sentiment_confidence`, `sentiment_score`, `sentiment_flags`.

    Args:
        frame: Its rows keep their order and partitions.
        text: The column of texts, or its name.
        model: A bundled model's name, or a folder on the driver, which is sent to the executors.
        parser: A spaCy pipeline on the executors, for a model that can't find its own.
        prefix: Goes before the new columns' names.
    """
    present = {name.lower() for name in frame.columns}  # Spark ignores case
    if isinstance(text, str) and text.lower() not in present:
        raise BaobianError(f"The frame has no column {listed([text])}.\nName one of {listed(frame.columns)}.")
    if taken := [prefix + name for name in VERDICT_COLUMNS if (prefix + name).lower() in present]:
        raise BaobianError(f'The frame already has {listed(taken)}.\nGive the new columns other names: prefix="new_".')
    shipped = _ship(frame, model, parser)

    def score(batches: Iterator[pd.Series]) -> Iterator[pd.DataFrame]:
        return (_verdicts(shipped, batch) for batch in batches)

    # Spark may compute a deterministic function again for each filter on its result.
    scorer = pandas_udf(score, _SCHEMA).asNondeterministic()  # type: ignore[call-overload]
    # Spark's strings can hold bytes that are not UTF-8, which Arrow would refuse as text.
    source = (frame[_quoted(text)] if isinstance(text, str) else text).cast("string").cast("binary")
    both = f"{prefix}{VERDICT_COLUMNS[0]}, as one value"
    columns = {prefix + name: functions.col(_quoted(both))[name] for name in VERDICT_COLUMNS}
    return frame.withColumn(both, scorer(source)).withColumns(columns).drop(both)


@dataclass(frozen=True)
class _Model:
    """`identity` is a bundled model's name, or a digest of the folder that `serialized` brings."""

    identity: str
    parser: str | None
    serialized: "Broadcast[SerializedModel] | None" = field(default=None, compare=False)

    def open(self) -> Analyzer:
        context = TaskContext.get()
        threads = context.cpus() if context else 1  # Spark has given the other cores to other tasks
        if self.serialized is None:
            return Analyzer.load(self.identity, parser=self.parser, threads=threads)
        return self.serialized.value.open(parser=self.parser, threads=threads)


def _ship(frame: DataFrame, model: str | os.PathLike[str], parser: str | None) -> _Model:
    if isinstance(model, str) and model in BUNDLED_NAMES:
        return _Model(model, parser)
    serialized = SerializedModel.load(Path(model))
    digest = hashlib.sha256(serialized.manifest).hexdigest()  # the manifest holds the other files' checksums
    return _Model(digest, parser, frame.sparkSession.sparkContext.broadcast(serialized))


def _verdicts(model: _Model, texts: pd.Series) -> pd.DataFrame:
    if model not in _loaded:
        if len(_loaded) == _KEPT_MODELS:
            del _loaded[next(iter(_loaded))]
        _loaded[model] = model.open()
    decoded = (text.decode(errors="replace") if isinstance(text, bytes | bytearray) else None for text in texts)
    rows = [
        (each.label, each.confidence, each.score, ",".join(each.flags)) for each in _loaded[model].predict_many(decoded)
    ]
    return pd.DataFrame(rows, columns=VERDICT_COLUMNS, dtype=object)


def _quoted(name: str) -> str:
    """Else a dot in it would name a field."""
    return f"`{name.replace('`', '``')}`"
