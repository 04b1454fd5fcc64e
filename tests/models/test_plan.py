"""A dry run takes the path of the real run, and leaves nothing behind."""

import pytest

from herdlib import HerdError, audit_model
from herdlib.models import open_model
from herdlib.models.plan import Cost
from herdlib.papers.zhang import societies
from herdlib.questions import choose_questions
from tests.helpers import reading, scripted
from tests.server.helpers import is_probe
from tests.server.mock import MockServer, completion


def test_a_reasoned_society_plans_the_calls_that_it_makes():
    def study(model):
        items = choose_questions(["starter_math"], 1, allow_open=True)
        for temperature in (0.75, 0):
            turns = societies.run_society(
                model, items, "half", ["p0p0", "p0p1"], mode="reasoned", temperature=temperature
            )
            societies.require_answers(turns)

    plan = {}
    with MockServer(lambda body: completion(f"Answer: {body.get('seed', 0) % 3}")) as server:
        model = open_model("openai:mock", server.url)
        study(model.dry_run(plan))
        assert server.calls == []
        study(model)
        made = [call for call in server.calls if not is_probe(call)]
        assert Cost.total(plan.values()).calls == len(made) == 2 * 3 * 4


def test_one_cap_covers_a_mixed_panel():
    with MockServer(lambda body: completion("Answer: A")) as server:
        options = {"base_url": server.url, "limit": 1, "reply_tokens": 8}
        panel = ["openai:one", "openai:other"]
        assert audit_model(panel, dry_run=True, **options).calls == 35
        with pytest.raises(HerdError, match="the cap is 34"):  # neither model needs that many
            audit_model(panel, max_calls=34, **options)
        assert all(map(is_probe, server.calls))


def test_costing_an_audit_leaves_no_invented_reading():
    model, options = scripted(lambda request: reading(0.8, 0.2)), {"two_options": True, "limit": 2}
    assert audit_model(model, dry_run=True, **options).calls > 0
    assert (model.served, model.backend.asked) == ({}, [])
    audit_model(model, **options)
    assert {round(r.probabilities()[0], 6) for r in model.served.values()} == {0.8}
    assert audit_model(model, dry_run=True, **options).calls == 0
