"""The `record` command."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import click

from herdlib.base.checking import check_choice
from herdlib.errors import HerdError

PUBLISHED = ("amayuelas", "bajaj", "becker", "cho", "de_marzo")


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option("--base-url", metavar="URL", help="The llama.cpp server, if it is made on one.")
@click.option(
    "--from", "copy", metavar="PATH", type=click.Path(exists=True, path_type=Path),
    help="Your copy of published records. By default they are downloaded.",
)  # fmt: skip
def record(names: Sequence[str], base_url: str | None, copy: Path | None) -> None:
    """Remake a recording, or our results on published records.

    Those are amayuelas, bajaj, becker, cho and de_marzo.
    A recording goes on from where it stopped. A planned study ends with its verdicts.
    """
    from herdlib.recording import record as recording
    from herdlib.recording.recipes import RECIPES

    for name in names:
        check_choice("recording", name, [*RECIPES, *PUBLISHED])
        if copy and name not in PUBLISHED:
            raise HerdError(f"--from is for published records. Leave it out for {name}.")
    for name in names:
        if name in PUBLISHED:
            import_module(f"herdlib.papers.{name}.records").remake(copy)
            continue
        recording.record(name, base_url)
        if RECIPES[name].hypotheses:
            _print_verdicts(name)


def _print_verdicts(name: str) -> None:
    from herdlib.claims import Judge
    from herdlib.origin import Origin
    from herdlib.recording.recipes import RECIPES
    from herdlib.recording.record import recorded_outcomes

    recipe, outcomes = RECIPES[name], recorded_outcomes(name)
    judge = Judge("This book", Origin("run", recipe.model))
    for hypothesis in recipe.hypotheses:
        claim = judge.hypothesis(hypothesis, outcomes)
        click.echo(f"{claim.verdict}: {claim.statement} {claim.ours}. {claim.note}".strip())
