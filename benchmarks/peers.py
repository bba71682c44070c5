"""The tools that people use today. Each maps texts to labels: 0 negative, 1 neutral, 2 positive."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from baobian.training.examples import Indices

DISTILBERT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_BATCH_TOKENS = 1024


def snownlp(texts: Sequence[str], neutral: bool) -> Indices:
    """It has no neutral of its own; its users commonly take 0.4 to 0.6."""
    from snownlp import SnowNLP

    return _by_band([SnowNLP(text).sentiments - 0.5 for text in texts], 0.1 * neutral)


def vader(texts: Sequence[str], neutral: bool) -> Indices:
    """With the neutral band that its authors give."""
    return _by_band([_vader().polarity_scores(text)["compound"] for text in texts], 0.05 * neutral)


def distilbert(texts: Sequence[str], neutral: bool) -> Indices:
    """It never says neutral, and reads a text's first 512 tokens."""
    import torch

    model, pieces = _distilbert()
    ids = pieces(list(texts), truncation=True)["input_ids"]
    labels, order = np.zeros(len(texts), np.int64), np.argsort([len(each) for each in ids])
    with torch.inference_mode():
        batch_numbers = np.cumsum([len(ids[row]) for row in order]) // _BATCH_TOKENS
        for rows in np.split(order, np.flatnonzero(np.diff(batch_numbers)) + 1):
            batch = pieces.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
            labels[rows] = 2 * model(**batch).logits.argmax(dim=1).numpy()
    return labels


@cache
def _vader() -> Any:
    from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

    return SentimentIntensityAnalyzer()


@cache
def _distilbert() -> tuple[Any, Any]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from baobian.training.devices import has_bfloat16

    dtype = torch.bfloat16 if has_bfloat16(torch.device("cpu")) else torch.float32
    model = AutoModelForSequenceClassification.from_pretrained(DISTILBERT, dtype=dtype, attn_implementation="eager")
    return model, AutoTokenizer.from_pretrained(DISTILBERT)


def _by_band(scores: Sequence[float], band: float) -> Indices:
    return np.array([1 if abs(score) < band else 2 * (score >= 0) for score in scores])
