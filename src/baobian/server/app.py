"""The routes."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

import baobian
from baobian.analyzer import Analyzer
from baobian.aspects import AspectSet, load_set
from baobian.server import limits, messages
from baobian.server.batching import Abandoned, Batcher, Overloaded
from baobian.server.guards import GuardedRoute
from baobian.server.hosts import HostGuard
from baobian.server.monitoring import Metrics, Monitored
from baobian.server.replies import failure, invalid, ranked, reply, result
from baobian.server.tasks import Answer, Task, answer_all
from baobian.text.intake import MAX_CHARACTERS

_PAGE = Path(__file__).with_name("page.html")
_SHARED_PATHS = {"/": "GET, POST", "/health": "GET, HEAD", "/ping": "GET, HEAD"}
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": messages.Failure, "description": cause}
    for status, cause in {
        400: "The body is not JSON in UTF-8.",
        408: "The body took too long to arrive.",
        413: "The body is too large.",
        415: "The body's type is not application/json.",
        422: "A field is missing or wrong, or there are too many texts.",
        429: "The queue is full. Try again after `Retry-After` seconds.",
    }.items()
}


def create_app(
    analyzer: Analyzer,
    name: str,
    *,
    key: str | None = None,
    aspect_set: AspectSet | None = None,
    hosts: Collection[str] | None = None,
) -> FastAPI:
    """`aspect_set` serves requests that ask for aspects and name no set.

    With `hosts`, it answers only requests that are addressed to loopback or to one of those names.
    """

    def score(tasks: Sequence[Task]) -> list[Answer]:
        answers = answer_all(analyzer, tasks)
        metrics.count(answers)
        return answers

    metrics, batcher = Metrics(), Batcher(score)
    for lane in batcher.lanes.items():
        metrics.watch(*lane)
    app = FastAPI(
        title="baobian",
        version=baobian.__version__,
        docs_url=None,  # these two pages would fetch their scripts from the internet
        redoc_url=None,
        telemetry={"logs": False},  # its records of failures could quote a text
    )
    app.state.key = key
    if hosts is not None:
        app.add_middleware(HostGuard, allowed=hosts)
    app.add_middleware(Monitored, metrics=metrics)
    for kind in (HTTPException, RequestValidationError, Overloaded, Abandoned):
        app.add_exception_handler(kind, _refuse)
    guarded = APIRouter(
        route_class=GuardedRoute,
        dependencies=[Depends(HTTPBearer(auto_error=False))] if key else [],  # puts the key in the spec
        responses={401: {"model": messages.Failure, "description": "The key is missing or wrong."}} if key else {},
    )
    _add_scoring(guarded, batcher, aspect_set)
    _add_status(guarded, analyzer, name, metrics)
    app.include_router(guarded)
    _add_open(app)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    match error:
        # Starlette would name the methods of only the first route that has the path.
        case HTTPException(status_code=405) if methods := _SHARED_PATHS.get(request.scope["route"].path):
            return failure(405, error.detail, {"Allow": methods})
        case HTTPException():
            return failure(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return invalid(error.errors())
        case Overloaded():
            return failure(429, "The queue is full. Try again in a second.", {"Retry-After": "1"})
    return Response(status_code=499)  # the client has left, so this is only counted


def _add_scoring(router: APIRouter, batcher: Batcher, own_set: AspectSet | None) -> None:
    async def rank(
        inputs: str | Sequence[str | list[str]], function: messages.ScoreFunction, request: Request
    ) -> list[list[dict[str, object]]]:
        texts = [inputs] if isinstance(inputs, str) else [item if isinstance(item, str) else item[0] for item in inputs]
        answers = await batcher.answer([Task(text) for text in texts], request.is_disconnected)
        return [ranked(answer.prediction, function) for answer in answers]

    @router.post("/", response_model=list[list[messages.LabelScore]], responses=_FAILURES)
    async def classify(body: messages.Classify, request: Request) -> Response:
        """For `huggingface_hub.InferenceClient`: a list for each text, best label first."""
        parameters = body.parameters or messages.Parameters()
        function = "none" if body.raw_scores else parameters.function_to_apply or "softmax"
        return reply([labels[: parameters.top_k] for labels in await rank(body.inputs, function, request)])

    @router.post(
        "/predict", response_model=list[messages.LabelScore] | list[list[messages.LabelScore]], responses=_FAILURES
    )
    async def predict(body: messages.Predict, request: Request) -> Response:
        """For clients of Text Embeddings Inference: one list for one text, and a list of lists for a batch."""
        lists = await rank(body.inputs, "none" if body.raw_scores else "softmax", request)
        return reply(lists[0] if isinstance(body.inputs, str) or isinstance(body.inputs[0], str) else lists)

    @router.post("/v1/analyze", response_model=messages.Results, responses=_FAILURES)
    async def analyze(body: messages.Analyze, request: Request) -> Response:
        """The full result for each text, in order."""
        chosen = load_set(body.aspect_set) if body.aspect_set else own_set
        aspects = body.aspect_set is not None if body.aspects is None else body.aspects
        tasks = [Task(text or "", aspects, chosen, body.explain, body.opinions, body.emotion) for text in body.texts]
        answers = await batcher.answer(tasks, request.is_disconnected)
        return reply({"results": [result(task, answer) for task, answer in zip(tasks, answers, strict=True)]})


def _add_status(router: APIRouter, analyzer: Analyzer, name: str, metrics: Metrics) -> None:
    @router.get("/info")
    async def info() -> messages.Info:
        """The model and the limits."""
        return messages.Info(
            model_id=name,
            version=baobian.__version__,
            labels=list(analyzer.labels),
            polarities=list(analyzer.polarities) if analyzer.polarities else None,
            max_body_bytes=limits.BODY_BYTES,
            max_texts=limits.TEXTS,
            max_explained_texts=limits.EXPLAINED_TEXTS,
            max_characters=MAX_CHARACTERS,
        )

    @router.get("/metrics", response_class=PlainTextResponse)
    async def prometheus() -> Response:
        """For Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)


def _add_open(app: FastAPI) -> None:
    html = _PAGE.read_text(encoding="utf-8")

    @app.head("/ping", include_in_schema=False)
    @app.get("/ping")
    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> messages.Health:
        """It needs no key, and waits in no queue."""
        return messages.Health(status="ok")

    @app.get("/", response_class=HTMLResponse)
    async def page() -> str:
        """A page on which to try a text."""
        return html
