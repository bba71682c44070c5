"""Share batches between requests, off the event loop, so that large ones never hold up small ones.

Small requests have a lane of their own, with its own thread and queue. In the other lane a request waits with one
slice at a time, so large ones take turns.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from baobian.server.tasks import Answer, Task

Scorer = Callable[[Sequence[Task]], list[Answer]]

# In the units of `Task.cost`: a short review is about 150.
_SMALL_REQUEST = 3_000
_BATCH = 12_000
_SMALL_CAPACITY = 60_000
_LARGE_CAPACITY = 5_000_000
_MIN_REQUESTS = 16  # that a lane has room for, however costly each is


class Overloaded(Exception):
    """The request's lane has no room for it."""


class Abandoned(Exception):
    """The client left before its answer was ready."""


class _Slice(NamedTuple):
    tasks: list[Task]
    cost: int
    answers: "asyncio.Future[list[Answer]]"


class Lane:
    """A queue and the thread that empties it. `load` is the cost of the requests that it has taken on."""

    def __init__(self, score: Scorer, capacity: int) -> None:
        self.load, self._capacity, self._score = 0, capacity, score
        self._waiting: deque[_Slice] = deque()
        self._thread = ThreadPoolExecutor(1, "baobian-lane")
        self._worker: asyncio.Task[None] | None = None

    async def answer(self, tasks: Sequence[Task], cost: int, has_left: Callable[[], Awaitable[bool]]) -> list[Answer]:
        cost = min(cost, self._capacity // _MIN_REQUESTS)  # the others wait for its slices, not for all of it
        if self.load + cost > self._capacity:
            raise Overloaded
        self.load += cost
        try:
            answers: list[Answer] = []
            for part in _slices(tasks):
                if answers and await has_left():
                    raise Abandoned
                self._waiting.append(part)
                if self._worker is None or self._worker.done():
                    self._worker = asyncio.create_task(self._work())
                answers += await part.answers
            return answers
        finally:
            self.load -= cost

    async def _work(self) -> None:
        """No batch waits to fill: it takes whatever arrived while the last one ran."""
        while self._waiting:
            batch = [self._waiting.popleft()]
            room = _BATCH - batch[0].cost
            while self._waiting and (room := room - self._waiting[0].cost) >= 0:
                batch.append(self._waiting.popleft())
            await self._run(batch)

    async def _run(self, batch: Sequence[_Slice]) -> None:
        tasks = [task for part in batch for task in part.tasks]
        try:
            answers = iter(await asyncio.get_running_loop().run_in_executor(self._thread, self._score, tasks))
        except Exception as error:
            if len(batch) > 1:  # one request's fault must not fail its neighbours
                for part in batch:
                    await self._run([part])
            elif not batch[0].answers.done():
                batch[0].answers.set_exception(error)
            return
        for part in batch:
            own = [next(answers) for _ in part.tasks]
            if not part.answers.done():  # it may have been cancelled
                part.answers.set_result(own)


class Batcher:
    def __init__(self, score: Scorer) -> None:
        self.lanes = {"small": Lane(score, _SMALL_CAPACITY), "large": Lane(score, _LARGE_CAPACITY)}

    async def answer(self, tasks: Sequence[Task], has_left: Callable[[], Awaitable[bool]]) -> list[Answer]:
        cost = sum(task.cost for task in tasks)
        return await self.lanes["small" if cost <= _SMALL_REQUEST else "large"].answer(tasks, cost, has_left)


def _slices(tasks: Sequence[Task]) -> Iterator[_Slice]:
    held: list[Task] = []
    cost = 0
    for number, task in enumerate(tasks, 1):
        held.append(task)
        cost += task.cost
        if cost >= _BATCH or number == len(tasks):
            yield _Slice(held, cost, asyncio.get_running_loop().create_future())
            held, cost = [], 0
