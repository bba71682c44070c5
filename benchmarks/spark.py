"""Spark on `local[2]` beside `baobian score`, each from one CSV file to another.

    python -m benchmarks.spark DATA [--model balanced] [--rows 200000]

The rows are zh/shopping's, numbered so that none repeats. It needs the [spark] extra and Java.
"""

import os
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import pandas as pd
from pyspark.sql import SparkSession

from baobian.integrations.spark import with_sentiment
from benchmarks.commands import run_command, write_rows
from benchmarks.inputs import common_options, read_split, show

FIGURES = ["sentiment_confidence", "sentiment_score"]


def with_spark(source: Path, output: Path, model: str) -> float:
    """The seconds that it takes once the session has started."""
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.ui.showConsoleProgress": "false"}
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as spark:
        started = time.perf_counter()
        frame = spark.read.csv(str(source), "id long, text string", header=True, escape='"').repartition(8)
        with_sentiment(frame, model=model).write.csv(str(output), header=True, escape='"')
        return time.perf_counter() - started


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    arguments = parser.parse_args()
    texts = [" ".join(row["text"].split()) for row in read_split(arguments.data / "zh" / "shopping", arguments.split)]

    with tempfile.TemporaryDirectory() as scratch:
        source, by_command, by_spark = (Path(scratch, name) for name in ("reviews.csv", "scored.csv", "scored"))
        numbered = zip(map(str, range(arguments.rows)), cycle(texts))
        write_rows(source, [{"id": number, "text": f"{text} {number}"} for number, text in numbered])
        command = run_command("score", source, "-o", by_command, "--model", arguments.model).seconds
        spark = with_spark(source, by_spark, arguments.model)
        theirs = pd.concat(pd.read_csv(part, index_col="id") for part in by_spark.glob("*.csv")).sort_index()
        gaps = pd.read_csv(by_command, index_col="id")[FIGURES].fillna(0) - theirs[FIGURES].fillna(0)

    print("| Figure | Measured |\n| --- | --: |")
    show(f"`score` on {arguments.rows:,} rows: rows a second", f"{arguments.rows / command:,.0f}")
    show("Spark: rows a second", f"{arguments.rows / spark:,.0f}")
    show("Spark as a share of `score`", f"{command / spark:.2f}")
    show("Largest difference in a confidence or score", f"{abs(gaps.to_numpy()).max():.0e}")


if __name__ == "__main__":
    main()
