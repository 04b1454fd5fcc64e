"""The main model's speed and memory, against plain transformers in float32 and against llama.cpp.

    .venv/bin/python bench/local.py [--llama-server PATH --gguf SmolLM3-3B-Q8_0.gguf]

Build llama.cpp natively for this CPU. The weights in float32 alone take 12 GB. Exits with 1 if a
target is missed. Run it on an idle machine.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any
from urllib.request import urlopen

import click
import psutil

from herdlib.models import open_model
from herdlib.models.tokens import Tokens
from herdlib.prompts import PERSONAS, Peer, Request
from herdlib.questions import choose_questions, with_text
from herdlib.sampling import Decoding, Draw

MODEL, NO_THINKING = "HuggingFaceTB/SmolLM3-3B", {"enable_thinking": False}
PLAIN, HERDLIB = "plain transformers, float32", "herdlib, int8"
READING, WRITING, GIGABYTES = 2.5, 4, 10
REPLY_TOKENS, BATCH = 64, 16
CONDITIONS = [
    (),
    (Peer(),),
    *((Peer(option),) for option in range(4)),
    *((Peer(1, persona),) for persona in PERSONAS if persona != "expert"),
]


class Plain:
    """transformers as its own examples use it: padded batches, and `generate`."""

    def __init__(self) -> None:
        import torch
        import transformers

        torch.set_grad_enabled(False)
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MODEL, padding_side="left")
        self.tokens = Tokens(MODEL, self.tokenizer, True, NO_THINKING)
        self.model: Any = transformers.AutoModelForCausalLM.from_pretrained(
            MODEL, dtype=torch.float32
        )

    def read(self, requests: Sequence[Request]) -> Iterator[Any]:
        for start in range(0, len(requests), BATCH):
            prompts = [self.tokens.encode(request) for request in requests[start : start + BATCH]]
            inputs = self.tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
            yield from self.model(**inputs, logits_to_keep=1).logits.log_softmax(-1)

    def write(
        self, requests: Sequence[Request], draws: Sequence[Draw], decoding: Decoding, most: int
    ) -> Iterator[tuple[int, str]]:
        prompts = [self.tokens.encode(request, "write") for request in requests]
        inputs = self.tokenizer.pad({"input_ids": prompts}, return_tensors="pt")
        chats = self.model.generate(
            **inputs, do_sample=True, temperature=decoding.temperature, max_new_tokens=most
        )
        replies = chats[:, inputs["input_ids"].shape[1] :]
        yield from enumerate(self.tokenizer.batch_decode(replies, skip_special_tokens=True))


def work(tool: str) -> dict[str, Any]:
    """44 readings of four questions, and then three agents' replies to each of two more.

    `tool` is PLAIN, HERDLIB or a server's address.
    """
    url = None if tool in (PLAIN, HERDLIB) else tool

    def backend(concurrency: int) -> Any:
        if tool == PLAIN:
            return Plain()
        options: dict[str, Any] = {"template_args": NO_THINKING}
        if url:
            return open_model("openai:local", url, concurrency=concurrency, **options).backend
        return open_model(f"hf:{MODEL}", replay=False, **options).backend

    pool = choose_questions(["cho_arc_challenge"], 20)
    first, *questions = with_text([q for q in pool if len(q.options) == 4][:7])
    reader = backend(1)  # one call at a time lets a server reuse each question's prefix
    list(reader.read([Request(first)]))  # loading is not timed
    tree = reader.network.shortcut if tool == HERDLIB else None
    computed, start = getattr(tree, "computed", 0), time.perf_counter()
    readings = list(reader.read([Request(q, peers) for q in questions[:4] for peers in CONDITIONS]))
    seconds = time.perf_counter() - start
    found = {"readings": len(readings) / seconds}
    if computed:
        found["of the limit"] = (tree.computed - computed) / seconds / _limit(tree.model)  # type: ignore[union-attr]

    writer, seats = backend(6) if url else reader, [(q, a) for q in questions[4:] for a in range(3)]
    asked, draws = [Request(q) for q, _ in seats], [Draw(0, q.id, agent=a) for q, a in seats]
    start = time.perf_counter()
    replies = [text for _, text in writer.write(asked, draws, Decoding(0.75), REPLY_TOKENS)]
    return found | {"replies": replies, "seconds": time.perf_counter() - start}


def _limit(model: Any) -> float:
    """Tokens a second if there were nothing to do but multiply integers, at the kernel's best."""
    import numpy as np
    import onnx
    import onnxruntime

    config = model.config
    width, inner = config.hidden_size, config.intermediate_size
    shared = config.num_key_value_heads / config.num_attention_heads
    weights = config.num_hidden_layers * width * (3 * inner + 2 * width * (1 + shared))
    graph = onnx.parser.parse_model(
        '<ir_version: 9, opset_import: ["" : 18]>'
        "product (uint8[m, k] x) => (int32[m, n] y) { y = MatMulInteger(x, weight) }"
    )
    weight = np.ones((width, inner), np.int8)
    graph.graph.initializer.append(onnx.numpy_helper.from_array(weight, "weight"))
    session, times = onnxruntime.InferenceSession(graph.SerializeToString()), []
    for _ in range(10):
        start = time.perf_counter()
        session.run(None, {"x": np.ones((512, width), np.uint8)})
        times.append(time.perf_counter() - start)
    return float(512 * weight.size / min(times) / weights)


def measured(tool: str, server: int | None = None) -> dict[str, Any]:
    """`work` in a process of its own, with its peak memory or else the server's."""
    with tempfile.TemporaryDirectory() as store:
        env = os.environ | {"HERDLIB_CACHE": store}
        command = [sys.executable, __file__, "--work", tool]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as worker:
            watched, peak = psutil.Process(server or worker.pid), 0
            while worker.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, watched.memory_info().rss)
                time.sleep(0.2)
            found: dict[str, Any] = json.loads(worker.communicate()[0])
    return found | {"memory": peak / 1e9}


@contextmanager
def llama(binary: str, gguf: str) -> Iterator[tuple[str, int]]:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    command = [binary, "--model", gguf, "--host", "127.0.0.1", "--port", str(port), "--jinja"]
    command += ["--parallel", "6", "--ctx-size", "3072", "--threads", str(os.cpu_count())]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(120):
                with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1", server.pid
        finally:
            server.kill()


@click.command()
@click.option("--llama-server", "binary", type=click.Path(exists=True))
@click.option("--gguf", type=click.Path(exists=True))
def main(binary: str | None, gguf: str | None) -> None:
    import transformers

    if bool(binary) != bool(gguf):
        raise click.UsageError("Give both --llama-server and --gguf, or neither.")
    results = {PLAIN: measured(PLAIN)}
    if binary and gguf:
        with llama(binary, gguf) as (url, server):
            results["llama.cpp, Q8_0"] = measured(url, server)
    results[HERDLIB] = measured(HERDLIB)

    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    for found in results.values():
        tokens = sum(len(tokenizer.tokenize(reply)) for reply in found["replies"])
        found["written"] = tokens / found["seconds"]
    plain, *_, ours = results.values()
    print("| | Readings a second | Tokens written a second | Peak GB |\n|---|---|---|---|")
    for name, found in results.items():
        speeds = (f"{found[k]:.2f} ({found[k] / plain[k]:.1f}x)" for k in ("readings", "written"))
        print(f"| {name} | {' | '.join(speeds)} | {found['memory']:.1f} |")
    print(f"Reading runs at {ours['of the limit']:.0%} of the matrix-multiply limit.")
    met = (
        ours["readings"] >= READING * plain["readings"]
        and ours["written"] >= WRITING * plain["written"]
        and ours["memory"] < GIGABYTES
    )
    print(f"Targets of {READING}x, {WRITING}x and {GIGABYTES} GB: {'met' if met else 'MISSED'}")
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--work"]:
        print(json.dumps(work(sys.argv[2])))
    else:
        main()
