"""The `score` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from herdlib.cli.output import Evaluator, finish, shared_flags
from herdlib.errors import HerdError


@click.command(cls=Evaluator)
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--column", "columns", metavar="ROLE=NAME", multiple=True,
    help="The field that holds the item, round, agent, answer, gold, trial or condition. "
    "NAME may be a dotted path. Repeat it for each role, or to give one role several fields.",
)  # fmt: skip
@click.option("--labels", metavar="A,B,C", help="The allowed answers. All else is unreadable.")
@shared_flags("herd-score.html")
def score(
    logs: Sequence[Path],
    columns: Sequence[str],
    against: Sequence[Path],
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure herding in a log of who answered what. Several files are several trials."""
    from herdlib.reports.result import report_path
    from herdlib.reports.scoring import FILE_NAME, score_log

    path = report_path(out, FILE_NAME)
    result = score_log(logs, columns=_roles(columns), against=against or None, **options)
    result.save(path)
    finish(result, as_json)


def _roles(columns: Sequence[str]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for given in columns:
        role, _, name = (part.strip() for part in given.partition("="))
        if not (role and name):
            raise HerdError(f"--column is {given!r}. Give ROLE=NAME, as in answer=solution.")
        roles.setdefault(role, []).append(name)
    return roles
