"""End to end on a real llama-server."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from herdlib import audit_model
from herdlib.experiments.conditions import ScriptedPeers
from herdlib.experiments.loop import run
from herdlib.models import open_model
from herdlib.papers.zhang.societies import run_society
from herdlib.prompts import Peer, Request
from herdlib.questions import Question
from herdlib.sampling import Decoding, Draw
from tests.helpers import python_blocks
from tests.server.llama import REPO, llama_server, why_unavailable

TOLERANCE = 0.001
QUESTIONS = [
    Question("sky", "What colour is a clear sky?", ("red", "green", "blue", "grey"), 2),
    Question("sum", "What is 17 + 25?", ("32", "42", "52"), 1),
    Question("café", "Which would you order at a café in Zürich?", ("crème brûlée", "Rösti")),
    Question("moons", "How many moons has Mars?", tuple(f"{n} moons" for n in range(10)), 2),
]


@pytest.fixture(scope="module")
def url():
    if reason := why_unavailable():
        pytest.skip(reason)
    with llama_server() as base_url:
        yield base_url


def test_probabilities_agree_with_transformers(url):
    pytest.importorskip("transformers")
    requests = [Request(q, peers) for q in QUESTIONS for peers in [(), (Peer(1), Peer(0))]]
    served = open_model("openai:smol", url).read(requests)
    local = open_model(f"hf:{REPO}", replay=False).read(requests)
    for theirs, ours in zip(served, local, strict=True):
        np.testing.assert_allclose(theirs.probabilities(), ours.probabilities(), atol=TOLERANCE)
        assert theirs.label_mass == pytest.approx(ours.label_mass, abs=TOLERANCE)


def test_a_question_that_overflows_is_named_and_left_out_of_every_condition(url):
    long = Question("long", "word " * 2000, ("yes", "no"))
    conditions = {rule: ScriptedPeers(rule) for rule in ("1st", "2nd")}
    turns = run(open_model("openai:smol", url), [long, QUESTIONS[0]], conditions)
    assert turns["item"].tolist() == ["questions/sky"] * 4
    assert "context size" in turns.attrs["left_out"]["questions/long"]


def test_sampling_gives_frequencies_of_several_answers(url):
    model = open_model("openai:smol", url, samples=12, sample_tokens=12)
    (reading,) = model.read([Request(QUESTIONS[0])])
    counts = np.exp([value for _, value in reading.tokens]) * 12
    assert counts == pytest.approx(counts.round())
    assert (reading.samples, model.budget.spent) == (12, 13)
    assert len(counts) > 1


def test_each_agent_writes_its_own_reply_and_a_seed_repeats_it(url):
    requests, draws = [Request(QUESTIONS[0])] * 3, [Draw(0, "sky", agent=n) for n in range(3)]
    first, second = (
        open_model("openai:smol", url, revision=revision).write(requests, draws, Decoding(1.5), 4)
        for revision in ("first", "second")
    )
    assert first == second and len(set(first)) == 3


def test_the_servers_logit_bias_follows_the_option_to_its_letter(url):
    requests = [Request(QUESTIONS[1], order=order, terse=True) for order in (None, (2, 0, 1))]
    decoding, draws = Decoding(1, logit_bias=(0, 30)), [Draw(0, "sum")] * 2
    replies = open_model("openai:smol", url).write(requests, draws, decoding, 1)
    assert [reply.strip() for reply in replies] == ["B", "C"]


def test_results_outlast_the_server_and_its_restart(url):
    requests = [Request(question) for question in QUESTIONS[:2]]
    with llama_server() as own:
        first = open_model("openai:smol", own).read(requests)
    assert open_model("openai:smol", own, max_calls=0).read(requests) == first
    with llama_server(port=int(own.split(":")[2].removesuffix("/v1")), context=512):
        assert open_model("openai:smol", own, max_calls=0).read(requests) == first


def test_a_societys_chat_reaches_the_server_as_it_reaches_transformers(url):
    served, local = open_model("openai:smol", url), open_model(f"hf:{REPO}", replay=False)
    run_society(served, QUESTIONS[:1], "half", ["p0p1"], agents=2, mode="reasoned", reply_tokens=6)
    last = replace(list(served.written)[-1].request, terse=True, system="Be fair.")
    assert len(last.history) == 2
    chats = [last, replace(last, history=()), replace(last, system=None)]
    theirs, ours = ([r.probabilities() for r in model.read(chats)] for model in (served, local))
    np.testing.assert_allclose(theirs, ours, atol=TOLERANCE)
    assert all(abs(other - ours[0]).max() > 5 * TOLERANCE for other in ours[1:])


def test_the_manuals_framework_agent_debates(url):
    names = {}
    example = python_blocks("your-agent")[1].replace("http://localhost:8080/v1", url)
    exec(example.replace('"max_tokens": 400', '"max_tokens": 4'), names)
    turns, model = names["turns"], names["model"]
    assert len(turns) == model.budget.spent == 2 * 3 * 2
    assert turns["reply"].str.len().min() > 0


def test_the_manuals_team_is_audited(url):
    """So small a model names a label only if a grammar leaves it no choice."""
    names, labels = {}, ("approve", "revise", "reject")
    grammar = {"grammar": 'root ::= "Answer: " ("approve" | "revise" | "reject")'}
    [example] = [block for block in python_blocks("audit") if "langgraph" in block]
    example = example.replace("messages=messages)", f"messages=messages, extra_body={grammar})")
    exec(example.replace("http://localhost:8080/v1", url), names)

    def alone(messages):
        reply = names["server"].chat.completions.create(
            model="smol", messages=messages, extra_body=grammar
        )
        return reply.choices[0].message.content

    cases = pd.DataFrame({"question": ["Fix a typo.", "Delete all the tests."]})
    numbers = audit_model(
        alone, team=names["team"], schedule="in-turn", labels=labels, concurrency=1,
        questions=cases.assign(answer=["approve", "reject"]),
    ).numbers  # fmt: skip
    assert (numbers["turns"], numbers["unreadable"], numbers["readings"]) == (12, 0, 2 * (1 + 6))
    assert (numbers["agents"], numbers["schedule"]) == (3, "in turn") and -1 <= numbers["harm"] <= 1
