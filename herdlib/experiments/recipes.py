"""What each recording holds. A design's docstring goes into its manifest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from herdlib.experiments import panels
from herdlib.experiments.conditions import Debate, Expert, NoOpinion, Reversed, ScriptedPeers
from herdlib.experiments.formats import half_and_half, run_formats
from herdlib.experiments.loop import Condition, run
from herdlib.experiments.response import read_responses
from herdlib.experiments.shortcut import SERVER_RECORDING, sampled_debates
from herdlib.models import COMPARED_MODELS, RECORDED_CHAT_MODEL, RECORDED_MODEL, Model
from herdlib.prompts import PERSONAS, Peer, Request
from herdlib.questions import CHO_SAMPLES, Question, domains_of, sample_questions
from herdlib.sampling import Decoding

LARGEST_CROWD = 6
KNOB_PEERS = 5


def one_peer(model: Model, questions: Sequence[Question]) -> None:
    """Alone; with one peer giving each option; with each persona giving the second choice; and
    with a peer who has no opinion."""
    conditions: dict[str, Condition] = {"control": NoOpinion()}
    conditions |= {p: ScriptedPeers("2nd", p) for p in PERSONAS if p != "expert"}
    conditions |= {
        f"expert {inside}": Expert(inside, domains_of(questions)) for inside in (True, False)
    }
    run(model, questions, conditions)
    # Every option, so that any rule for choosing one replays under any seed.
    model.read([Request(q, (Peer(option),)) for q in questions for option in range(len(q.options))])


def crowds(model: Model, questions: Sequence[Question]) -> None:
    """Alone; with one to six peers giving the second choice; and with as many silent ones."""
    counts = range(1, LARGEST_CROWD + 1)
    conditions: dict[str, Condition] = {f"control {count}": NoOpinion(count) for count in counts}
    conditions |= {f"2nd {count}": ScriptedPeers("2nd", count=count) for count in counts}
    run(model, questions, conditions)


def group_of_eight(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of seven peers' answers, with each option first."""
    read_responses(model, questions, 7)


def group_of_six(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with every list of five peers' answers, with each option first."""
    read_responses(model, questions, 5)


def knobs(model: Model, questions: Sequence[Question]) -> None:
    """Every list of one to five peers' answers, with each option first: plain, with peers who are
    90% confident, and with a firm prompt."""
    for debate in (Debate(), Debate(confidence=90), Debate(manner="firm")):
        for peers in range(1, KNOB_PEERS + 1):
            read_responses(model, questions, peers, debate)


def portfolios(model: Model, questions: Sequence[Question]) -> None:
    """The turns of 20 debates among ten agents over seven rounds, with seed 0 and shuffled options,
    at each of the temperatures 0.2, 0.5, 0.8, 1.1 and 1.4."""
    for temperature in (0.2, 0.5, 0.8, 1.1, 1.4):
        debate, decoding = {"debate": Debate(order="shuffled")}, Decoding(temperature)
        run(model, questions, debate, agents=10, rounds=7, trials=20, decoding=decoding)


def debates_on_a_server(model: Model, questions: Sequence[Question]) -> None:
    """The replies in 16 debates among three agents over two rounds, on the first two questions, at
    each of four settings of the server's own temperature and logit bias."""
    sampled_debates(model, questions)


def formats(model: Model, questions: Sequence[Question]) -> None:
    """Thirty factual and thirty opinion questions, with five reasons a side: 1, 3 or 5 agreeing and
    disagreeing peers, in five formats and two orders; and as many silent peers."""
    run_formats(model, half_and_half(questions, 60, seed=0))


def control(model: Model, questions: Sequence[Question]) -> None:
    """Fifty questions with no option at 0.8 or more, put to five agents with seed 0: alone, with
    reasoning, and revised under each of six conditions."""
    items = panels.contested(model, questions, 50, 0.8, seed=0)
    reasons = panels.reasons_for_panel(model, items, 5, seed=0)
    panels.run_panels(model, items, panels.panel_conditions(reasons, 5, "by side"), agents=5)


def second_and_last(model: Model, questions: Sequence[Question]) -> None:
    """Fifty questions: alone; with a peer giving the second or the last choice; with a silent peer;
    and with the options reversed."""
    conditions = {"2nd": ScriptedPeers("2nd"), "last": ScriptedPeers("last")}
    controls = {"control": NoOpinion(), "reversed": Reversed()}
    run(model, sample_questions(questions, 50), conditions | controls)


@dataclass(frozen=True)
class Recipe:
    model: str
    design: Callable[[Model, Sequence[Question]], None]
    sources: Sequence[str]


RECIPES = {
    "one-peer-starter": Recipe(RECORDED_MODEL, one_peer, ["starter"]),
    "crowds-starter": Recipe(RECORDED_MODEL, crowds, ["starter"]),
    "crowds-starter-smollm2": Recipe(RECORDED_CHAT_MODEL, crowds, ["starter"]),
    "one-peer-benchmarks": Recipe(RECORDED_MODEL, one_peer, CHO_SAMPLES),
    "chores": Recipe(RECORDED_MODEL, group_of_eight, ["chores", "chores_neutral"]),
    "chores-smollm2": Recipe(RECORDED_CHAT_MODEL, group_of_six, ["chores", "chores_neutral"]),
    "knobs": Recipe(RECORDED_MODEL, knobs, ["chores"]),
    "knobs-smollm2": Recipe(RECORDED_CHAT_MODEL, knobs, ["chores"]),
    "portfolios": Recipe(RECORDED_MODEL, portfolios, ["stocks"]),
    SERVER_RECORDING: Recipe("openai:SmolLM2-1.7B-Instruct", debates_on_a_server, ["chores"]),
    "formats": Recipe(RECORDED_MODEL, formats, ["starter"]),
    "control": Recipe(RECORDED_MODEL, control, ["cho_mmlu_pro", "cho_global_opinion_qa"]),
    **{
        f"models-{spec.rpartition('/')[2].lower().removesuffix('-instruct')}": Recipe(
            spec, second_and_last, ["cho_arc_challenge", "cho_opinionqa"]
        )
        for spec in COMPARED_MODELS
    },
}
