"""The names that logs give to each role. Patterns are for names as `plain` spells them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables.names import best_named, plain_name

ROLES = ("item", "round", "agent", "answer", "gold", "trial", "condition")
# The user's own names for the fields of some roles.
Chosen = Mapping[str, Sequence[str]]

FILE = "file"  # as a field's name, it stands for the file that a row is in
SIBLINGS = "…"  # in the name of a list that was made of sibling fields
QUESTION = "item|question|task|problem|case|sample"
ID = "(id|name|no|number|num|index|idx)?"
_MEMBER = "student|participant|player|speaker|judge|rater|member|debater|solver|voter|annotator"
_VERDICT = "answer|choice|vote|verdict|prediction|pred|decision|stance|solution"
_REPLY = "reply|response|output|content|message|text|completion|argument"

# A later pattern counts only if no field fits an earlier one.
NAMES = {
    "item": (
        f"item{ID}",
        "(question|task|problem|sample|case|q)(id|no|number|index|idx)",
        "(question|problem|case)(text)?",
        "(debate|discussion|conversation|example|thread)id",
    ),
    "round": (
        f"(debate)?round{ID}",
        "message(id|index|number)",
        f"turn{ID}",
        f"(step|iteration|phase|stage){ID}",
    ),
    "agent": (
        f"agent{ID}|persona",
        f"(your)?({_MEMBER}){ID}",
        "(your)?nickname|username|email(address)?",
    ),
    "answer": (
        f"(parsed|extracted|normali[sz]ed)({_VERDICT})|({_VERDICT})(parsed|extracted)",
        f"(your|final|agent|model|judge|predicted)?({_VERDICT})|predictedlabel",
    ),
    "gold": (
        "gold(answer|label)?",
        "(correct|right|true|expected|reference)(answer|label|verdict|decision|option|choice|letter)"
        "|groundtruth(answer|label)?|answerkey|gt",
    ),
    "trial": (f"trial{ID}", f"(run|repeat|repetition|epoch){ID}"),
    "condition": (f"condition{ID}",),
}
# These often mean something else, so a field's place and values must fit the role too.
VAGUE = {
    "item": ("u?u?id|idx|index", "task|input|query|topic|claim", "prompt"),
    "agent": ("(your)?name|sender|author|source", f"(judge)?model{ID}|llm|provider{ID}", "role"),
    "gold": ("truth|expected|target|references?", "answer|label", "correct|key"),
}
REPLY = f"(raw|full|final|model|agent)?({_REPLY})(text|raw)?|raw\\w*answer|\\w*answer(raw|text)"
GRADE = "(your)?(score|rating)"
SCORE = f"{GRADE}|label"
ANSWER = "|".join(NAMES["answer"])
DECISION = (
    "(judges?|moderator|group|team)?(final)?(verdict|decision)"
    "|(judges?|moderator|group|team|final)(final)?(answer|choice)"
)
USUAL = f"{ANSWER}|{SCORE}|{REPLY}"
_NOT_SAID = "(?!gold|correct|right|true|expected|reference|ground|possible|has|is|num|changed)"
OTHER_ANSWER = rf"{_NOT_SAID}\w+({_VERDICT})"

# What a list, or an object with data for keys, is called when each entry is one of a role's.
LISTS = {
    "item": "items|questions|tasks|problems|samples|examples|cases|debates|discussions|results",
    "round": r"\w*(rounds|history)|turns|steps|iterations|phases|stages",
    "agent": "agents|debaters|players|participants|judges|agent(responses|contexts|answers)",
    "answer": rf"{_NOT_SAID}\w*(({_VERDICT})s|responses|replies|outputs)(?<!choices)",
    "trial": "trials|runs|repeats|repetitions",
    "condition": "conditions",
}

_ROUND_COLUMN = re.compile(
    r"(?:(?:your)?(?:answer|vote|response)(?:in|for)?)?(?:round|turn|r)?(\d{1,6})"
    r"(?:answers?|votes?|responses?)?"
)
# A form names a column by its question: "Round 2: which is longer?", "Which is longer? [Round 2]".
_ROUND_OF_A_QUESTION = re.compile(
    r"^round (\d{1,6}) ?[:.-]|[\[(]round ?(\d{1,6})[\])]$|[?:.–-] ?round (\d{1,6})$", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def plain(path: str) -> str:
    """A field's own name, without the path above it. `agents.name` is an agent's name."""
    parts = [path] if re.search(r"\.( |$)", path) else path.split(".")
    *_, above, own = map(plain_name, ["", *parts])
    owner = above.removesuffix("s")
    is_role = re.fullmatch(f"{QUESTION}|round|agent|provider|{_MEMBER}", owner)
    return owner + own if is_role and own and re.fullmatch(ID, own) else own


def is_named(pattern: str, path: str) -> bool:
    return bool(re.fullmatch(pattern, plain(path)))


def best(patterns: Iterable[str], fields: Iterable[str]) -> list[str]:
    return best_named(patterns, fields, plain)


def named(role: str, fields: Iterable[str]) -> list[str]:
    """The fields with the likeliest of a role's names."""
    vague = {"answer": (SCORE, REPLY), "gold": VAGUE["gold"][:1], "item": ("task", "prompt")}
    return best([*NAMES[role], *(VAGUE | vague).get(role, ())], fields)


def called(name: str, fields: Iterable[str]) -> list[str]:
    """The fields that a user means by a name, or by the end of a dotted path."""
    fields, folded = list(fields), name.casefold()
    return (
        [x for x in fields if x == name]
        or [x for x in fields if x.casefold() == folded]
        or [x for x in fields if x.casefold().endswith(f".{folded}")]
    )


def round_columns(columns: Iterable[str]) -> dict[str, tuple[str, int]]:
    """The columns of a wide sheet: for each, the question that it names, if any, and its round."""
    found = {}
    for name in columns:
        if match := _ROUND_COLUMN.fullmatch(plain_name(name)):
            found[name] = "", int(match[1])
        elif match := _ROUND_OF_A_QUESTION.search(name):
            question = name[: match.start()] + name[match.end() :]
            found[name] = question.strip(), int(match[match.lastindex or 0])
    worded = {name: where for name, where in found.items() if not name.isdigit()}
    return worded or found  # beside "round 1", a column called 2024 is no round


def is_field_name(key: str) -> bool:
    """Whether an object's key names a field, and not an agent, a question or some other datum."""
    of_roles = [x for role in ROLES for x in (*NAMES[role], *VAGUE.get(role, ()))]
    asides = r"winner|majority|consensus|summary|reason\w*|rationale|confidence|messages|count"
    pattern = "|".join([*of_roles, *LISTS.values(), USUAL, OTHER_ANSWER, asides])
    is_member = re.fullmatch(_MEMBER, plain_name(key))  # an agent may be called judge
    return is_named(rf"{pattern}|(round|stage|phase)\d\w*", key) and not is_member


def is_header(columns: Sequence[str], chosen: Chosen) -> bool:
    """Whether these could be the column names of a log."""
    found = [x for role in ROLES for x in named(role, columns)[:1]]
    found += [x for listed in chosen.values() for name in listed for x in called(name, columns)]
    return len({*found, *(x for x in round_columns(columns) if not x.isdigit())}) > 1


def checked(columns: Mapping[str, str | Sequence[str]] | None) -> dict[str, list[str]]:
    """The user's names. Brackets, as in `turns[].text`, say nothing that the dots do not."""
    chosen = {}
    for role, given in (columns or {}).items():
        if role not in ROLES:
            raise HerdError(f"A column cannot hold the {role!r}. The roles are {', '.join(ROLES)}.")
        listed: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        if not listed or not all(isinstance(name, str) and name.strip() for name in listed):
            raise HerdError(f"Give the name of the column that holds the {role}, as text.")
        chosen[role] = list(dict.fromkeys(re.sub(r"\[\*?\]", "", x).strip() for x in listed))
    return chosen
