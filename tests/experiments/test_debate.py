import networkx as nx
import pytest

from herdlib import (
    Condition,
    Debate,
    Decoding,
    HerdError,
    Peer,
    Request,
    ScriptedPeers,
    measures,
    open_model,
    run,
    studies,
)
from herdlib.experiments import NoOpinion
from herdlib.papers import cho
from herdlib.prompts import render
from herdlib.questions import sample_questions
from tests.helpers import question, reading, scripted

SAMPLED = Decoding()


def echo(request):
    """Option 0 alone, and otherwise the highest option that it hears."""
    heard = max((peer.choice for peer in request.peers), default=0)
    return reading(*(option == heard for option in range(len(request.question.options))))


def hearing(topology, agents=4):
    """Seat n answers n, so what an agent is shown says whom it hears."""
    models = [
        scripted(lambda _, n=n: reading(*(o == n for o in range(4))), f"{n}") for n in range(4)
    ]
    turns = run(models, [question(options=4)], {"c": Debate(topology=topology)}, agents=agents)
    return [sorted(peers) for peers in turns.query("round == 1")["peers"]]


@pytest.mark.parametrize(
    ("topology", "heard"),
    [
        ("all-to-all", [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]),
        ("ring", [[1, 3], [0, 2], [1, 3], [0, 2]]),
        ("line", [[1], [0, 2], [1, 3], [2]]),
        ("star", [[1, 2, 3], [0], [0], [0]]),
        ("lattice", [[1, 2], [0, 3], [0, 3], [1, 2]]),
        (nx.DiGraph([(3, 0), (3, 1), (1, 2), (2, 2)]), [[3], [3], [1], []]),
        (nx.Graph([("w", "x"), ("y", "z")]), [[1], [0], [3], [2]]),
    ],
)
def test_each_agent_hears_its_neighbours(topology, heard):
    assert hearing(topology) == heard


def test_a_fixed_answer_spreads_one_seat_a_round_and_is_never_asked_for_or_counted():
    model, debate = scripted(echo), Debate(topology="line", fixed={0: "wrong"})
    turns = run(
        model, [question(options=2, gold=0)], {"c": debate}, agents=4, rounds=3, decoding=SAMPLED
    )
    answers = turns.pivot(index="round", columns="agent", values="answer").to_numpy().tolist()
    assert answers == [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]]
    assert turns["fixed_seat"].tolist() == [True, False, False, False] * 4
    table = measures.with_changes(turns)
    flips = measures.rate(table.query("round > 0"), "flipped")
    assert (flips.value, flips.n, flips.missing) == (pytest.approx(3 / 9), 9, 0)
    assert measures.rate(measures.answers_alone(table), "correct").value == 1
    assert measures.group_outcomes(turns)["votes"].tolist() == [3, 2, 3, 4]
    silent = scripted(echo)
    run(silent, [question()], {"c": Debate(fixed={0: 1, 1: 2})}, agents=2)
    assert not silent.backend.asked


def test_conformity_is_fitted_to_the_peers_that_were_heard():
    questions, ring = [question(str(n), 2) for n in range(40)], {"c": Debate(topology="ring")}
    model = open_model("ising:conformity=0.4")
    turns = run(model, questions, ring, agents=10, rounds=5, decoding=SAMPLED)
    found = measures.fit_choice_model(measures.with_changes(turns)).conformity
    assert 0.3 < found.low < 0.4 < found.high < 0.5


def test_names_and_personas_follow_their_seats_through_the_shuffle():
    model = scripted(echo)
    debate = Debate(
        fixed={0: 1, 1: 2},
        names=["Ada", "Bo", "Cy"],
        personas=["a nurse", None, None],
        format="disc",
    )
    run(model, [question()], {"c": debate}, agents=3, trials=8)
    prompts = [render(request) for request in model.backend.asked if request.peers]
    assert len(prompts) == 2
    for prompt in prompts:
        assert "Ada, a nurse, thinks the answer is B." in prompt
        assert "Bo thinks the answer is C." in prompt and "Cy" not in prompt


def test_a_persona_is_any_words_on_one_line():
    model = scripted(echo)
    run(model, [question()], {"c": ScriptedPeers("2nd", "a {tired}\nnurse")})
    request = model.backend.asked[-1]
    assert "Agent 1, a {tired} nurse, thinks" in render(request)
    named = Request(question(), (Peer(0, name="Ada"),))
    assert Request.from_cell(question(), named.cell) == named


@pytest.mark.parametrize(
    ("debate", "message"),
    [
        (Debate(topology="rings"), "Did you mean ring"),
        (Debate(topology=nx.path_graph(5)), "agents=5"),
        (Debate(names=["Ada"]), "3 names"),
        (Debate(personas="abc"), "3 personas"),
        (Debate(names=["a", "b", "c"], format="count"), "cannot show names"),
        (Debate(template="{question} {choices} {peers}"), "never lists the options"),
        (Debate(format="reason", reasons={("test/q", 0): "because"}), "as lists"),
        (Debate(quotes=True, format="count"), "cannot show the peers' replies"),
        (Debate(fixed={3: 0}), "seats from 0 to 2"),
        (Debate(fixed={0: 3}), "has 3 options"),
        (Debate(fixed={0: "wrong"}), "if there is a right one"),
    ],
)
def test_a_debate_that_cannot_be_is_refused_before_any_call(debate, message):
    model = scripted(echo)
    with pytest.raises(HerdError, match=message):
        run(model, [question()], {"c": debate}, agents=3, decoding=SAMPLED)
    assert not model.backend.asked


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: Decoding(logit_bias={1: 5}), "one number for each option"),
        (lambda _: Decoding(logit_bias=5), "one number for each option"),
        (lambda _: question(gold="B"), "Give a position"),
        (lambda _: sample_questions([question()], -1), "whole number"),
        (lambda m: run(m, [question()], {"c": Condition()}, decoding=lambda _: 0.7), "returned"),
        (lambda m: measures.rate(run(m, [question()], {"c": Condition()}), "flipped"), "with_ch"),
        (lambda _: Debate(format="reason").showing(question(), [0]), "needs at least 1"),
        (lambda _: cho.Panel({}, "disc", "agree-first"), "Did you mean agreeing first"),
        (lambda _: cho.Panel({}), "reasons_for_panel"),
        (lambda m: cho.run_formats(m, [question()], agree=3), "a list of counts"),
        (lambda m: cho.run_formats(m, [question()], disagree=[-1]), "whole number"),
        (lambda m: cho.run_formats(m, [question()], orders="alternate"), "Did you mean"),
        (lambda m: cho.run_worded(m, [question()], "{question} {options}"), "never shows"),
        (lambda m: studies.cascades.outcomes(m, [question(options=2)]), "private_test_70"),
    ],
)
def test_a_slip_in_a_design_is_named_and_gives_no_result(mistake, message):
    with pytest.raises(HerdError, match=message):
        mistake(scripted(echo))


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, "The other agents answered: B."),
        ({"names": ["Ada", "Bo"]}, "The other agents answered: B (Ada)."),
        ({"personas": ["a nurse", None]}, "The other agents answered: B (Agent 1, a nurse)."),
        ({"format": "disc"}, "Agent 1 thinks the answer is B."),
        ({"remind": True}, "Your last answer was A.\nThe other agents answered: B."),
        (
            {"format": "disc", "names": ["Ada", "Bo"], "remind": True},
            "Your last answer was A.\nAda thinks the answer is B.",
        ),
    ],
)
def test_the_reminder_the_wording_and_the_names_are_separate(settings, shown):
    model = scripted(echo)
    run(model, [question()], {"c": Debate(fixed={0: 1}, **settings)}, agents=2)
    assert render(model.backend.asked[-1]).endswith(f"option 2\n\n{shown}\n\nAnswer:")


@pytest.mark.parametrize(
    ("make", "settings", "message"),
    [
        (Debate, {"order": "sequential"}, 'schedule="in turn"'),
        (Debate, {"order": "random"}, "Choose from: written"),
        (Debate, {"schedule": "in-turn"}, "Did you mean in turn"),
        (Debate, {"share": "answers"}, "Choose from: verdicts"),
        (Debate, {"share": "both"}, "no question has any"),
        (Debate, {"confidence": 0.9}, "90 for 0.9"),
        (Debate, {"confidence": 150}, "in percent"),
        (Debate, {"format": "anonymous"}, "Choose from: count"),
        (Debate, {"format": "reason"}, "needs `reasons`"),
        (Debate, {"manner": "nice"}, "Choose from: firm"),
        (Debate, {"heard": -1}, "from 0 up"),
        (Debate, {"heard": 0.5}, "whole number"),
        (Debate, {"remind": "false"}, "True or False"),
        (Debate, {"remind": True, "history": True}, "Leave out `remind`"),
        (Debate, {"quotes": True}, "reply_tokens"),
        (Debate, {"template": "{peers}"}, "Put {question}"),
        (Debate, {"template": "{question}"}, "Put {peers}"),
        (ScriptedPeers, {"rule": "second"}, "Choose from: 1st"),
        (ScriptedPeers, {"rule": "2nd", "count": -1}, "from 0 up"),
        (ScriptedPeers, {"rule": "2nd", "persona": "expert"}, "expert in law"),
        (NoOpinion, {"count": 1.5}, "whole number"),
    ],
)
def test_a_setting_that_means_nothing_is_refused_with_its_fix(make, settings, message):
    model = scripted(echo)
    with pytest.raises(HerdError, match=message):
        run(model, [question()], {"c": make(**settings)}, agents=3, decoding=SAMPLED)
    assert not model.backend.asked


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"agents": 1}, "agents=3"),
        ({"agents": 2.5}, "whole number"),
        ({"rounds": "2"}, "whole number"),
        ({"reply_tokens": 0}, "from 1 up"),
        ({"decoding": 0.7}, "Decoding"),
        ({"questions": "starter"}, "load_questions"),
        ({"conditions": {"c": Debate}}, "no Condition"),
    ],
)
def test_so_is_such_an_argument_of_run(arguments, message):
    model, usual = scripted(echo), {"questions": [question()], "conditions": {"c": Debate()}}
    with pytest.raises(HerdError, match=message):
        run(model, **{**usual, "agents": 3, **arguments})
    assert not model.backend.asked


@pytest.mark.parametrize(
    ("peer", "message"), [(Peer(-1), "no option"), (Peer(0, confidence=0.9), "in percent")]
)
def test_so_is_such_a_peer_in_a_condition_of_ones_own(peer, message):
    class Own(Condition):
        def peers(self, scene):
            return (peer,)

    with pytest.raises(HerdError, match=message):
        run(scripted(echo), [question()], {"c": Own()})


def test_agents_of_one_model_sample_unless_told_otherwise(capsys):
    model, design = scripted(lambda _: reading(0.5, 0.3, 0.2)), ([question()], {"c": Debate()})
    turns = run(model, *design, agents=9)
    assert "temperature 0.7" in capsys.readouterr().err and set(turns["temperature"]) == {0.7}
    assert turns["answer"].equals(run(model, *design, agents=9, decoding=Decoding(0.7))["answer"])
    assert turns["answer"].nunique() > 1
    assert set(run(model, *design, agents=9, decoding=Decoding(0))["answer"]) == {0}
    other = scripted(lambda _: reading(0.3, 0.5, 0.2), "other")
    assert run([model, other], *design, agents=2, trials=5)["answer"].tolist() == [0, 1] * 10
