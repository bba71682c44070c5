"""Does the report recover what each complaint costs, on simulated ratings where that is known?

    python -m benchmarks.report_impact [--runs 300]

Eight complaints differ in how common and how grave they are, and two of them nearly always come together. The true
cost of one is the rise in the mean rating when it is struck from a million reviews. The ratings come from the rule
that the report assumes, or from one that it does not: fixed deductions, rounded and clipped to the scale.
"""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from baobian.reporting.aggregate.impact import stars_regained
from baobian.reporting.columnar import Floats, Integers, Mask

SHARES = np.array([0.20, 0.12, 0.10, 0.10, 0.06, 0.04, 0.02, 0.01])
GRAVITY = np.array([0.10, 0.75, 0.60, 0.00, 0.40, 0.85, 0.50, 0.70])  # the fourth is harmless, and follows the third

Rule = Callable[[Mask, np.random.Generator], Integers]


class Recovery(NamedTuple):
    """`covered` has a share for each complaint, of the runs in which it occurs. The errors are in stars."""

    covered: Floats
    error: float
    naive_error: float
    first_right: float


def fractions(complaints: Mask, draw: np.random.Generator) -> Integers:
    return 1 + draw.binomial(4, 0.9 * np.exp(complaints @ np.log1p(-GRAVITY)))


def deductions(complaints: Mask, draw: np.random.Generator) -> Integers:
    stars: Integers = draw.normal(4.8 - 4 * (complaints @ GRAVITY), 0.9).round().clip(1, 5).astype(int)
    return stars


def draw_complaints(reviews: int, draw: np.random.Generator) -> Mask:
    complaints = draw.random((reviews, len(SHARES))) < SHARES
    complaints[:, 3] = np.where(draw.random(reviews) < 0.8, complaints[:, 2], complaints[:, 3])
    return complaints


def true_costs(rule: Rule, reviews: int = 1_000_000) -> Floats:
    complaints = draw_complaints(reviews, np.random.default_rng(0))
    kept = [np.ones(len(SHARES), bool), *~np.eye(len(SHARES), dtype=bool)]
    means = np.array([rule(complaints & each, np.random.default_rng(1)).mean() for each in kept])
    costs: Floats = means[1:] - means[0]
    return costs


def recover(rule: Rule, truth: Floats, reviews: int, runs: int) -> Recovery:
    """The naive cost compares a complaint's reviews with all the others, whatever else they say."""
    draw, estimates, naive, present = np.random.default_rng(2), [], [], []
    for _ in range(runs):
        complaints = draw_complaints(reviews, draw)
        stars = rule(complaints, draw)
        review, topic = np.nonzero(complaints)
        impacts = stars_regained(review, topic, stars, len(SHARES), reviews)
        estimates.append([(impact.value, impact.low, impact.high) for impact in impacts])
        naive.append([stars[~own].mean() - stars.mean() for own in complaints.T])
        present.append(complaints.any(axis=0))
    value, low, high = np.transpose(estimates, (2, 0, 1))
    covered = ((low <= truth) & (truth <= high)).mean(axis=0, where=present)
    error, naive_error = (float(np.abs(each - truth).mean(where=present)) for each in (value, np.array(naive)))
    return Recovery(covered, error, naive_error, float((value.argmax(axis=1) == truth.argmax()).mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    print("| Ratings | Reviews | Coverage | Lowest coverage | Mean error | Naive error | Costliest comes first |")
    print("| --- | --: | --: | --: | --: | --: | --: |")
    for rule in (fractions, deductions):
        truth = true_costs(rule)
        for reviews in (40, 200, 2000, 20_000):
            it = recover(rule, truth, reviews, runs)
            cells = f"{it.covered.mean():.0%} | {it.covered.min():.0%} | {it.error:.3f} | {it.naive_error:.3f}"
            print(f"| {rule.__name__} | {reviews:,} | {cells} | {it.first_right:.0%} |")


if __name__ == "__main__":
    main()
