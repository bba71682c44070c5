"""How many stars would a review regain without one of its complaints, if it kept the others?

Each complaint takes its own fraction of the stars that are left above the lowest rating, so a second complaint costs
less than the first, and no rating falls below one star. That is a Poisson regression of `stars - 1`. It is fitted on
the (review, topic) pairs, since a dense design would take too long for every click in the app.
"""

from typing import NamedTuple

import numpy as np

from baobian.reporting.columnar import Floats, Integers

# The prior is one more review for each topic, with that complaint alone and about 2.5 stars. It steadies a rare topic,
# and shares the blame evenly between topics that always come together.
_PRIOR_HEADROOM = 1.5
_PRIOR_VARIANCE = _PRIOR_HEADROOM * (4 - _PRIOR_HEADROOM)  # the most that a rating with that mean can vary
_MAX_STEPS, _TOLERANCE = 30, 1e-3


class Drops(NamedTuple):
    """For each topic, the mean of the stars that its reviews lose to it, and that mean's standard error."""

    mean: Floats
    error: Floats


class _Design:
    """A sparse matrix of ones, with a row for each review: a column for each topic, and a last for the intercept."""

    def __init__(self, review: Integers, topic: Integers, reviews: int, topics: int) -> None:
        order = np.argsort(review, kind="stable")
        self.review, self.topic = review[order].astype(np.intp), topic[order].astype(np.intp)
        self._reviews, self._topics = reviews, topics
        # Each entry is paired with the later ones of its review.
        entries = np.arange(len(order))
        later = np.bincount(self.review).cumsum()[self.review] - entries - 1
        first = entries.repeat(later)
        second = first + 1 + np.arange(len(first)) - (later.cumsum() - later)[first]
        self._first, self._second = first, second
        self._pair_review, self._pair_cell = self.review[first], self.topic[first] * topics + self.topic[second]

    def dot(self, coefficients: Floats) -> Floats:
        """X β"""
        products: Floats = coefficients[-1] + np.bincount(self.review, coefficients[self.topic], self._reviews)
        return products

    def sums(self, weights: Floats) -> Floats:
        """Xᵀ w"""
        return np.append(self.by_topic(weights[self.review]), weights.sum())

    def gram(self, weights: Floats) -> Floats:
        """Xᵀ diag(w) X"""
        sums = self.sums(weights)
        gram = np.diag(sums)
        gram[-1], gram[:, -1] = sums, sums
        pairs = self._by_pair(weights[self._pair_review])
        gram[:-1, :-1] += pairs + pairs.T
        return gram

    def quadratic(self, matrix: Floats) -> Floats:
        """diag(X M Xᵀ), for a symmetric M"""
        singles = self.dot(np.append((matrix.diagonal() + 2 * matrix[-1])[:-1], matrix[-1, -1]))
        return singles + 2 * np.bincount(self._pair_review, matrix[:-1, :-1].ravel()[self._pair_cell], self._reviews)

    def by_topic(self, values: Floats) -> Floats:
        """Sum a value of each entry."""
        return np.bincount(self.topic, values, self._topics).astype(float)

    def by_other_topic(self, values: Floats) -> Floats:
        """(topics, topics): sum a value of each entry, over the reviews that also have the column's topic."""
        return self._by_pair(values[self._first]) + self._by_pair(values[self._second]).T

    def _by_pair(self, values: Floats) -> Floats:
        return np.bincount(self._pair_cell, values, self._topics**2).reshape(self._topics, -1).astype(float)


def fit_drops(review: Integers, topic: Integers, stars: Integers, topics: int) -> Drops:
    """`review` and `topic` list each complaint once. `stars` has every review's rating, and not all are one star."""
    design, headroom = _Design(review, topic, len(stars), topics), stars - 1.0
    prior = np.column_stack([np.eye(topics), np.ones(topics)])  # those reviews' rows of the design

    coefficients = np.append(np.zeros(topics), np.log(headroom.mean()))
    for _ in range(_MAX_STEPS):  # Newton's method
        fitted, prior_fitted = np.exp(design.dot(coefficients)), np.exp(prior @ coefficients)
        hessian = design.gram(fitted) + prior.T * prior_fitted @ prior
        step = np.linalg.solve(hessian, design.sums(headroom - fitted) + (_PRIOR_HEADROOM - prior_fitted) @ prior)
        if np.abs(step).max() < _TOLERANCE:
            break
        coefficients += step.clip(-1, 1)

    with_it = fitted[design.review]
    regained = with_it * np.expm1(-coefficients[design.topic])
    totals, counts = design.by_topic(regained), np.bincount(topic, minlength=topics).clip(1)
    # The delta method, with the HC3 sandwich covariance: ratings don't vary as Poisson counts do, and the fit leans
    # towards the reviews of a rare topic, whose residuals look too small.
    inverse = np.linalg.inv(hessian)
    residuals = (headroom - fitted) / (1 - fitted * design.quadratic(inverse))
    covariance = inverse @ (design.gram(residuals**2) + _PRIOR_VARIANCE * prior.T @ prior) @ inverse
    gradient = np.column_stack([design.by_other_topic(regained) - np.diag(design.by_topic(with_it)), totals])
    variance = (gradient @ covariance * gradient).sum(axis=1)
    variance += design.by_topic((regained - (totals / counts)[design.topic]) ** 2)  # which other complaints they have
    return Drops(totals / counts, np.sqrt(variance) / counts)
