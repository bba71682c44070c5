"""Estimate the true share of negative reviews, which a count of verdicts overstates where they are rare.

Of 95 content customers a model takes several for unhappy ones, and it misses few of the 5 who are. So the share is
fitted to the calibrated probabilities, with the likelihood of Saerens, Latinne and Decaestecker (2002). The estimate
is the posterior's median, which unlike the maximum does not fall to zero when complaints are few.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from baobian.reporting.annotated import Annotated, Side
from baobian.reporting.columnar import Floats, Integers, Mask
from baobian.reporting.statistics import Share

# A review's evidence is its log likelihood ratio, negative against not, rounded to one of these.
EVIDENCE = np.linspace(-10, 10, 81)

# The method takes the calibration on trust, which holds less where many texts look neutral, as posts and news do.
_WIDENING = 0.15, 0.25  # between these shares of neutral verdicts, the interval widens
_MAX_BIAS = np.log([1.5, 3])  # at each of those, it allows for odds this far off, in every review alike
_GIVING_WAY = 0.3, 0.6  # and between these, the estimate gives way to the count
_TRULY_NEUTRAL = 0.5  # of the texts that look neutral; the others are mild opinions
_QUANTILES = np.array([0.025, 0.5, 0.975])
_SHARES = np.sin(np.linspace(0, np.pi / 2, 1001)) ** 2  # evenly weighted, these are Jeffreys' prior


def _log_likelihoods(bias: float) -> Floats:
    """(evidence, shares). The two ends stand for certainty, as a user's own verdict gives, and take no bias."""
    evidence = np.concatenate([[-30], EVIDENCE[1:-1] + bias, [30]])
    table: Floats = np.log(np.exp(evidence)[:, None] * _SHARES + 1 - _SHARES + 1e-300)
    return table


_UNBIASED = _log_likelihoods(0)


@dataclass(frozen=True, slots=True)
class Estimate:
    """A true share, with an interval that covers sampling and the model's errors."""

    share: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Estimator:
    """Estimates the share in any part of some rows.

    Attributes:
        evidence: Each review's index into `EVIDENCE`.
        weight: That of the fitted share, against the count. It is 0 for a model whose priors are not known.
        log_likelihoods: (3, evidence, shares): with the odds too high, as they are, and too low.
    """

    evidence: Integers
    weight: float
    log_likelihoods: Floats

    @classmethod
    def of(cls, rows: Annotated) -> Self:
        judged = rows.scored & ~rows.is_corrected
        ratios = np.where(rows.negative, np.inf, -np.inf)
        if judged.any() and len(set(rows.labels.sides.values())) > 1:
            ratios[judged] = _log_ratios_of_words(rows, judged)
            ratios[judged] += _log_ratios_of_stars(ratios[judged], rows.export.stars[judged])
        neutral = (rows.side[judged] == Side.NEUTRAL).sum() / max(1, judged.sum())
        doubt = 1.0 if rows.priors is None else neutral
        weight, bias = float(np.interp(doubt, _GIVING_WAY, [1, 0])), float(np.interp(doubt, _WIDENING, _MAX_BIAS))
        return cls(_binned(ratios), weight, np.stack([_log_likelihoods(-bias), _UNBIASED, _log_likelihoods(bias)]))

    def estimate(self, histogram: Integers, counted: Share) -> Estimate | None:
        """For the reviews that have this much of each `EVIDENCE`, and this share of negative verdicts."""
        if counted.share is None:
            return None
        log_likelihoods = histogram @ self.log_likelihoods
        posteriors = np.exp(log_likelihoods - log_likelihoods.max(axis=1, keepdims=True)).cumsum(axis=1)
        low, fitted, high = _SHARES[(posteriors < _QUANTILES[:, None] * posteriors[:, -1:]).sum(axis=1)]
        share = self.weight * fitted + (1 - self.weight) * counted.share
        if not histogram[1:-1].any():  # every verdict is certain
            low, share, high = counted.low, counted.share, counted.high
        elif self.weight < 1:  # either could be right, so the interval holds both
            low, high = min(low, counted.low), max(high, counted.high)
        return Estimate(*(round(float(value), 4) for value in (share, min(low, share), max(high, share))))


def _log_ratios_of_words(rows: Annotated, judged: Mask) -> Floats:
    """Negative against the other sides, mixed as the verdicts are. A fitted mix would call mild complaints neutral."""
    labels = np.array(list(rows.labels.sides.values()))
    sides = np.unique(labels)  # negative first
    members = labels[:, None] == sides  # (labels, sides)
    priors = np.ones(len(sides)) if rows.priors is None else np.array(rows.priors) @ members
    likelihoods = (rows.probabilities[judged] @ members).clip(min=1e-6) / priors.clip(min=1e-6)  # (reviews, sides)
    verdicts = (rows.side[judged, None] == sides[1:]).sum(axis=0) + 1
    mix = verdicts * np.where(sides[1:] == Side.NEUTRAL, _TRULY_NEUTRAL, 1)
    ratios: Floats = np.log(likelihoods[:, 0] / (likelihoods[:, 1:] @ mix / mix.sum()))
    return ratios


def _log_ratios_of_stars(ratios: Floats, stars: Integers) -> Floats:
    """What each rating adds to the words. It is learnt from these reviews, so meaningless stars add nothing."""
    cells = stars.astype(np.intp) * len(EVIDENCE) + _binned(ratios)
    histograms = np.bincount(cells, minlength=6 * len(EVIDENCE)).reshape(6, -1)
    sizes = histograms.sum(axis=1)
    shares = _SHARES[(histograms @ _UNBIASED).argmax(axis=1)]
    overall = np.clip(shares @ sizes / sizes.sum(), 1e-3, 1 - 1e-3)
    shares = ((shares * sizes + overall) / (sizes + 1)).clip(1e-3, 1 - 1e-3)  # a rare rating says little
    added: Floats = np.log(shares / (1 - shares)) - np.log(overall / (1 - overall))
    return added[stars]


def _binned(ratios: Floats) -> Integers:
    return np.digitize(ratios, (EVIDENCE[1:] + EVIDENCE[:-1]) / 2)
