"""Learn from the user's corrections, and judge the other reviews anew. Both use stored vectors, and run no model."""

from dataclasses import replace

import numpy as np

from baobian.model.probe import Probe
from baobian.reporting.annotated import Annotated
from baobian.reporting.columnar import NONE, Categorical, Integers, Mask
from baobian.reviews import LabelledTexts
from baobian.tables.labels import LabelSet
from baobian.training.calibration import uncertainty_threshold
from baobian.training.probing import MIN_ANSWERS, N_FOLDS, VOLUNTEERED, Fit, fit_probe
from baobian.training.queue import rank_by_doubt
from baobian.training.splits import assign_folds


def queue(rows: Annotated) -> Integers:
    """The indices of the reviews that the user has not judged, the most worth a look first."""
    ranked = rank_by_doubt(rows.probabilities, rows.stars_disagree)
    return ranked[(rows.scored & ~rows.is_corrected)[ranked]]


def answers(rows: Annotated, asked: Mask) -> Integers:
    """The indices of the reviews to learn from: one for each text that the model read and the user judged."""
    judged = np.flatnonzero(rows.is_corrected & (rows.predicted != NONE))
    judged = judged[np.argsort(asked[judged], kind="stable")]  # of a text's copies, the last one stands
    return np.fromiter(dict(zip(rows.export.text[judged], judged, strict=True)).values(), np.intp)


def learn(rows: Annotated, asked: Mask) -> Fit | None:
    """None if too few reviews were `asked` about in the queue, since only those can show a gain.

    `rows` must not be `taught`: a probe is no fair baseline on its own answers.
    """
    answered = answers(rows, asked)
    if asked[answered].sum() < MIN_ANSWERS:
        return None
    names, targets = tuple(rows.labels.names), rows.label[answered].astype(np.int64)
    data = LabelledTexts(rows.export.text[answered].tolist(), targets, LabelSet(names, None))
    return fit_probe(
        Probe.identity(rows.vectors.shape[1], len(names)),
        rows.vectors[answered],
        targets,
        np.where(asked[answered], assign_folds(data, N_FOLDS, seed=0), VOLUNTEERED),
        present=rows.probabilities[answered].astype(np.float64),
        unanswered=rows.vectors[rows.scored & ~rows.is_corrected],
    )


def taught(rows: Annotated, probe: Probe, priors: tuple[float, ...] | None) -> Annotated:
    """With the probe's verdicts. A review that the user judged keeps what the model said, which was corrected."""
    anew, probabilities = (rows.predicted != NONE) & ~rows.is_corrected, probe.probabilities(rows.vectors)
    uncertain = probabilities.max(axis=1) < uncertainty_threshold(len(probe.bias))
    flags = np.where(anew, np.where(uncertain, "uncertain", ""), rows.flags.cells())
    return replace(
        rows,
        predicted=np.where(anew, probabilities.argmax(axis=1), rows.predicted).astype(np.int32),
        probabilities=np.where(anew[:, None], probabilities, rows.probabilities).astype(np.float32),
        flags=Categorical.of(flags.tolist()),
        priors=priors,
    )
