"""Which list of a log holds its answers. All else that looks like answers is accounted for."""

from herdlib.logs import names
from herdlib.logs.fields import refusal
from herdlib.logs.layout import Layout
from herdlib.logs.names import LISTS, VAGUE, Chosen, called, is_named
from herdlib.logs.shapes import outlined
from herdlib.measures.turns import RUN
from herdlib.tables import Table, is_blank
from herdlib.tables.nested import Level, leaf

SAMPLE, ALIKE = 500, 0.8
_MARK = r"(is|has|was)\w+|\w*(correct|changed|flipped|success|error(ed)?|failed|valid)|ok"


def find_layout(table: Table, chosen: Chosen, file: str) -> Layout:
    """`file` is the value of the field of that name, if there is to be one."""
    table, top = outlined(table, chosen)
    if file:
        top.fields[names.FILE] = [file] * len(table.rows)
    if any(names.SIBLINGS in x.path for x in top.with_all_below()):
        siblings = (x for x in ("round", "agent") if len(chosen.get(x, ())) > 1)
        chosen = {**chosen, **{role: [role] for role in siblings}}
    found = [
        Layout(table, level, answers, chosen)
        for level in top.with_all_below()
        if level.places and (answers := _answer_fields(level, chosen))
    ]
    if not found:
        which = f"called {chosen['answer'][0]!r}" if "answer" in chosen else "with a usual name"
        raise refusal(table, top, f"has no answer field {which}. Pass --column answer=NAME.")
    layout = max(found, key=_promise)
    answer = layout.of("answer")[0]
    for role, name in layout.lacks:
        raise layout.refusal(f"has no {role} field called {name!r} beside or above {answer}.")
    if not layout.of("agent"):
        raise layout.refusal(f"does not say who gave each {answer}. Pass --column agent=NAME.")
    layout.complete()
    for other in found:
        is_apart = other.level not in layout.route and layout.level not in other.route
        is_named_so = is_named(f"{names.ANSWER}|{LISTS['answer']}", other.of("answer")[0])
        if is_apart and not other.lacks and (other.of("agent") or is_named_so):
            if "answer" not in chosen or answer not in chosen["answer"]:
                raise layout.two_answers(layout.of("answer")[0], other.of("answer")[0])
    if "answer" not in chosen and not layout.is_chat:
        _check_values(layout)
    return layout


def _answer_fields(level: Level, chosen: Chosen) -> list[str]:
    """Those that the user named, or that have a usual name. The user may name what holds them."""
    fields = list(level.fields)
    if names.named("round", fields):  # then a list is one answer, such as several options
        fields += [x for x in level.lists if is_named(names.ANSWER, x) and x not in fields]
    usual = "|".join([names.ANSWER, names.OTHER_ANSWER, names.SCORE, names.REPLY])
    taken = [
        x for role in chosen.keys() - {"answer"} for y in chosen[role] for x in called(y, fields)
    ]
    found = [
        name
        for name in fields
        if name not in taken and not is_named(names.NOT_SAID, name)
        if is_named(f"{LISTS['answer']}|{LISTS['round']}" if name == level.path else usual, name)
    ]
    if "answer" not in chosen:
        return found
    return [
        field
        for name in chosen["answer"]
        for field in called(name, fields) or [x for x in found if f".{name}." in f".{x}"]
    ]


def _promise(layout: Layout) -> tuple[int, ...]:
    """Of lists within each other, the highest that has agents and rounds holds the turns."""
    agents = layout.of("agent")
    is_whole_path = bool(set(layout.of("answer")) & set(layout.chosen.get("answer", ())))
    is_clear = agents and not is_named("|".join(VAGUE["agent"]), agents[0])
    has_several = bool(agents) and (agents[0].endswith("#") or len(layout.values(agents[0])) > 1)
    depth = -layout.last if agents else layout.last
    return (
        not layout.lacks,
        has_several,
        layout.has_rounds,
        bool(agents),
        is_whole_path,
        bool(is_clear),
        depth,
    )


def _check_values(layout: Layout) -> None:
    """Refuse if another field has the answers' values, or if the answers look like a gold."""
    cells, answer = layout.cells, layout.of("answer")[0]
    said = {x.casefold() for x in cells[answer].cat.categories}
    agents = set(cells[layout.of("agent")[0]].cat.categories)
    for level in layout.route[0].with_all_below():
        for name in level.fields.keys() - layout.of(*layout.roles):
            texts = [str(x).casefold() for x in level.fields[name][:SAMPLE] if not is_blank(x)]
            is_alike = len(set(texts)) > 1 and sum(x in said for x in texts) >= ALIKE * len(texts)
            if not is_alike or is_named(_MARK, name):
                continue
            if level is layout.level:  # numbers may as well be confidences, or counts
                is_rival = (
                    not all(map(str.isdigit, texts))
                    and layout.differ(answer, name)
                    and layout.varying([name], layout.of(*RUN, "round"))
                )
            else:
                is_apart = level not in layout.route and layout.level not in level.route
                is_rival = leaf(name) in agents or (is_apart and names.named("agent", level.fields))
            if is_rival:
                raise layout.two_answers(answer, name)
    run = layout.of(*RUN)
    if layout.varying(layout.of("item")) and not layout.varying(layout.of("answer"), run):
        others = layout.unused() if layout.of("gold") else layout.of("agent")
        if layout.varying(others, run):
            raise layout.refusal(
                f"has one {answer} for all the turns of an item, so that may be the gold. "
                "Pass --column answer=NAME for the agents' own answers."
            )
