"""The tables that the papers' claims need beyond those of `baobian compare`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from baobian.formatting import markdown_table
from baobian.training.checkpoint import EvalResult
from baobian.training.comparison.runs import TFIDF
from baobian.training.comparison.study import ModelRuns
from baobian.training.examples import Indices
from papers.experiments import AT_TRIAL


def tuning_table(models: Sequence[ModelRuns], targets: Indices) -> str:
    """A row for each network, and a column for each setting that it tried."""
    networks: dict[str, dict[str, float]] = defaultdict(dict)
    for model in models:
        if model.name != TFIDF:
            name, _, trial = model.name.partition(AT_TRIAL)
            networks[name][trial] = 100 * float((model.predicted == targets).mean())
    rows = [
        [name, *(f"**{each:.1f}**" if each == max(tried.values()) else f"{each:.1f}" for each in tried.values())]
        for name, tried in networks.items()
    ]
    return markdown_table(["Dev accuracy", *next(iter(networks.values()))], rows)


def pace_table(models: Sequence[ModelRuns], hashed: Mapping[str, float]) -> str:
    """Recipes differ in their epochs, and a run may stop early, so total times alone would not compare speeds."""
    rows = []
    for model in models:
        if model.name != TFIDF:
            runs = [result.checks for (result,) in model.results]
            rows.append(
                [
                    model.name,
                    f"{fmean(checks[-1].seconds / checks[-1].epoch for checks in runs):,.1f}",
                    f"{100 * fmean(map(_after_first_epoch, runs)):.1f}",
                    f"{100 * fmean(max(check.accuracy for check in checks) for checks in runs):.1f}",
                    f"{hashed[model.name]:.1%}" if model.name in hashed else "",
                ]
            )
    return markdown_table(["Model", "Seconds an epoch", "Dev, first epoch", "Dev, best", "Training texts hashed"], rows)


def _after_first_epoch(checks: Sequence[EvalResult]) -> float:
    return [check.accuracy for check in checks if check.epoch <= 1][-1]
