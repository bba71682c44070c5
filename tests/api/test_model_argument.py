import pytest

import baobian


@pytest.mark.parametrize("model", [None, 3, ["fast"]])
@pytest.mark.parametrize("job", ["score", "report", "evaluate"])
def test_what_is_no_model_is_refused(job, model, tmp_path):
    table = tmp_path / "reviews.csv"
    table.write_text("text,stars\nLove it,5\nBroke in a day,1\n", encoding="utf-8")
    output = [tmp_path / "scored.csv"] if job == "score" else []
    with pytest.raises(baobian.BaobianError, match=f"got {type(model).__name__}.\nLeave out model="):
        getattr(baobian, job)(table, *output, model=model)
