"""Prometheus metrics, and a log of faults. Neither ever holds a text or a key."""

import logging
import time
import traceback
from collections.abc import Sequence

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from baobian.server.batching import Lane
from baobian.server.replies import failure
from baobian.server.tasks import Answer

logger = logging.getLogger(__name__)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("baobian_requests", "Requests answered.", ["route", "status"], registry=registry)
        self.seconds = Histogram("baobian_request_seconds", "Time to answer.", ["route"], registry=registry)
        self._texts = Counter(
            "baobian_texts", "Texts by label, which is empty if unscored.", ["label"], registry=registry
        )
        sizes = [2**power for power in range(9)]
        self._batches = Histogram("baobian_batch_texts", "Texts in a batch.", buckets=sizes, registry=registry)
        self._load = Gauge("baobian_queue_load", "Work taken on and not yet answered.", ["lane"], registry=registry)

    def watch(self, name: str, lane: Lane) -> None:
        self._load.labels(name).set_function(lambda: lane.load)

    def count(self, batch: Sequence[Answer]) -> None:
        self._batches.observe(len(batch))
        for answer in batch:
            self._texts.labels(answer.prediction.label or "").inc()


class Monitored:
    """Middleware that counts each request, and answers for one that broke."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app, self._metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")  # a client's own paths would be without number
                self._metrics.requests.labels(route, message["status"]).inc()
                self._metrics.seconds.labels(route).observe(time.perf_counter() - started)
            await send(message)

        try:
            await self._app(scope, receive, counted)
        except Exception as error:
            # An exception's message can quote a text, so only its type and frames are logged.
            logger.error("%s in:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            await failure(500, "The server failed. Its log says where.")(scope, receive, counted)
