"""Write answers and failures as JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from fastapi import Response

from baobian.prediction import Prediction
from baobian.server import limits
from baobian.server.tasks import Answer, Task

# Spelt as Text Embeddings Inference sends them, where it has the same failure.
_ERROR_TYPES = {401: "Unauthorized", 404: "NotFound", 405: "NotAllowed", 429: "Overloaded", 500: "Backend"}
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
    place = [part for part in nearest["loc"][1:] if not str(part).startswith(_UNION_BRANCHES)]
    where = ".".join(map(str, place))[:100] or "body"
    return failure(422, f"`{where}`: {nearest['msg'].removeprefix('Value error, ')}.")


def ranked(prediction: Prediction) -> list[dict[str, object]]:
    """Best first. A text that was not scored has no labels."""
    shares = sorted(prediction.probabilities.items(), key=lambda item: -item[1])
    return [{"label": label, "score": share} for label, share in shares]


def result(task: Task, answer: Answer) -> dict[str, object]:
    record = _fields(answer.prediction)
    if answer.aspects is not None:
        record["aspects"] = [
            _fields(each) | {"text": task.text[each.start : each.end], "prediction": _fields(each.prediction)}
            for each in answer.aspects
        ]
    if answer.spans is not None:
        record["spans"] = [_fields(span) for span in answer.spans]
    return record


def _fields(record: Any) -> dict[str, object]:
    """`dataclasses.asdict` copies deeply, which is slow enough to stall the event loop."""
    return {name: getattr(record, name) for name in record.__slots__}
