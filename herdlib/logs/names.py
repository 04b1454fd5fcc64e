"""The names that logs give to each role."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from herdlib.errors import HerdError
from herdlib.questions.columns import plain_name

ROLES = ("item", "round", "agent", "answer", "gold", "trial", "condition")
Names = Mapping[str, Sequence[str]]

ID = "(id|name|no|number|num|index|idx)?"
# A later pattern counts only if no column fits an earlier one.
NAMES: Names = {
    "item": (
        f"item{ID}",
        "(question|task|problem|sample|case|q)(id|no|number)",
        "question|task|problem|case",
        "prompt",
        "(debate|discussion|conversation|example|thread)id",
    ),
    "round": (f"round{ID}", f"(turn|step|iteration){ID}", "whichround.*"),
    "agent": (
        f"agent{ID}",
        f"(your)?(student|participant|player|speaker|judge|rater|member){ID}",
        "(your)?(nick)?name",
        "username|email(address)?",
        "model",
        "persona|sender|author",
    ),
    "answer": (
        "(your|final|agent)?answer",
        "(your)?(choice|vote|verdict|prediction|score|rating)",
        "reply|response|output|content|message|text",
        "label",
    ),
    "gold": (
        "gold(answer|label)?",
        "(correct|right|true|expected)(answer|label)|groundtruth|answerkey",
        "truth|expected|target",
    ),
    "trial": (f"trial{ID}", f"(run|repeat|repetition){ID}"),
    "condition": (f"condition{ID}",),
}
_ROUND = re.compile(
    r"(?:(?:your)?(?:answer|vote|response)(?:in|for)?)?(?:round|turn|r)?(\d{1,6})(?:answer|vote)?"
)
# A form names a column by its question: "Round 2: which is longer?", "Which is longer? [Round 2]".
_ROUND_OF_A_QUESTION = re.compile(
    r"^round (\d{1,6}) ?[:.-]|[\[(]round ?(\d{1,6})[\])]$|[?:.–-] ?round (\d{1,6})$", re.IGNORECASE
)


def named(role: str, columns: Iterable[str]) -> list[str]:
    """The columns with the likeliest of a role's names."""
    spelt = {name: plain(name) for name in columns}
    for pattern in NAMES[role]:
        if found := [name for name, text in spelt.items() if re.fullmatch(pattern, text)]:
            return found
    return []


def plain(name: str) -> str:
    return plain_name(re.sub(r" \(column \d+\)$", "", name))


def round_columns(columns: Iterable[str]) -> dict[str, tuple[str, int]]:
    """The columns of a wide sheet: for each, the question that it names, if any, and its round."""
    found = {name: where for name in columns if (where := _question_and_round(name))}
    worded = {name: where for name, where in found.items() if not plain(name).isdigit()}
    return worded or found  # beside "round 1", a column called 2024 is no round


@lru_cache(maxsize=4096)
def _question_and_round(name: str) -> tuple[str, int] | None:
    if match := _ROUND.fullmatch(plain(name)):
        return "", int(match[1])
    if match := _ROUND_OF_A_QUESTION.search(name):
        question = name[: match.start()] + name[match.end() :]
        return question.strip(), int(match[match.lastindex or 0])
    return None


def checked(columns: Mapping[str, str] | None) -> dict[str, str]:
    """The user's names. Brackets, as in `turns[].text`, say nothing that the dots do not."""
    chosen = {role: x[0] if isinstance(x, list) else x for role, x in (columns or {}).items()}
    for role, name in chosen.items():
        if role not in ROLES:
            raise HerdError(f"A column cannot hold the {role!r}. The roles are {', '.join(ROLES)}.")
        if not isinstance(name, str) or not name.strip():
            raise HerdError(f"Give the name of the column that holds the {role}, as text.")
    return {role: re.sub(r"\[\*?\]", "", name).strip() for role, name in chosen.items()}


def called(name: str, fields: Iterable[str]) -> list[str]:
    """The fields that a user means by a name, or by the end of a dotted path."""
    fields, folded = list(fields), name.casefold()
    return (
        [x for x in fields if x == name]
        or [x for x in fields if x.casefold() == folded]
        or [x for x in fields if x.casefold().endswith(f".{folded}")]
    )
