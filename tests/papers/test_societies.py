"""Societies: what each agent is told, the shared tree, and tasks with no options."""

import chess
import numpy as np
import pytest
from scipy import stats

from herdlib import Condition, HerdError, measures, run
from herdlib.claims import Claim, about_reasoning
from herdlib.errors import NothingToRunError
from herdlib.models import MAIN_MODEL, open_model, open_recording
from herdlib.models.withheld import WITHHELD
from herdlib.papers import zhang
from herdlib.papers.zhang import societies
from herdlib.prompts import chat
from herdlib.questions import OpenQuestion, choose_questions, load_any
from herdlib.recording.zhang import brief_open_tasks
from tests.helpers import question, reading, scripted


def writer(reply):
    """A model that writes `reply(draw)`."""
    model = scripted(None)

    def write(requests, draws, decoding, max_tokens):
        model.backend.asked += requests
        yield from enumerate(map(reply, draws))

    model.backend.write = write
    return model


def test_the_eight_strategies_are_one_tree_of_fifteen_rounds():
    model = writer(lambda draw: f"Round {draw.round}, agent {draw.agent}. Answer: A")
    turns = societies.run_society(model, [question(gold=0)], "half", mode="reasoned")
    assert (len(turns), len(model.backend.asked)) == (8 * 4 * 3, 15 * 3)
    assert len(measures.distinct_turns(turns)) == 15 * 3


def test_an_agent_keeps_its_chat_and_hears_only_the_others_last_replies():
    model = writer(lambda draw: f"<{draw.agent} in {draw.round}>")
    societies.run_society(model, [question()], "one easy-going", ["p0p1p0"], mode="reasoned")
    messages = chat(model.backend.asked[-1], "write")
    assert [m.content for m in messages if m.role == "assistant"] == [
        "<2 in 0>",
        "<2 in 1>",
        "<2 in 2>",
    ]
    opening, debate, reflection, last = (m.content for m in messages if m.role == "user")
    assert "open-minded" in opening
    assert "<0 in 0>" in debate and "<1 in 0>" in debate and "<2 in" not in debate
    assert "<" not in reflection and "Check your answer" in reflection
    assert "<0 in 2>" in last and "<0 in 1>" not in last


def test_mixed_patterns_and_trait_mixes():
    model = scripted(lambda request: reading(0.5, 0.3, 0.2))
    turns = societies.run_society(model, [question()], "half", ["p0p1"], agents=5, contrary=1)
    steps = turns.pivot(index="round", columns="agent", values="step")
    assert steps.loc[1].tolist() == ["debate"] * 4 + ["reflect"]
    assert steps.loc[2].tolist() == ["reflect"] * 4 + ["debate"]
    assert turns["trait"][:5].tolist() == ["overconfident"] * 3 + ["easygoing"] * 2
    assert turns.query("round == 1")["peers"].map(len).tolist() == [4, 4, 4, 4, 0]


def test_equal_results_are_one_cluster_with_two_votes():
    model = writer(lambda draw: [r"\boxed{\frac{2}{4}}", "Answer: 0.5", "Answer: 3"][draw.agent])
    half = OpenQuestion("half", "Half of 1?", ("1/2",), task="math")
    turns = societies.run_society(model, [half], "half", ["p0"], mode="reasoned")
    last = measures.group_outcomes(turns).iloc[-1]
    assert (last["vote"], last["votes"], last["clusters"], last["plurality"]) == ("1/2", 2, 2, True)


def test_any_seed_and_temperature_replay_in_answers_only_mode():
    for name, source in [("arc", "cho_arc_challenge"), ("mmlu", "zhang_mmlu")]:
        items = societies.questions_for("recorded", [source], 6, seed=5)
        turns = societies.run_grid(
            open_recording(f"societies-{name}"), items, temperature=3, seed=9
        )
        assert turns["answer"].count() == 6 * 32 * 4 * 3


def test_chats_about_other_peoples_questions_ship_without_their_text():
    tasks = choose_questions(["zhang_math", "zhang_chess"], allow_open=True)
    model = open_recording("societies-open-smollm3")
    assert brief_open_tasks(model, tasks)["item"].nunique() == 19
    for writing, reply in model.recordings[0].replies.items():
        request = writing.request
        heard = [peer for turn in (request, *request.history) for peer in turn.peers]
        texts = [reply, *(e.reply for e in request.history), *(peer.said for peer in heard)]
        assert all(text.startswith(WITHHELD) for text in texts if text)
    live = open_model(model.spec)
    asked = choose_questions(["zhang_chess"], 1, allow_open=True)
    with pytest.raises(HerdError, match="Set the parameter replay to false"):
        societies.run_grid(live, asked, ["S2"], ["p0p1"], **societies.BRIEFLY)


def test_the_viewers_questions_are_those_that_the_model_is_least_sure_of():
    factual = [q for q in choose_questions(["starter"]) if q.gold is not None]
    alone = run(open_model(MAIN_MODEL), factual, {"alone": Condition()}, rounds=0)
    unsure = alone.set_index("item")["probabilities"].map(max).nsmallest(5).index
    assert set(unsure) == {f"starter/{id}" for id in societies.LEAST_SURE}


def test_anova_from_summaries_is_scipys_and_rebuilds_17_of_24():
    groups = np.random.default_rng(0).normal(size=(4, 5))
    p = zhang.anova_p(groups.mean(axis=1), groups.std(axis=1, ddof=1))
    assert p == pytest.approx(stats.f_oneway(*groups).pvalue)
    assert (zhang.anova_p([1, 2], [0, 0]), zhang.anova_p([1, 1], [0, 0])) == (0, 1)
    cells = zhang.TABLE_2.groupby(["task", "strategy"])
    assert sum(zhang.anova_p(cell["mean"], cell["sd"]) < 0.05 for _, cell in cells) == 17


def test_our_chess_questions_list_exactly_the_legal_squares():
    for item in load_any("starter_chess"):
        *moves, start = item.text.split()
        board = chess.Board()
        for move in moves:
            board.push_uci(move)
        legal = {move.uci()[2:4] for move in board.legal_moves if move.uci()[:2] == start}
        assert set(item.answers) == legal


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"agents": 11}, "from 2 to 10"),
        ({"strategies": ["p2"]}, "Write p0"),
        ({"strategies": ["p0" * 11]}, "1 to 10 rounds"),
        ({"strategies": ["p0", "p0p1"]}, "same number of rounds"),
        ({"questions": load_any("starter_math")}, "Set mode to reasoned"),
    ],
)
def test_a_design_that_cannot_run_is_refused(settings, message):
    with pytest.raises(HerdError, match=message):
        societies.run_society(
            open_model("ising:"), **{"questions": [question()], "mix": "half", **settings}
        )


def test_questions_with_no_right_answer_cannot_be_scored():
    with pytest.raises(NothingToRunError):
        societies.questions_for("quick", ["chores"], None, 0)


def test_answers_only_mode_reproduces_nothing_and_hides_no_failure():
    claims = [
        Claim("", "", "", "", "", verdict, "", "") for verdict in ("reproduced", "not reproduced")
    ]
    assert about_reasoning(claims, "reasoned") == claims
    cheap = about_reasoning(claims, "answers-only")
    assert [(c.verdict, c.note.split()[2]) for c in cheap] == [
        ("inconclusive", "agrees"),
        ("inconclusive", "disagrees"),
    ]
