"""A model's text about other people's questions may quote them, so a stand-in is recorded."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from herdlib.models.recordings import Result, Writing
from herdlib.parsing import parse_choice
from herdlib.prompts import Request, one_line, with_question_text
from herdlib.questions.shipped import OWN_SOURCES

WITHHELD = "[text withheld: "


def withhold(
    results: Mapping[Request, Result], replies: Mapping[Writing, str]
) -> tuple[dict[Request, Result], dict[Writing, str]]:
    """The same results with a hash in place of each such text. A reply keeps its parsed answer."""
    kept = dict(replies)
    theirs = [w for w in replies if w.request.question.source not in OWN_SOURCES]
    for writing, request in zip(
        theirs, with_question_text([w.request for w in theirs]), strict=True
    ):
        kept[writing] = _stand_in(replies[writing])
        place = parse_choice(replies[writing], [request.question.options[o] for o in request.shown])
        if request.defend is None and place is not None:
            kept[writing] += f" Answer: {request.labels[request.shown[place]]}"

    def without_reasons(request: Request) -> Request:
        if request.question.source in OWN_SOURCES:
            return request
        peers = (replace(p, reason=p.reason and _stand_in(p.reason)) for p in request.peers)
        return replace(request, peers=tuple(peers))

    return {without_reasons(request): result for request, result in results.items()}, kept


def has_withheld_text(request: Request) -> bool:
    return any((peer.reason or "").startswith(WITHHELD) for peer in request.peers)


def _stand_in(text: str) -> str:
    line = one_line(text)
    return line and f"{WITHHELD}{hashlib.sha256(line.encode()).hexdigest()[:10]}]"
