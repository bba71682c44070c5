"""`baobian serve` on loopback: its rate beside DistilBERT-SST2's, its added latency, and how it bears overload.

    python -m benchmarks.serving DATA [--model balanced] [--split test] [--seconds 60]

It reads en/sst2, and needs Linux and the [serve], [train] and [bench] extras.
"""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from baobian import Analyzer
from benchmarks.http_load import Client, Server, serving
from benchmarks.inputs import common_options, read_split, show, spread

CONNECTIONS, REPEATS = 32, 3
PEER_TEXTS, LATENCY_TEXTS = 160, 300
OVERLOAD = 10
TEXTS_A_REQUEST = 10  # with one each, ten times the capacity is more than the generator can send


async def rates(server: Server, texts: Sequence[str]) -> list[float]:
    client, bodies = Client(server), [{"inputs": text} for text in texts]
    await client.rate(bodies[: 2 * CONNECTIONS], CONNECTIONS)
    return [await client.rate(bodies, CONNECTIONS) for _ in range(REPEATS)]


async def added_latency(server: Server, analyzer: Analyzer, texts: Sequence[str]) -> None:
    client, added = Client(server), []
    for text in texts:
        started = time.perf_counter()
        analyzer.predict(text)
        between = time.perf_counter()
        await client.ask("/predict", {"inputs": text})
        added.append(time.perf_counter() - between - (between - started))
    show("Median latency added to `predict`", f"{1000 * median(added):.1f} ms")


async def overload(server: Server, expected: dict[str, dict[str, float]], seconds: int) -> None:
    texts, client = list(expected), Client(server)
    groups = [texts[start : start + TEXTS_A_REQUEST] for start in range(0, len(texts), TEXTS_A_REQUEST)]
    bodies = [{"inputs": [[text] for text in group]} for group in groups]
    offered = OVERLOAD * await client.rate(bodies, connections=16)
    statuses, gaps, health, memory = Counter(), [], [], []

    async def ask(number: int) -> None:
        status, reply = await client.ask("/predict", bodies[number % len(bodies)])
        statuses[status] += 1
        for text, ranked in zip(groups[number % len(groups)], reply, strict=True) if status == 200 else ():
            gaps.append(max(abs(item["score"] - expected[text][item["label"]]) for item in ranked))

    async def watch() -> None:
        for _ in range(seconds):
            await asyncio.sleep(1)
            asked = time.perf_counter()
            status, _ = await client.ask("/health")
            health.append(time.perf_counter() - asked if status == 200 else float("inf"))
            memory.append(int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]) / 977)

    async with asyncio.TaskGroup() as running:
        running.create_task(watch())
        started = time.perf_counter()
        for number in range(round(offered * seconds)):
            await asyncio.sleep(started + number / offered - time.perf_counter())
            running.create_task(ask(number))
        sent = (number + 1) / (time.perf_counter() - started)
    counts = ", ".join(f"{count:,} of status {status}" for status, count in sorted(statuses.items()))
    show(f"At {OVERLOAD * sent / offered:.1f} times its capacity for {seconds} s: replies", counts)
    show("The same: largest difference from the library", f"{max(gaps):.0e}")
    show("The same: slowest `/health`", f"{1000 * max(health):.0f} ms")
    show(
        "The same: memory after a sixth of the time, and at the end",
        f"{memory[seconds // 6]:.0f} and {memory[-1]:.0f} MB",
    )


def main() -> None:
    parser = common_options(__doc__)
    parser.add_argument("--seconds", type=int, default=60, help="of overload")
    arguments = parser.parse_args()
    texts = list(dict.fromkeys(row["text"] for row in read_split(arguments.data / "en" / "sst2", arguments.split)))
    analyzer = Analyzer.load(arguments.model)
    expected = {text: each.probabilities for text, each in zip(texts, analyzer.predict_many(texts), strict=True)}

    print("| Figure | Measured |\n| --- | --: |")
    with serving("-m", "benchmarks.peer_server") as server:
        theirs = asyncio.run(rates(server, texts[:: max(1, len(texts) // PEER_TEXTS)]))
    with serving("-m", "baobian", "serve", "--model", arguments.model) as server:
        ours = asyncio.run(rates(server, texts))
        show(f"Requests a second at {CONNECTIONS} connections", spread(ours))
        show("The same, DistilBERT-SST2's pipeline behind FastAPI", spread(theirs))
        show("Their ratio", f"{median(ours) / median(theirs):.1f}")
        asyncio.run(added_latency(server, analyzer, texts[:LATENCY_TEXTS]))
        asyncio.run(overload(server, expected, arguments.seconds))


if __name__ == "__main__":
    main()
