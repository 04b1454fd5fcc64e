"""`score_log`: from a log to its numbers and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from herdlib.errors import HerdError
from herdlib.logs.earlier import EarlierAudit
from herdlib.logs.gate import Limits, gate_on
from herdlib.logs.outcomes import CONTROL
from herdlib.logs.reading import open_log
from herdlib.logs.score import Score
from herdlib.logs.sources import Source
from herdlib.reports import classroom, summary
from herdlib.reports.result import Result

FILE_NAME = "herd-score.html"


def score_log(
    log: Source,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    labels: str | Sequence[str] | None = None,
    schedule: str | None = None,
    against: Source | Mapping[str, Any] | None = None,
    max_harm: float | None = None,
    max_lock_in: float | None = None,
    max_harmful_flips: float | None = None,
    conclusive: bool = True,
) -> Result[Score]:
    """Measure herding in a log: a file, a DataFrame, or a list of files that are its trials.

    The options are those of `herdlib score`. `columns` names the field of a role, as in
    ``{"answer": "solution"}``. `labels` are the only answers allowed. `against` is an earlier log,
    which is read in the same way, or an audit's numbers. With `max_harm`, `max_lock_in` or
    `max_harmful_flips`, ``numbers["gate"]["passed"]`` says whether the log is within that limit.
    """
    asked = Limits(max_harm, max_lock_in, max_harmful_flips, conclusive)
    allowed = labels.split(",") if isinstance(labels, str) else labels or ()
    allowed = [text for label in allowed if (text := str(label).strip())]
    if labels is not None and not allowed:
        raise HerdError("The labels are empty. Name the allowed answers, as in keep,revise,drop.")

    reading: dict[str, Any] = {"columns": columns, "labels": allowed or None, "schedule": schedule}
    score = Score.of(open_log(log, **reading), earlier(against, **reading))
    lines = [*summary.opening(score), *summary.advice(score), *summary.findings(score)]
    if score.is_class:
        lines = [*summary.opening(score), *classroom.tally_lines(score), *summary.findings(score)]
        placed = {name: classroom.about_threshold(x) for name, x in summary.parts_of(score).items()}
        lines += [name + text for name, text in placed.items() if text]
    gate = None if asked.on_harm is None else gate_on(score, asked)
    if gate and gate.cause == "no control":
        fix = (
            f"Log the same agents' answers with no talk, as a condition called {CONTROL}, or run "
            "herdlib audit --team python:MODULE:FUNCTION --model SPEC."
        )
        if score.schedule == "unknown":
            gate = replace(gate, to_settle="--schedule together")
            fix = f"If they were, add --schedule together. If not, {fix[0].lower()}{fix[1:]}"
        gate = replace(gate, reason=f"{gate.reason} {fix}")
    elif gate and gate.more_cases:
        gate = replace(gate, to_settle="LOG_OF_MORE_CASES")
    return Result(
        score, score, f"Herding in {score.origin.name}", FILE_NAME, score.summary(), lines, gate
    )


def earlier(given: Any, **reading: Any) -> Score | EarlierAudit | None:
    """What `--against` names: a log, in one file or several, or what `audit --json` printed."""
    if given is None:
        return None
    first = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    return (
        EarlierAudit.of(first)
        if EarlierAudit.is_one(first)
        else Score.of(open_log(given, **reading))
    )
