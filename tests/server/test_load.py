"""Batching and fairness, with a model that waits at a gate, so that nothing here depends on time."""

import asyncio
import threading

import httpx
import pytest

from baobian import Explanation, Prediction
from baobian.opinions.reader import Reading
from baobian.server.app import create_app
from baobian.server.batching import Abandoned, Batcher
from baobian.server.tasks import Task, answer_all


class GatedEcho:
    """Answers each text with itself. A batch with a text that starts with "wait" stops at the gate."""

    labels, polarities = ("a", "b"), None

    def __init__(self):
        self.batches, self.gate, self.reached = [], threading.Event(), threading.Event()

    def predict_many(self, texts):
        self.batches.append(texts := list(texts))
        if any(text.startswith("wait") for text in texts):
            self.reached.set()
            assert self.gate.wait(60)
        if "break on this" in texts:
            raise ValueError(texts)
        return [Prediction(label=text) for text in texts]

    def read_many(self, texts):
        return ((Prediction(label=text), Reading()) for text in texts)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def model():
    model = GatedEcho()
    yield model
    model.gate.set()


@pytest.fixture
async def client(model):
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(create_app(model, "echo")), base_url="http://app"
    ) as own:
        yield own


def send(client, *texts):
    return asyncio.create_task(client.post("/v1/analyze", json={"texts": texts}))


def labels(reply):
    return [result["label"] for result in reply.json()["results"]]


async def behind_the_gate(client, model, first, *others):
    """Start requests, the first of which holds the model up, and let them all reach the queue."""
    requests = [send(client, *first)]
    await asyncio.to_thread(model.reached.wait, 60)
    requests += [send(client, *texts) for texts in others]
    for _ in range(50):
        await asyncio.sleep(0)
    return requests


pytestmark = pytest.mark.anyio


async def test_waiting_requests_share_a_batch_and_get_their_own_answers(client, model):
    requests = await behind_the_gate(client, model, ["wait"], ["a", "b"], ["c"], [], ["d"])
    model.gate.set()
    assert [labels(await request) for request in requests] == [["wait"], ["a", "b"], ["c"], [], ["d"]]
    assert model.batches == [["wait"], ["a", "b", "c", "d"]]


async def test_a_huge_request_holds_up_neither_small_ones_nor_health(client, model):
    huge = [f"wait {number}" for number in range(1000)]
    (request,) = await behind_the_gate(client, model, huge)
    assert labels(await send(client, "small")) == ["small"]
    assert (await client.get("/health")).status_code == 200
    assert not request.done()
    model.gate.set()
    assert labels(await request) == huge


async def test_large_requests_take_turns(client, model):
    requests = await behind_the_gate(client, model, ["wait"] * 1000, ["other"] * 100)
    model.gate.set()
    await asyncio.gather(*requests)
    assert [batch[0] for batch in model.batches[:3]] == ["wait", "other", "wait"]


async def test_the_costliest_request_leaves_room_for_others(client, model):
    model.explain = lambda text: Explanation(Prediction())
    costly = {"texts": ["wait" + " word" * 12_000] * 32, "explain": True}
    first = asyncio.create_task(client.post("/v1/analyze", json=costly))
    await asyncio.to_thread(model.reached.wait, 60)
    other = send(client, *["other"] * 100)
    for _ in range(50):
        await asyncio.sleep(0)
    model.gate.set()
    assert [(await request).status_code for request in (first, other)] == [200, 200]
    assert [batch[0][:4] for batch in model.batches[:3]] == ["wait", "othe", "wait"]


async def test_a_full_queue_says_when_to_retry_and_then_recovers(client, model):
    texts = [f"{number:2000}" for number in range(60)]
    _, *requests = await behind_the_gate(client, model, ["wait"], *([text] for text in texts))
    model.gate.set()
    replies = await asyncio.gather(*requests)
    assert {reply.status_code for reply in replies} == {200, 429}
    for text, reply in zip(texts, replies, strict=True):
        if reply.status_code == 429:
            assert (reply.headers["retry-after"], reply.json()["error_type"]) == ("1", "Overloaded")
        else:
            assert labels(reply) == [text]
    assert labels(await send(client, texts[-1])) == texts[-1:]


async def test_a_fault_fails_one_request_and_its_text_is_not_logged(client, model, caplog):
    secret = "break on" + " this"
    _, broken, neighbour = await behind_the_gate(client, model, ["wait"], [secret], ["fine"])
    model.gate.set()
    assert labels(await neighbour) == ["fine"]
    assert ((await broken).status_code, (await broken).json()["error_type"]) == (500, "Backend")
    assert "ValueError" in caplog.text
    assert secret not in caplog.text


async def test_work_stops_when_the_client_leaves(model):
    async def has_left():
        return True

    batcher = Batcher(lambda tasks: answer_all(model, tasks))
    with pytest.raises(Abandoned):
        await batcher.answer([Task("text")] * 1000, has_left)
    assert len(model.batches) == 1
    assert batcher.lanes["large"].load == 0
