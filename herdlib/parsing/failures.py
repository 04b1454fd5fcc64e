"""What a client, a provider or a script writes in place of a reply."""

import re

from herdlib.parsing import cues

OUTAGE = re.compile(
    cues.any_of("""rate limit, rate limited, RateLimitError, too many requests, service unavailable,
    internal server error, bad gateway, gateway timeout, timed out, overloaded, current quota,
    quota exceeded, insufficient quota, resource exhausted, context length, invalid api key,
    incorrect api key, connection error, connection reset, connection refused, APIError,
    APIConnectionError, APITimeoutError, APIStatusError, InternalServerError, content filter,
    an error occurred, try again later, request failed, no response""")
)
# A bare "TypeError" may be an answer.
ERROR = re.compile(
    r"\W{0,3}(?:[\w.]{0,60}(?:Error|Exception)(?::| ?\(| \d{3}\b)|HTTP\S{0,4} \d{3}\b"
    r"|(?i:(?:api )?(?:error|exception|traceback)(?:\W*$|\W?[:\]>]| \(| code| \d{3}\b))"
    rf"|(?:\d{{3}}:? |(?i:request) )?{OUTAGE.pattern}(?: reached| exceeded|\W*$))"
)
ANSWERS = re.compile(
    rf"(?:\n|[.!] )\W{{0,4}}(?i:final )?(?:{cues.ANSWER}|{cues.VERDICT})\W{{0,2}}:"
)
# In lower case, with spaces for underscores.
MARKER = re.compile(
    r"(?:(?:api|call|json|llm|model|judge|pars[a-z]{1,3}|format|extraction|validation|unknown) ?)*"
    r"(?:err|error|failure|failed|time ?out)(?: to .*)?|(?:api|call|parse) fail"
    r"|(?:no|invalid|empty|missing) (?:answer|vote|verdict|output|response|format)(?: \w+)?|"
    + cues.any_of("""none, nil, na, undefined, unknown, invalid, missing, empty, skipped, abstain,
    refused, refusal, blocked, cancelled, unparsed, unparsable, unparseable, not found""")
)


def is_error_text(reply: str) -> bool:
    """Whether a reply opens as an error does, and does not go on to state an answer."""
    return bool(ERROR.match(reply)) and not ANSWERS.search(reply)


def is_failure(cell: str) -> bool:
    """Whether a short cell, which would else be a label, stands for a failed call."""
    plain = cell.casefold().replace("_", " ").strip("<>[]()*#.! ")
    is_code = "_" in cell and re.search(r"\b(error|failed|failure|invalid|exceeded)\b", plain)
    return bool(is_code or MARKER.fullmatch(plain) or OUTAGE.search(plain) or is_error_text(cell))
