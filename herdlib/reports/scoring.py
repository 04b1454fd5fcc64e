"""`score_log`: from a log to its numbers and its report."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial

from herdlib.errors import HerdError
from herdlib.logs.gate import harmful_flips_gate
from herdlib.logs.reading import Source, open_log
from herdlib.logs.score import Score
from herdlib.reports.classroom import tally_lines
from herdlib.reports.log import SECTIONS, verdict
from herdlib.reports.log_summary import headline
from herdlib.reports.result import Result

FILE_NAME = "herd-score.html"


def score_log(
    log: Source,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    labels: str | Sequence[str] | None = None,
    schedule: str | None = None,
    against: Source | None = None,
    max_harmful_flips: float | None = None,
) -> Result[Score]:
    """Measure herding in a log: a file, a DataFrame, or a list of files that are its trials.

    The options are those of `herdlib score`. `columns` names the field of a role, as in
    ``{"answer": "solution"}``. `labels` are the only answers allowed. `against` is an earlier log,
    which is read in the same way. With `max_harmful_flips`, ``numbers["gate"]["passed"]`` says
    whether the log is within that limit.
    """
    if max_harmful_flips is not None and not 0 <= max_harmful_flips <= 1:
        raise HerdError(f"The limit on harmful flips is {max_harmful_flips}. Give one from 0 to 1.")
    allowed = labels.split(",") if isinstance(labels, str) else labels or ()
    allowed = [text for label in allowed if (text := str(label).strip())]
    if labels is not None and not allowed:
        raise HerdError("The labels are empty. Name the allowed answers, as in keep,revise,drop.")

    def read(source: Source) -> Score:
        return Score.of(
            open_log(source, columns=columns, labels=allowed or None, schedule=schedule)
        )

    score = replace(read(log), labels=allowed, against=None if against is None else read(against))
    numbers, lines = score.summary(), headline(score, tally_lines(score))
    gate = None if max_harmful_flips is None else harmful_flips_gate(score, max_harmful_flips)
    if gate:
        numbers["gate"] = asdict(gate)
        lines.append(str(gate))
    return Result(
        score,
        title=f"Herding in {score.origin.name}",
        numbers=numbers,
        headline=lines,
        sections=SECTIONS | {"In short": partial(verdict, gate=gate)},
        file_name=FILE_NAME,
    )
