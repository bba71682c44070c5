"""The estimated negative share, under a model that errs and knows how often."""

import numpy as np
import pytest

from baobian import Prediction


@pytest.fixture(autouse=True)
def calibrated(analyzer, monkeypatch):
    """A text is a noisy reading of its writer's mood, which is -1 or 1; "so so" looks neutral."""

    def predict(text):
        if text == "so so":
            return Prediction("neutral", 0.6, 0.0, {"negative": 0.2, "neutral": 0.6, "positive": 0.2})
        negative = 1 / (1 + np.exp(2 * float(text.split()[-1])))
        probabilities = {"negative": negative, "neutral": 0.0, "positive": 1 - negative}
        return Prediction(max(probabilities, key=probabilities.get), max(negative, 1 - negative), 0.0, probabilities)

    monkeypatch.setattr(analyzer, "predict", predict)


def reviews(negative, size, seed=0):
    """Each review's text and its writer's true label."""
    moods = np.where(np.arange(size) < negative * size, -1, 1)
    readings = moods + np.random.default_rng(seed).normal(size=size)
    return [
        [f"I feel {x:.3f}", "negative" if mood < 0 else "positive"] for x, mood in zip(readings, moods, strict=True)
    ]


def test_the_estimate_removes_the_false_alarms_and_leads(report, table):
    done = report(table("text,truth", reviews(0.05, 2000)))
    estimate, counted = done.figures["estimated_negative"], done.figures["negative"]
    assert counted["low"] > 0.15
    assert estimate["low"] < 0.05 < estimate["high"] < counted["low"]
    assert estimate["share"] == pytest.approx(0.05, abs=0.02)
    assert done.figures["counts"]["negative"] == counted["count"]
    assert done.out.startswith(f"An estimated {estimate['share']:.0%} of the reviews are negative")


def test_groups_and_periods_are_told_by_their_estimates(report, table):
    rows = [[text, "lamp", "2026-01"] for text, _ in reviews(0.05, 1000)]
    rows += [[text, "kettle", "2026-02"] for text, _ in reviews(0.8, 1000, seed=1)]
    done = report(table("text,product,date", rows), "--by", "product")
    for parts in (done.figures["groups"][::-1], done.figures["trend"]["periods"]):
        shares = [part["counts"]["estimated_negative"]["share"] for part in parts]
        assert shares == pytest.approx([0.05, 0.8], abs=0.03)
    assert f"“kettle” does worse than the rest: about {shares[1]:.0%} negative (by verdict," in done.out
    assert f"It is getting worse: about {shares[1]:.0%} negative from Feb 2026 on" in done.out
    assert [point["share"] for point in done.data["charts"]["trend"]["series"][0]["points"]] == shares


def test_where_some_texts_look_neutral_the_estimate_still_beats_the_count(report, table):
    figures = report(table("text,truth", reviews(0.05, 750) + [["so so", ""]] * 250)).figures
    estimate, true = figures["estimated_negative"], 0.05 * 0.75
    assert abs(estimate["share"] - true) < abs(figures["negative"]["share"] - true) / 2
    assert estimate["low"] < true < estimate["high"]


def test_where_most_texts_look_neutral_the_count_stands_with_a_wide_interval(report, table):
    done = report(table("text,truth", reviews(0.05, 600) + [["so so", ""]] * 1400))
    estimate, counted = done.figures["estimated_negative"], done.figures["negative"]
    assert estimate["share"] == counted["share"]
    assert estimate["low"] < 30 / 2000 < counted["high"] <= estimate["high"] + 1e-4
    assert "estimated" not in done.out


def test_a_model_with_unknown_priors_is_not_second_guessed(report, table, analyzer, monkeypatch):
    monkeypatch.setattr(type(analyzer), "priors", None)
    figures = report(table("text,truth", reviews(0.05, 1000))).figures
    assert figures["estimated_negative"]["share"] == figures["negative"]["share"]


def test_stars_narrow_the_interval_only_if_they_mean_something(report, table):
    rows = reviews(0.2, 1000)

    def width(stars):
        path = table("text,stars", [[text, stars(index, truth)] for index, (text, truth) in enumerate(rows)])
        estimate = report(path).figures["estimated_negative"]
        assert estimate["low"] < 0.2 < estimate["high"]
        return estimate["high"] - estimate["low"]

    unrated = width(lambda index, truth: "")
    assert width(lambda index, truth: 1 + index % 5) == pytest.approx(unrated, abs=0.01)
    assert width(lambda index, truth: 1 if truth == "negative" else 5) < unrated / 2


def test_the_users_own_verdicts_are_certain(report, table):
    figures = report(table("text,truth", reviews(0.2, 500)), "--label", "truth").figures
    assert figures["estimated_negative"] == pytest.approx(
        {key: figures["negative"][key] for key in ("share", "low", "high")}, abs=0.003
    )
