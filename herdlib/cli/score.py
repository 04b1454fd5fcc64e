"""The `score` command."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from herdlib.cli.output import JSON_FLAG, OVER_THE_LIMIT, out_flag
from herdlib.errors import HerdError


@click.command()
@click.argument("logs", metavar="LOG...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--column", "columns", metavar="ROLE=NAME", multiple=True,
    help="The field that holds the item, round, agent, answer, gold, trial or condition. "
    "NAME may be a dotted path. Repeat it for each role, or to give one role several fields.",
)  # fmt: skip
@click.option("--labels", metavar="A,B,C", help="The allowed answers. All else is unreadable.")
@click.option(
    "--schedule", type=click.Choice(["together", "in-turn"]),
    help="Whether the agents of a round answered side by side, or each heard those before it.",
)  # fmt: skip
@click.option(
    "--against", metavar="OLD_LOG", multiple=True, type=click.Path(path_type=Path),
    help="An earlier log to compare with, item by item. Repeat it for each of its files.",
)  # fmt: skip
@click.option(
    "--max-harmful-flips", metavar="P", type=float,
    help="Exit with 3 if a larger share of turns goes from right to wrong, or if the log cannot "
    "tell.",
)  # fmt: skip
@out_flag("herd-score.html")
@JSON_FLAG
def score(
    logs: Sequence[Path],
    columns: Sequence[str],
    labels: str | None,
    schedule: str | None,
    against: Sequence[Path],
    max_harmful_flips: float | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Measure herding in a log of who answered what. Several files are several trials."""
    from herdlib.reports.result import report_path
    from herdlib.reports.scoring import FILE_NAME, score_log

    path = report_path(out, FILE_NAME)
    result = score_log(
        logs,
        columns=_roles(columns),
        labels=labels,
        schedule=schedule,
        against=against or None,
        max_harmful_flips=max_harmful_flips,
    )
    result.save(path)
    click.echo(json.dumps(result.numbers, indent=2) if as_json else result)
    if gate := result.numbers.get("gate"):
        if as_json:
            click.echo(result.headline[-1], err=True)
        raise SystemExit(0 if gate["passed"] else OVER_THE_LIMIT)


def _roles(columns: Sequence[str]) -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for given in columns:
        role, _, name = (part.strip() for part in given.partition("="))
        if not (role and name):
            raise HerdError(f"--column is {given!r}. Give ROLE=NAME, as in answer=solution.")
        roles.setdefault(role, []).append(name)
    return roles
