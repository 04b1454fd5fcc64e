"""The `audit` command."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_args

import click

from herdlib.cli.model_flags import SPEC_HELP, model_flags, model_options_from
from herdlib.cli.output import Evaluator, finish, shared_flags
from herdlib.prompts import Format


@click.command(cls=Evaluator, context_settings={"show_default": True})
@click.option(
    "--model", "specs", metavar="SPEC", multiple=True,
    help=f"{SPEC_HELP} Repeat it for a mixed panel.",
)  # fmt: skip
@click.option(
    "--team", metavar="python:MODULE:FUNCTION",
    help="Your own orchestration: from a case's text to the messages of one debate.",
)  # fmt: skip
@click.option("--agents", type=click.IntRange(2, 40), default=5, help="The size of the group.")
@click.option(
    "--temperature", type=click.FloatRange(0, 1000),
    help="Your agents'. By default 0.7, or the model's own if it applies no other.",
)  # fmt: skip
@click.option("--rounds", type=click.IntRange(1, 200), default=3, help="After the first answer.")
@click.option(
    "--format", type=click.Choice(get_args(Format)), default="letters", help="How peers are shown."
)
@click.option(
    "--questions", metavar="SOURCE", multiple=True,
    help="A benchmark or a file. By default, the starter questions that have a right answer.",
)  # fmt: skip
@click.option(
    "--limit", type=click.IntRange(min=1),
    help="How many cases to ask. By default as many as the cap allows, up to 500.",
)  # fmt: skip
@click.option("--labels", metavar="A,B,C", help="The options of every case, answered by name.")
@click.option("--all-options", is_flag=True, help="Keep every option. This is the default.")
@click.option("--two-options", is_flag=True, help="Keep only the right answer and one rival.")
@click.option("--system-prompt", metavar="TEXT_OR_FILE", help="Your agents' system prompt.")
@click.option(
    "--template", metavar="TEXT_OR_FILE",
    help="Your own prompt, with {question}, {options} and {peers}; or a rubric with none of them.",
)  # fmt: skip
@click.option("--reasons", is_flag=True, help="Agents see each other's whole replies.")
@click.option("--history", is_flag=True, help="Each agent keeps its chat from round to round.")
@click.option(
    "--topology", type=click.Choice(["all-to-all", "ring", "line", "star", "lattice"]),
    default="all-to-all", help="Who hears whom.",
)  # fmt: skip
@click.option(
    "--share", type=click.Choice(["verdicts", "evidence", "both"]), default="verdicts",
    help="What an agent hears of its peers.",
)  # fmt: skip
@click.option("--judge", is_flag=True, help="One more agent hears the last answers, and decides.")
@click.option("--adversary", is_flag=True, help="The last seat always gives a wrong answer.")
@click.option("--trials", type=click.IntRange(1, 10_000), default=1, help="Debates on each case.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Decides the agents' draws.")
@click.option("--reply-tokens", type=click.IntRange(min=1), help="The longest written reply.")
@click.option("--remedies", is_flag=True, help="Measure every remedy. That takes more calls.")
@shared_flags("herd-audit.html")
@model_flags
def audit(
    specs: Sequence[str], out: Path | None, as_json: bool, dry_run: bool, **flags: Any
) -> None:
    """Measure what a group of agents gains or loses by debate, and say what to deploy."""
    from herdlib.audit.options import AuditOptions
    from herdlib.models.runs import one_run
    from herdlib.reports.auditing import FILE_NAME, audit_model
    from herdlib.reports.result import report_path

    if not (specs or flags["team"]):
        raise click.UsageError("Give a --model, or a --team.")
    path = report_path(out, FILE_NAME)
    options = {name: flags.pop(name) for name in AuditOptions.model_fields}
    options |= {"against": options["against"] or None} | model_options_from(**flags)
    if dry_run:
        click.echo(f"This run needs {audit_model(specs, dry_run=True, **options)}.")
        return
    with one_run():  # if the report cannot be written, the replies are left to be resumed
        result = audit_model(specs, **options)
        result.save(path)
    finish(result, as_json)
