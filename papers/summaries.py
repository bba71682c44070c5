"""The tables that the papers' claims need beyond those of `baobian compare`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from baobian.model.card import markdown_table
from baobian.training.checkpoint import Check
from baobian.training.comparison.study import TFIDF, Entry
from baobian.training.examples import Indices
from papers.experiments import AT_RATE, RATES_TRIED


def rates_table(entries: Sequence[Entry], targets: Indices) -> str:
    """A row for each network, and a column for each learning rate."""
    by_network: dict[str, list[float]] = defaultdict(list)
    for entry in entries:
        if entry.name != TFIDF:
            by_network[entry.name.partition(AT_RATE)[0]].append(float((entry.predicted == targets).mean()))
    rows = [
        [name, *(("**{:.1f}**" if each == max(accuracies) else "{:.1f}").format(100 * each) for each in accuracies)]
        for name, accuracies in by_network.items()
    ]
    return markdown_table(["Dev accuracy", *map(str, RATES_TRIED)], rows)


def pace_table(entries: Sequence[Entry], hashed: Mapping[str, float]) -> str:
    """Recipes differ in their epochs, and a run may stop early, so total times alone would not compare speeds."""
    rows = []
    for entry in entries:
        if entry.name != TFIDF:
            runs = [result.checks for (result,) in entry.results]
            rows.append(
                [
                    entry.name,
                    f"{fmean(checks[-1].seconds / checks[-1].epoch for checks in runs):,.1f}",
                    f"{100 * fmean(map(_after_first_epoch, runs)):.1f}",
                    f"{100 * fmean(max(check.accuracy for check in checks) for checks in runs):.1f}",
                    f"{hashed[entry.name]:.1%}" if entry.name in hashed else "",
                ]
            )
    return markdown_table(["Model", "Seconds an epoch", "Dev, first epoch", "Dev, best", "Training texts hashed"], rows)


def _after_first_epoch(checks: Sequence[Check]) -> float:
    return [check.accuracy for check in checks if check.epoch <= 1][-1]
