"""The rate of calls to a server, through the model and the store, against the ideal.

    .venv/bin/python bench/server.py

The server is the tests' mock, in a process of its own. The time includes the probe.
Exits with 1 if the target is missed. Run it on an idle machine.
"""

import importlib
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from multiprocessing.queues import SimpleQueue
from pathlib import Path

import click

from herdlib.models import open_model
from herdlib.prompts import Request
from herdlib.questions import Question

LATENCY_SECONDS = 0.2
IN_FLIGHT = 32
TARGET = 0.85


def serve(addresses: "SimpleQueue[str]") -> None:
    sys.path.insert(0, str(Path(__file__).parents[1]))
    mock = importlib.import_module("tests.server.mock")
    with mock.MockServer(latency=LATENCY_SECONDS) as server:
        addresses.put(server.url)
        threading.Event().wait()


def seconds_for(calls: int, url: str) -> float:
    text = "Which of these would you choose? " * 10
    requests = [Request(Question(str(n), f"{n}. {text}", ("this", "that"))) for n in range(calls)]
    model = open_model("openai:mock", url, concurrency=IN_FLIGHT, max_calls=calls + 1)
    start = time.perf_counter()
    model.read(requests)
    return time.perf_counter() - start


@click.command(help=__doc__)
@click.option("--calls", type=click.IntRange(1), default=3200, show_default=True)
def main(calls: int) -> None:
    context = multiprocessing.get_context("spawn")
    addresses: SimpleQueue[str] = context.SimpleQueue()
    server = context.Process(target=serve, args=(addresses,), daemon=True)
    server.start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["HERDLIB_CACHE"] = cache
        rate = calls / seconds_for(calls, addresses.get())
    server.terminate()
    ideal = IN_FLIGHT / LATENCY_SECONDS
    print(f"{rate:.1f} calls/s, {rate / ideal:.1%} of the ideal {ideal:.0f} (target {TARGET:.0%})")
    sys.exit(rate < TARGET * ideal)


if __name__ == "__main__":
    main()
