"""Reasons that a model writes once for an option, and that its peers then show."""

from collections.abc import Mapping

from herdlib.errors import HerdError
from herdlib.models import Model
from herdlib.prompts import Request, one_line
from herdlib.questions import Question
from herdlib.sampling import Decoding, Draw

DECODING, REASON_TOKENS = Decoding(temperature=0.75), 40

Reasons = Mapping[tuple[str, int], list[str]]  # by item and option


def check_reasons(reasons: object) -> None:
    if not isinstance(reasons, Mapping) or not all(
        isinstance(texts, list | tuple) for texts in reasons.values()
    ):
        raise HerdError('Give `reasons` as lists, as in {("starter/1", 0): ["It floats."]}.')


def nth_reason(reasons: Reasons, item: str, option: int, n: int) -> str:
    """The reason of the n-th peer, from 0, who gives that option."""
    if n >= len(given := reasons.get((item, option), ())):
        raise HerdError(
            f"`reasons` has {len(given)} for {(item, option)}, and this run needs at least "
            f"{n + 1}. Give one for each peer who may choose that option."
        )
    return given[n]


def write_reasons(model: Model, wanted: Mapping[tuple[Question, int], int]) -> Reasons:
    """So many reasons for each question and option. The n-th is the same in every experiment.

    A reason that cannot be written is empty. Its question is too long, and the loop leaves it out.
    """
    slots = [(q, option, n) for (q, option), count in wanted.items() for n in range(count)]
    replies = model.write(
        [Request(question, defend=option) for question, option, _ in slots],
        [Draw(0, question.id, option, agent=n) for question, option, n in slots],
        model.decoding_or_own(DECODING),
        REASON_TOKENS,
    )
    reasons: dict[tuple[str, int], list[str]] = {}
    for (question, option, _), reply in zip(slots, replies, strict=True):
        text = one_line(reply) if isinstance(reply, str) else ""
        reasons.setdefault((question.item, option), []).append(text)
    return reasons
