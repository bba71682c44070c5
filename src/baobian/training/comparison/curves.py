"""Dev accuracy by epoch and by training time."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from baobian.files import atomic_write
from baobian.training.comparison.runs import TFIDF
from baobian.training.comparison.study import ModelRuns

_AXES = {"epoch": "Epoch", "time": "Training time (s)"}
_MARKERS = "os^Dv<>Xp"  # so that the lines can be told apart in black and white


def draw_curves(models: Sequence[ModelRuns], folder: Path) -> None:
    for column, (axis, title) in enumerate(_AXES.items()):
        figure = Figure(figsize=(6, 4), layout="constrained")
        axes, markers = figure.subplots(), cycle(_MARKERS)
        for model in models:
            curve = _mean_curve(model)
            x, (mean, lowest, highest) = curve[:, column], 100 * curve[:, 2:].T
            label = model.name.replace("$", r"\$").lstrip("_")
            if model.name == TFIDF:
                axes.axhline(mean[0], color="0.4", linestyle="--", linewidth=1, label=label)
            else:
                (line,) = axes.plot(x, mean, marker=next(markers), markersize=4, label=label)
                axes.fill_between(x, lowest, highest, color=line.get_color(), alpha=0.15, linewidth=0)
        axes.set(xlabel=title, ylabel="Dev accuracy (%)", xlim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, fontsize="small")
        for suffix in ("png", "pdf"):
            with atomic_write(folder / f"accuracy-by-{axis}.{suffix}", force=True) as draft:
                figure.savefig(draft, dpi=200)


def _mean_curve(model: ModelRuns) -> NDArray[np.float64]:
    """For each check: epoch, seconds, and the mean, lowest and highest accuracy of the runs that got that far."""
    by_number = defaultdict(list)
    for result in (result for by_fold in model.results for result in by_fold):
        for number, check in enumerate(result.checks):
            by_number[number].append((check.epoch, check.seconds, check.accuracy))
    checks = [np.array(runs) for runs in by_number.values()]
    return np.array([[*runs.mean(axis=0), runs[:, 2].min(), runs[:, 2].max()] for runs in checks])
