"""Write answers and failures as JSON."""

import json
import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from fastapi import Response

from baobian.prediction import Prediction
from baobian.server import limits
from baobian.server.messages import ScoreFunction
from baobian.server.tasks import Answer, Task

# Spelt as Text Embeddings Inference sends them, where it has the same failure.
_ERROR_TYPES = {
    401: "Unauthorized",
    403: "Forbidden",
    404: "NotFound",
    405: "NotAllowed",
    408: "Timeout",
    429: "Overloaded",
    500: "Backend",
    503: "Overloaded",
}
_MIN_PROBABILITY = 1e-45  # the smallest in single precision; zero has no logarithm
_UNION_BRANCHES = ("str", "list[", "constrained-")


def reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # A lone surrogate can't be UTF-8, and its backslash form is JSON's own.
    body = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")
    return Response(body, status, headers, "application/json")


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return reply({"error": message, "error_type": _ERROR_TYPES.get(status, "Validation")}, status, headers)


def invalid(errors: Sequence[Mapping[str, Any]]) -> Response:
    """Each form that a field may take has its own complaint. The one that came nearest is the one to give."""
    nearest = max(errors, key=lambda error: (error.get("ctx", {}).get("max_length") == limits.TEXTS, len(error["loc"])))
    path = [part for part in nearest["loc"][1:] if not str(part).startswith(_UNION_BRANCHES)]
    where = ".".join(map(str, path))[:100] or "body"
    return failure(422, f"`{where}`: {nearest['msg'].removeprefix('Value error, ')}.")


def ranked(prediction: Prediction, function: ScoreFunction) -> list[dict[str, object]]:
    """Best first. A text that was not scored has no labels."""
    scores = prediction.probabilities
    if scores and function != "softmax":
        scores = _logits(scores)
    if function == "sigmoid":
        scores = {label: 1 / (1 + math.exp(-logit)) for label, logit in scores.items()}
    return [{"label": label, "score": score} for label, score in sorted(scores.items(), key=lambda item: -item[1])]


def _logits(probabilities: Mapping[str, float]) -> dict[str, float]:
    """The numbers, of mean zero, whose softmax is `probabilities`. A mean of windows has no other logits."""
    logs = {label: math.log(max(probability, _MIN_PROBABILITY)) for label, probability in probabilities.items()}
    mean = fmean(logs.values())
    return {label: log - mean for label, log in logs.items()}


def result(task: Task, answer: Answer) -> dict[str, object]:
    record = _fields(answer.prediction)
    for name, found in (("opinions", answer.opinions), ("aspects", answer.aspects)):
        if found is not None:
            record[name] = [
                _fields(each) | {"text": task.text[each.start : each.end], "prediction": _fields(each.prediction)}
                for each in found
            ]
    if answer.emotion is not None:
        record["emotion"] = _fields(answer.emotion)
    if answer.spans is not None:
        record["spans"] = [_fields(span) for span in answer.spans]
    return record


def _fields(record: Any) -> dict[str, object]:
    """`dataclasses.asdict` copies deeply, which is slow enough to stall the event loop."""
    return {name: getattr(record, name) for name in record.__slots__}
