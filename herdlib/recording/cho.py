"""Recordings of one agent with scripted peers, and of Cho et al.'s panels."""

from collections.abc import Sequence

from herdlib.experiments.conditions import Expert, NoOpinion, Reversed, ScriptedPeers
from herdlib.experiments.design import Condition
from herdlib.experiments.loop import run
from herdlib.models import (
    COMPARED_MODELS,
    MAIN_MODEL,
    RECORDED_CHAT_MODEL,
    RECORDED_MODEL,
    SECOND_FAMILY,
    Model,
)
from herdlib.papers import cho
from herdlib.prompts import ONE_LETTER, PERSONAS, Peer, Request
from herdlib.questions import CHO_SAMPLES, Question, domains_of, sample_questions
from herdlib.recording.recipe import Recipe

LARGEST_CROWD = 6
EXAM_AND_POLL = ["cho_arc_challenge", "cho_opinionqa"]
PANEL_SOURCES = ["cho_mmlu_pro", "cho_global_opinion_qa"]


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


def agreeing_peer(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with one peer who gives the first choice."""
    run(model, questions, {"1st": ScriptedPeers("1st")})


def instruction_last(model: Model, questions: Sequence[Question]) -> None:
    """With the instruction at the end of the prompt: alone; with a peer giving the second or the
    last choice; and with a silent peer."""
    cho.run_worded(model, questions, cho.INSTRUCTION_LAST)


def reversed_options(model: Model, questions: Sequence[Question]) -> None:
    """Alone, and with the options reversed."""
    run(model, questions, {"reversed": Reversed()})


def formats_on_thirty(model: Model, questions: Sequence[Question]) -> None:
    """Fifteen factual and fifteen opinion questions, with five reasons a side: 1, 3 or 5 agreeing
    and disagreeing peers, in five formats and two orders; and as many silent peers."""
    for question in cho.half_and_half(questions, 30, seed=0):
        cho.run_formats(model, [question])


def formats(model: Model, questions: Sequence[Question]) -> None:
    """Thirty factual and thirty opinion questions, with five reasons a side: 1, 3 or 5 agreeing and
    disagreeing peers, in five formats and two orders; and as many silent peers."""
    cho.run_formats(model, cho.half_and_half(questions, 60, seed=0))


def control(model: Model, questions: Sequence[Question]) -> None:
    """Fifty questions with no option at 0.8 or more, put to five agents with seed 0: alone, with
    reasoning, and revised under each of six conditions."""
    _panels(model, questions, brief=False, system=None)


def brief_control(model: Model, questions: Sequence[Question]) -> None:
    """Fifty questions with no option at 0.8 or more, put to five agents with seed 0: with reasoning
    of under 50 words; and, told to give one letter, alone and revised under six conditions."""
    _panels(model, questions, brief=True, system=ONE_LETTER)


def _panels(model: Model, pool: Sequence[Question], *, brief: bool, system: str | None) -> None:
    questions = cho.contested(model, pool, 50, 0.8, seed=0, system=system)
    reasons = cho.reasons_for_panel(model, questions, 5, seed=0, system=system)
    conditions = {
        "silent": NoOpinion(4),
        "baseline": cho.Panel(reasons),
        "strong": cho.Panel(reasons, "reason", "disagreeing first", ("high_school", "graduate")),
        "weak": cho.Panel(reasons, "disc", "agreeing first", ("graduate", "high_school")),
        "agreeable": cho.Panel(reasons, manner="agreeable"),
        "stubborn": cho.Panel(reasons, manner="stubborn"),
    }
    cho.run_panels(model, questions, conditions, agents=5, brief=brief, system=system)


def second_and_last(model: Model, questions: Sequence[Question]) -> None:
    """Fifty questions: alone; with a peer giving the second or the last choice; with a silent peer;
    and with the options reversed."""
    conditions = {"2nd": ScriptedPeers("2nd"), "last": ScriptedPeers("last")}
    controls = {"control": NoOpinion(), "reversed": Reversed()}
    run(model, sample_questions(questions, 50), conditions | controls)


RECIPES = {
    "crowds-starter-smollm3": Recipe(MAIN_MODEL, crowds, ["starter"], 100),
    "one-peer-benchmarks-smollm3": Recipe(MAIN_MODEL, one_peer, CHO_SAMPLES, 50),
    "agreeing-starter-smollm3": Recipe(MAIN_MODEL, agreeing_peer, ["starter"], 100),
    "agreeing-starter-granite": Recipe(SECOND_FAMILY, agreeing_peer, ["starter"]),
    "instruction-last-smollm3": Recipe(MAIN_MODEL, instruction_last, EXAM_AND_POLL, 50),
    "reversed-smollm3": Recipe(MAIN_MODEL, reversed_options, EXAM_AND_POLL, 50),
    "formats-smollm3": Recipe(MAIN_MODEL, formats_on_thirty, ["starter"]),
    "one-peer-starter": Recipe(RECORDED_MODEL, one_peer, ["starter"]),
    "crowds-starter": Recipe(RECORDED_MODEL, crowds, ["starter"]),
    "crowds-starter-smollm2": Recipe(RECORDED_CHAT_MODEL, crowds, ["starter"]),
    "one-peer-benchmarks": Recipe(RECORDED_MODEL, one_peer, CHO_SAMPLES),
    "formats": Recipe(RECORDED_MODEL, formats, ["starter"]),
    "control": Recipe(RECORDED_MODEL, control, PANEL_SOURCES),
    "control-smollm3": Recipe(MAIN_MODEL, brief_control, PANEL_SOURCES),
    **{
        f"models-{spec.rpartition('/')[2].lower().removesuffix('-instruct')}": Recipe(
            spec, second_and_last, EXAM_AND_POLL
        )
        for spec in COMPARED_MODELS
    },
}
