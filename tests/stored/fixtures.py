"""What a release stored, for later ones to open. Never remake a release's folder with newer code.

With that release on PYTHONPATH: python tests/stored/fixtures.py tests/stored/VERSION
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from herdlib.experiments import Debate, ScriptedPeers, run
from herdlib.models import open_model
from herdlib.models.recordings import write_recording
from herdlib.questions import choose_questions
from herdlib.sampling import Decoding

LOCAL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


def answers_of(model):
    """A few readings and replies, with a persona, a shuffle and a system prompt among them."""
    questions = choose_questions(["starter"], 2)
    conditions = {
        "boss": ScriptedPeers("2nd", "employer"),
        "debate": Debate(order="shuffled", system="Be fair."),
    }
    design = {"agents": 2, "decoding": Decoding(0.8)}
    read = run(model, questions, conditions, **design)
    written = run(model, questions[:1], {"debate": Debate(terse=True)}, reply_tokens=3, **design)
    return {
        "answers": read["answer"].tolist(),
        "probabilities": [list(row) for row in read["probabilities"]],
        "replies": written["reply"].tolist(),
    }


def agent(messages):
    """Its source is part of its identity in the stores, so never edit it."""
    return "AB"[len(messages[-1]["content"]) % 2]


def make(folder):
    from tests.server.mock import MockServer

    os.environ["HERDLIB_CACHE"] = str(folder / "store")
    local = open_model(LOCAL, replay=False, min_label_mass=0)
    expected = {"local": answers_of(local), "revision": local.backend.identity["revision"]}
    about = {"identity": local.backend.identity, "design": {"sources": ["starter"]}, "command": ""}
    write_recording(folder / "recording", local.served, local.written, model=LOCAL, **about)
    with MockServer() as server:
        expected |= {"url": server.url, "listing": server.models.body}
        expected["server"] = answers_of(open_model("openai:mock", server.url))
        expected["sampled"] = answers_of(open_model("openai:mock", server.url, samples=3))
    function = open_model("python:tests.stored.fixtures:agent", name="v1", samples=2)
    expected["function"] = answers_of(function)
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "herdlib"]
        subprocess.run([*command, "run", "preliminaries", "--out", out], check=True)
        shutil.make_archive(str(folder / "run"), "zip", out, "results")
        claims = subprocess.check_output([*command, "claims", "--json", "--out", out])
    expected["claims"] = json.loads(claims)
    (folder / "expected.json").write_text(json.dumps(expected) + "\n", encoding="utf-8")


if __name__ == "__main__":
    make(Path(sys.argv[1]).resolve())
