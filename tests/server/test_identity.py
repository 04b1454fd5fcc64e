"""Stored results are used for the model that gave them, and for no other."""

import pytest

from herdlib.models import open_model
from herdlib.models.plan import Cost
from herdlib.prompts import Peer, Request
from tests.server.helpers import failure, model_at, probed, questions, read_one, requests
from tests.server.mock import MockServer, Response, completion, error


def listing(**entry):
    return Response({"data": [{"id": "a.gguf", "created": 1, "meta": {"size": 1}, **entry}]})


def routed(file, port, **entry):
    return listing(status={"args": ["--port", str(port), "--model", file]}, **entry)


@pytest.mark.parametrize(
    "options",
    [
        {"revision": "2"},
        {"extra_body": {"cache_prompt": False}},
        {"template_args": {"enable_thinking": False}},
        {"samples": 1},
        {"context": 4096},
    ],
)
def test_other_settings_never_hit(server, options):
    read_one(model_at(server))
    server.respond = lambda body: completion("B", {"B": 0.5})
    assert read_one(model_at(server, **options)).unseen == (0,)


def test_another_name_server_or_prompt_never_hits(server):
    read_one(model_at(server))
    server.respond = lambda body: completion("B", {"B": 0.5})
    assert read_one(open_model("openai:other", server.url)).unseen == (0,)
    assert read_one(model_at(server), Request(questions(1)[0], (Peer(1),))).unseen == (0,)
    with MockServer(server.respond) as other:
        assert read_one(model_at(other)).unseen == (0,)


def test_settings_that_decide_no_result_do_hit(server):
    first = read_one(model_at(server))
    again = open_model("openai:mock", f"{server.url}/", concurrency=1, timeout=9, max_calls=0)
    assert read_one(again) == first


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        (listing(), listing(created=2, meta={"size": 1, "n_ctx": 99}, max_model_len=9), True),
        (listing(), listing(id="b.gguf"), False),
        (listing(), listing(meta={"size": 2}), False),
        (routed("a.gguf", 0, meta=None), routed("a.gguf", 4321), True),
        (routed("a.gguf", 0), routed("b.gguf", 0), False),
        (listing(root="org/a"), listing(root="org/b"), False),
        (listing(owned_by="library"), listing(owned_by="library", created=2), False),
        (listing(id="mock"), Response({"data": [{}, *listing(id="mock").body["data"]]}), True),
    ],
)
def test_a_restart_keeps_the_results_only_of_the_same_weights(server, before, after, same):
    server.models = before
    first = read_one(model_at(server))
    server.models, server.respond = after, lambda body: completion("B", {"B": 0.5})
    assert (read_one(model_at(server)) == first) == same


@pytest.mark.parametrize(
    "models", [error(404), error(403), error(501), Response("<html>"), Response({"data": 1})]
)
def test_a_server_need_not_list_its_models(server, models):
    server.models = models
    assert read_one(model_at(server)).label_mass == pytest.approx(0.98)


def test_a_swap_during_a_run_stops_it(server):
    model = probed(server)
    server.models = listing()
    assert "serves another model" in failure(read_one, model)
    assert server.calls == []


def test_an_alias_that_moved_stops_the_run_and_stores_nothing(server):
    probed(server)
    newer = completion("B", {"B": 0.5}, model="mock-2")
    server.script = [newer]
    assert "now answers as mock-2" in failure(read_one, model_at(server))
    assert read_one(model_at(server)).unseen == ()
    server.respond = lambda body: newer
    assert read_one(model_at(server, revision="2")).unseen == (0,)


def test_stored_results_replay_while_the_server_is_down(server, capsys):
    first = model_at(server).read(requests(2))
    server.models = error(503, "Loading model")
    model = model_at(server)
    assert model.read(requests(2)) == first
    assert model.describe()["probe"]["top_logprobs"] == 20
    assert "Going on with what is stored" in capsys.readouterr().err
    assert "Loading model" in failure(model.read, requests(3))
    server.models = listing()
    assert "serves another model" in failure(model.read, requests(3))
    assert len(server.calls) == 3


def test_a_server_that_was_never_up_is_reported(server):
    server.stop()
    assert "did not answer" in failure(read_one, model_at(server))


def test_the_first_chat_call_judges_the_key(server):
    first = read_one(model_at(server))
    server.models, server.script = error(401), [error(401)]
    assert read_one(model_at(server)) == first
    assert "needs a key" in failure(model_at(server).read, requests(2))
    assert len(model_at(server, revision="new").read(requests(2))) == 2


@pytest.mark.parametrize("is_up", [True, False])
def test_a_dry_run_counts_what_is_not_stored_and_calls_nothing(server, is_up):
    model_at(server).read(requests(2))
    server.calls.clear()
    if not is_up:
        server.stop()
    plan = {}
    model_at(server).dry_run(plan).read(requests(5))
    for name in ("never-seen", "nor-this"):
        open_model(f"openai:{name}", server.url, samples=10).dry_run(plan).read(requests(1))
    assert (Cost.total(plan.values()).calls, server.calls) == (3 + 10 + 10, [])
