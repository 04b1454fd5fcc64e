"""A model's text about other people's questions may quote them, so a stand-in is recorded."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace

from herdlib.models.recordings import Result, Writing
from herdlib.prompts import Peer, Request, one_line, with_question_text
from herdlib.questions.shipped import OWN_SOURCES

WITHHELD = "[text withheld: "


def withhold(
    results: Mapping[Request, Result], replies: Mapping[Writing, str]
) -> tuple[dict[Request, Result], dict[Writing, str]]:
    """The same results with a hash in place of each such text. A reply keeps its parsed answer."""

    def without_reasons(request: Request) -> Request:
        if request.question.source in OWN_SOURCES:
            return request
        peers = (replace(p, reason=p.reason and _stand_in(p.reason)) for p in request.peers)
        return replace(request, peers=tuple(peers))

    kept = {w: text for w, text in replies.items() if w.request.question.source in OWN_SOURCES}
    theirs = [writing for writing in replies if writing not in kept]
    for writing, whole in zip(theirs, with_question_text([w.request for w in theirs]), strict=True):
        request = _without_chat(writing.request, whole)
        kept[writing._replace(request=request)] = _answer_alone(replies[writing], whole)
    return {without_reasons(request): result for request, result in results.items()}, kept


def without_evidence_text(request: Request) -> Request:
    """Evidence is part of a question, so a user's recording keeps only its hash."""

    def hashed(peers: tuple[Peer, ...]) -> tuple[Peer, ...]:
        return tuple(replace(p, evidence=_stand_in(p.evidence)) if p.evidence else p for p in peers)

    return replace(
        request,
        evidence=request.evidence and _stand_in(request.evidence),
        peers=hashed(request.peers),
        history=tuple(replace(e, peers=hashed(e.peers)) for e in request.history),
    )


def has_withheld_text(request: Request) -> bool:
    texts = [p.reason or p.said or "" for p in request.peers] + [e.reply for e in request.history]
    return any(text.startswith(WITHHELD) for text in texts)


def _without_chat(request: Request, whole: Request) -> Request:
    """As the loop will build it on replay, from earlier replies that are stand-ins."""

    def heard(peers: tuple[Peer, ...]) -> tuple[Peer, ...]:
        return tuple(replace(p, said=p.said and _answer_alone(p.said, whole)) for p in peers)

    history = tuple(
        replace(e, reply=_answer_alone(e.reply, whole), peers=heard(e.peers))
        for e in request.history
    )
    return replace(request, peers=heard(request.peers), history=history)


def _answer_alone(reply: str, request: Request) -> str:
    answer = request.answer_in(reply) if request.defend is None else None
    if answer is None:
        return _stand_in(reply)
    spelt = request.labels[answer] if isinstance(answer, int) else f"\\boxed{{{answer}}}"
    return f"{_stand_in(reply)} Answer: {spelt}"


def _stand_in(text: str) -> str:
    line = one_line(text)
    return line and f"{WITHHELD}{hashlib.sha256(line.encode()).hexdigest()[:10]}]"
