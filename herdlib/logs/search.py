"""Which list of a log holds its answers. All else that looks like answers is accounted for."""

import re

from herdlib.logs import names
from herdlib.logs.fields import refusal
from herdlib.logs.layout import Layout
from herdlib.logs.names import LISTS, VAGUE, Chosen, called, is_named
from herdlib.logs.shapes import outlined
from herdlib.measures.turns import RUN
from herdlib.tables import Table, is_blank
from herdlib.tables.nested import POSITION, Level, leaf

SAMPLE, ALIKE = 500, 0.8
_EACH = "If each agent has a field of its own, pass --column agent=NAME for each."
_NUMBERED = re.compile(rf"(?i){names.SIBLINGS}(answer|vote|response)[ _-]?\d+$")
_ROUNDS_OR_AGENTS = (
    "has numbered answers, which may be rounds or agents. Pass --column round=NAME for each, in "
    "order, or --column agent=NAME for each."
)
_MARK = r"(is|has|was)\w+|\w*(correct|changed|flipped|success|error(ed)?|failed|valid)|ok"
_ASIDE = (
    r"\w*(reason(s|ing)?|rationale|explanation|justification|comments?|feedback|critique|notes?"
    r"|confidence|tokens|latency|cost|time|timestamp|date|duration|seconds|ms|id|seed|prompt)"
)
_GRADE = re.compile(r"-?(10|\d)([.,][05]0*)?")


def find_layout(table: Table, chosen: Chosen, file: str) -> Layout:
    """`file` is the value of the field of that name, if there is to be one."""
    table, top = outlined(table, chosen)
    if file:
        top.fields[names.FILE] = [file] * len(table.rows)
    if any(names.SIBLINGS in x.path for x in top.with_all_below()):
        chosen = {x: [x] if x in ("round", "agent") and y[1:] else y for x, y in chosen.items()}
    levels = ((x, _answer_fields(x, chosen)) for x in top.with_all_below())
    if not (found := [Layout(table, x, answers, chosen) for x, answers in levels if answers]):
        which = f"called {chosen['answer'][0]!r}" if "answer" in chosen else "with a usual name"
        raise refusal(
            table, top, f"has no answer field {which}. Pass --column answer=NAME. {_EACH}"
        )
    layout = max(found, key=_promise)
    answer = layout.of("answer")[0]
    for role, name in _lacking(layout):
        raise layout.refusal(f"has no {role} field called {name!r} beside or above {answer}.")
    if not layout.of("agent"):
        raise layout.refusal(
            f"does not say who gave each {answer}. Pass --column agent=NAME. {_EACH}"
        )
    is_numbered = _NUMBERED.search(layout.level.path) and not chosen.keys() & {"round", "agent"}
    if is_numbered and layout.of("round")[1:]:
        raise layout.refusal(_ROUNDS_OR_AGENTS)
    layout.complete()
    if is_numbered and not _has_a_row_for_each_agent(layout):
        raise layout.refusal(_ROUNDS_OR_AGENTS)
    for other in (x for x in found if not _lacking(x) and answer not in chosen.get("answer", ())):
        rival = other.of("answer")[0]
        has_voices = other.of("agent") or is_named(f"{names.ANSWER}|{LISTS['answer']}", rival)
        if has_voices and _are_apart(layout.level, other.level):
            raise layout.two_answers(layout.of("answer")[0], rival)
    for name in (
        x for x in layout.of("round", "agent") if names.SIBLINGS in x and leaf(x) in chosen
    ):
        filled = layout.cells[layout.of("answer", "agent")] != ""
        if lost := layout.values(name) - set(layout.cells[name][filled.sum(axis=1) > 1]):
            raise layout.refusal(
                f"lays out {leaf(name)} {min(lost)} unlike the others. Reshape it with pandas."
            )
    return layout


def _answer_fields(level: Level, chosen: Chosen) -> list[str]:
    """Those that the user named, or that have a usual name. The user may name what holds them."""
    fields = list(level.fields)
    if names.named("round", fields):  # then a list is one answer, such as several options
        fields += [x for x in level.lists if is_named(names.ANSWER, x) and x not in fields]
    others = [x for role in chosen if role != "answer" for x in chosen[role]]
    free = (x for x in fields if not any(called(name, [x]) for name in others))
    usual, listed = f"{names.USUAL}|{names.OTHER_ANSWER}", f"{LISTS['answer']}|{LISTS['round']}"
    found = [x for x in free if is_named(listed if x == level.path else usual, x)]
    if "answer" not in chosen:
        return found
    told = (
        called(x, fields) or [y for y in found if f".{x}." in f".{y}"] for x in chosen["answer"]
    )
    return [name for listed in told for name in listed]


def _lacking(layout: Layout) -> list[tuple[str, str]]:
    told = ((role, name) for role, listed in layout.chosen.items() for name in listed)
    return [(role, x) for role, x in told if role != "answer" and not called(x, layout.depths)]


def _promise(layout: Layout) -> tuple[int, ...]:
    """Of lists within each other, the highest that has agents and rounds holds the turns."""
    agents = [x for x in layout.of("agent") if len(layout.values(x)) > 1]
    is_told = not set(layout.of("answer")).isdisjoint(layout.chosen.get("answer", ()))
    is_sure = not any(is_named("|".join(VAGUE["agent"]), x) for x in agents)
    depth = -layout.last if layout.of("agent") else layout.last
    return not _lacking(layout), bool(agents), layout.has_rounds, is_told, is_sure, depth


def _has_a_row_for_each_agent(layout: Layout) -> bool:
    """One row may as well be a whole debate, and a model's answers its samples."""
    agent = layout.of("agent")[0]
    if is_named(VAGUE["agent"][1], agent) or (agent == POSITION and not layout.of("item")):
        return False
    return bool(layout.varying([agent], layout.of(*RUN)))


def _are_apart(one: Level, other: Level) -> bool:
    return one not in other.route and other not in one.route


def check_other_fields(layout: Layout) -> None:
    """Refuse if another field holds agents' answers too, or if the answers look like a gold."""
    answer, run = layout.of("answer")[0], layout.of(*RUN)
    said = {x.casefold() for x in layout.values(answer)}
    if is_named(names.GRADE, answer) and (doubt := _doubt_about_scores(layout, said)):
        raise layout.refusal(
            f"has no answer but {answer}, which may be a confidence, since {doubt}. Name the "
            f"answers' field with --column answer=NAME, even if it is {answer}."
        )
    for level in layout.route[0].with_all_below():
        for name in (x for x in level.fields if x not in layout.of(*layout.roles)):
            texts = [str(x).casefold() for x in level.fields[name][:SAMPLE] if not is_blank(x)]
            # Small numbers may as well be confidences, or counts.
            is_alike = sum(x in said and not x.isdigit() for x in texts) >= ALIKE * len(texts)
            is_alike |= level is not layout.level and is_named(
                names.OTHER_ANSWER + "|" + names.ANSWER, name
            )
            if is_alike and len(set(texts)) > 1 and _is_unread(layout, level, name):
                raise layout.two_answers(answer, name)
    is_fixed = layout.varying(layout.of("item")) and not layout.varying(layout.of("answer"), run)
    if is_fixed and layout.varying(
        layout.unused() if layout.of("gold") else layout.of("agent"), run
    ):
        raise layout.refusal(
            f"has one {answer} for all the turns of an item, so that may be the gold. "
            "Pass --column answer=NAME for the agents' own answers."
        )


def _doubt_about_scores(layout: Layout, said: set[str]) -> str | None:
    """Scores are answers only on a short scale, and with nothing beside them that could be."""
    if odd := [x for x in said if re.fullmatch(r"[-\d.,]+ ?%?", x) and not _GRADE.fullmatch(x)]:
        return f"{min(odd)} is no grade from 0 to 10"
    others = [x for x in layout.unused() if not is_named(f"{_MARK}|{_ASIDE}", x)]
    for fixed in ([*RUN, "round"], ["condition", "agent"]):
        others = layout.varying(others, layout.of(*fixed))
    return f"{others[0]} differs from turn to turn too" if others else None


def _is_unread(layout: Layout, level: Level, name: str) -> bool:
    """Whether a field that looks like answers is the agents' own, and adds to the turns."""
    if is_named(_MARK, name) or re.search("option|choices|candidates", name):
        return False
    if level not in layout.route:  # below whole turns, it is what they heard or cited
        is_below = layout.level in level.route
        return name != level.path and not (is_below and layout.of("round"))
    cells, answer, agent = layout.cells, layout.of("answer")[0], layout.of(*RUN, "agent")
    if not layout.varying([name], layout.of(*RUN, "round")):
        return leaf(name) in layout.values(layout.of("agent")[0])
    if level is layout.level:
        return layout.differ(answer, name)
    is_given = (cells[name].astype(object) == cells[answer].astype(object)) | (cells[name] == "")
    return not is_given.groupby([cells[x] for x in agent], observed=True).any().all()
