"""What `audit` and `score` share: the gate's flags, where the report goes, and the exit status."""

import json
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from herdlib.cli.model_flags import Command

if TYPE_CHECKING:
    from herdlib.reports.result import Result

LIMITS = {
    "--max-harm": "Exit with 3 if the group loses more accuracy than this to a vote with no talk.",
    "--max-lock-in": "The same for the wrong lock-in that talk adds, and for the harm.",
    "--max-harmful-flips": "The same for turns that go from right to wrong, and for the harm.",
}


class Evaluator(click.Command):
    """Remembers its arguments, to print the command that would settle the gate."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        context.meta["arguments"] = list(arguments)
        return super().parse_args(context, arguments)


def shared_flags(report: str) -> Callable[[Command], Command]:
    flags = [
        click.option(
            "--schedule", type=click.Choice(["together", "in-turn"]),
            help="Whether the agents of a round answer side by side, or each hears those before.",
        ),
        click.option(
            "--against", metavar="OLD", multiple=True, type=click.Path(path_type=Path),
            help="An earlier log, or an audit's --json, to compare with case by case.",
        ),
        *(click.option(name, metavar="P", type=float, help=text) for name, text in LIMITS.items()),
        click.option(
            "--conclusive/--no-conclusive", default=True,
            help="If the gate cannot tell: exit with 4, or let the estimate decide.",
        ),
        click.option(
            "--out", type=click.Path(path_type=Path),
            help=f"The HTML report, or a folder for it. The default is {report}.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the numbers as JSON."),
    ]  # fmt: skip

    def decorated(command: Command) -> Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorated


def finish(result: "Result[Any]", as_json: bool) -> NoReturn:
    click.echo(json.dumps(result.numbers, indent=2) if as_json else result)
    gate = result.gate
    if gate and gate.enforced and as_json:
        click.echo(gate, err=True)
    if gate and gate.enforced and gate.to_settle:
        click.echo(f"To settle the gate: {_command_with(gate.to_settle.split())}", err=as_json)
    raise SystemExit(gate.exit_status if gate else 0)


def _command_with(flags: list[str]) -> str:
    """This command, with these flags in place of its own values for them."""
    context = click.get_current_context()
    given = context.meta["arguments"]
    replaced = {"--limit", "--max-calls", "--schedule"} & set(flags)
    kept = [
        word
        for before, word in zip(["", *given], given, strict=False)
        if before not in replaced and word.partition("=")[0] not in replaced
    ]
    return shlex.join(["herdlib", context.info_name or "", *kept, *flags])
