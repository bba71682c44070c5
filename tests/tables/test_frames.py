import io
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from baobian import BaobianError
from baobian.reviews import TableOptions, open_reviews, read_labelled

EXPORT = "id,商家回复,评论,评分\n1,感谢您的支持与厚爱,送得太慢,1\n2,欢迎下次再来光临,,4\n3,,还行吧,\n4,,很好用,5\n"

each_library = pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])


def frame_of(library, content):
    return library.read_csv(io.StringIO(content))


@each_library
def test_a_frame_is_read_as_its_file_is(save, library):
    frame, path = frame_of(library, EXPORT), save(EXPORT)
    assert [text for _, text in open_reviews(frame)] == ["送得太慢", "", "还行吧", "很好用"]
    assert read_labelled(frame).labels == read_labelled(path).labels
    assert read_labelled(frame).texts == ["送得太慢", "很好用"]


@each_library
@pytest.mark.parametrize(
    ("content", "options"),
    [(EXPORT, {"text": "body"}), ("Q1,Q2\nThe room was clean,Too few eggs at breakfast\n", {}), ("id,text\n", {})],
)
def test_a_frame_gets_its_files_message(save, library, content, options):
    path, messages = save(content), []
    for table in (path, frame_of(library, content)):
        with pytest.raises(BaobianError) as caught:
            open_reviews(table, TableOptions.of(**options))
        messages.append(str(caught.value))
    assert messages[0].replace(str(path), "<DataFrame>") == messages[1]


def test_any_index_labels_and_dtypes_are_read_and_left_alone():
    columns = {0: pd.array(["good", pd.NA], dtype="string"), 1: pd.to_datetime(["2026-03-01", None])}
    frame = pd.DataFrame(columns | {2: [np.arange(2), np.arange(3)], 3: pd.Categorical([5.0, None])}, index=["b", "b"])
    dtypes = frame.dtypes.copy()
    rows = [row for row, _ in open_reviews(frame, TableOptions.of(text=0))]
    assert [row.number for row in rows] == [1, 2]
    assert [row.cells for row in rows] == [
        ["good", pd.Timestamp("2026-03-01"), [0, 1], 5],
        [None, None, [0, 1, 2], None],
    ]
    assert frame.dtypes.equals(dtypes)


@pytest.mark.parametrize("value", [["good"], pd.Series(["good"]), pl.LazyFrame({"text": ["good"]}), None])
def test_what_is_no_table_is_refused(value):
    with pytest.raises(BaobianError, match=f"and got {type(value).__name__}"):
        open_reviews(value)


@pytest.mark.slow
def test_a_file_is_read_without_either_library(save):
    code = "import sys, baobian.reviews as r; r.open_reviews(sys.argv[1]); print({'pandas', 'polars'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code, save(EXPORT)], text=True).strip() == "set()"
