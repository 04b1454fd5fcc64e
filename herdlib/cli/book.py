"""The commands that execute notebooks. Heavy imports wait, so that --help is quick."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from herdlib.base.progress import notice
from herdlib.cli.model_flags import SPEC_HELP, Command, model_flags, model_options_from
from herdlib.errors import HerdError

BOOK_CALLS = 7500  # the default cap on a server, with room for every chapter at quick size
FOLDER = click.Path(file_okay=False, path_type=Path)
FLAGS = [
    click.option("--model", metavar="SPEC", help=SPEC_HELP),
    click.option(
        "--questions",
        metavar="SOURCE",
        multiple=True,
        help="starter, a benchmark or a file. May be repeated.",
    ),
    click.option(
        "--size",
        type=click.Choice(["recorded", "quick", "paper"]),
        help="The default is recorded, or quick with --model.",
    ),
    click.option(
        "--params",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A YAML or JSON file of parameters.",
    ),
    click.option(
        "--out", type=FOLDER, help="Where html/ and results/ go. The default is under _build."
    ),
]


def book_flags(command: Command) -> Command:
    command = model_flags(command)
    for flag in reversed(FLAGS):
        command = flag(command)
    return command


@click.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Copy the book's sources into DIR, to edit and build there."""
    from herdlib.publish.chapters import Book

    Book.original().copy_to(folder.expanduser())
    notice("The book's sources are in this folder. Go there, and run: herdlib build")
    click.echo(folder.expanduser().resolve())


@click.command()
@click.option(
    "--student",
    is_flag=True,
    help="Only write the notebooks without their solutions, with the values of any --params.",
)
@book_flags
def build(student: bool, **flags: Any) -> None:
    """Execute the notebooks that changed, and render the book."""
    if not student:
        _make((), (), also=True, **flags)
        return
    from herdlib.publish.chapters import Book
    from herdlib.publish.settings import read_parameters_file, settings_for
    from herdlib.publish.student import write_student_edition

    params, out = flags.pop("params"), flags.pop("out")
    if given := [name for name, value in flags.items() if value]:
        flag = given[0].replace("_", "-")
        raise HerdError(
            f"--student executes nothing, so it takes no --{flag}. Leave that out, or put the "
            "setting in a --params file."
        )
    book = Book.find()
    from_file = read_parameters_file(params, book) if params else {}
    settings = settings_for(list(book.chapters.values()), from_file, {}, {})
    folder = (out or book.build_folder).resolve() / "student"
    for path in write_student_edition(book, folder, settings):
        notice(f"Kept {path}, since someone has written in it. Move it away to get a new one.")
    if changed := [name for name, values in settings.items() if values]:
        notice(
            f"{params} sets parameters in: {' '.join(changed)}. For the matching answers, give "
            "those names and the same --params to herdlib run."
        )
    click.echo(folder / "notebooks")


@click.command()
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
@click.option(
    "-p",
    "--parameter",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="KEY VALUE",
    help="Set a parameter, in each notebook that has it.",
)
@click.option(
    "--also",
    is_flag=True,
    help="Execute the notebook's other recorded runs too, as a build does, for herdlib claims.",
)
@book_flags
def run(names: Sequence[str], pairs: Sequence[tuple[str, str]], **flags: Any) -> None:
    """Execute each notebook NAME, and write its page, figures, tables and manifest."""
    only = dict.fromkeys(Path(name).name.removesuffix(".ipynb") for name in names)
    _make(list(only), pairs, **flags)


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list.")
@click.option(
    "--out",
    "outs",
    type=FOLDER,
    multiple=True,
    help="The --out of a build or run to report on. Repeat it to set models side by side.",
)
def claims(as_json: bool, outs: Sequence[Path]) -> None:
    """Print the claims ledger of the last build. Before any build, it is computed first."""
    from herdlib.publish import ledger
    from herdlib.publish.chapters import Book
    from herdlib.publish.results import gather_claims, read_manifest, update_results

    book = Book.find()
    chapters = list(book.chapters.values())
    if not outs:
        missing = [c for c in chapters if not read_manifest(book.build_folder, c.name)]
        update_results(missing, {}, book.build_folder.resolve())
    found = {}
    for out in outs or [book.build_folder]:
        if not any(read_manifest(out, name) for name in book.chapters):
            raise HerdError(f"There are no results in {out}. Give the --out of a build or a run.")
        found[str(out)] = gather_claims(chapters, out)
    rows = ledger.side_by_side(found, list(book.chapters))
    click.echo(json.dumps(rows, indent=2) if as_json else ledger.text(rows))


def _make(
    only: Sequence[str],
    pairs: Sequence[tuple[str, str]],
    *,
    also: bool,
    model: str | None,
    base_url: str | None,
    questions: Sequence[str],
    size: str | None,
    params: Path | None,
    out: Path | None,
    dry_run: bool,
    **model_settings: Any,
) -> None:
    from herdlib.base.checking import unknown
    from herdlib.models import one_run
    from herdlib.publish.chapters import Book, Typed
    from herdlib.publish.results import check_findings, update_results
    from herdlib.publish.settings import read_parameters_file, settings_for
    from herdlib.publish.site import render_site

    book = Book.find()
    for name in only:
        if name not in book.chapters:
            raise unknown("notebook", name, book.chapters)
    chapters = [book.chapters[name] for name in only or book.chapters]
    flags = {
        "model": model,
        "base_url": base_url,
        "questions": list(questions),
        "size": size,
        "model_options": model_options_from(**model_settings),
    }
    settings = settings_for(
        chapters,
        read_parameters_file(params, book) if params else {},
        {name: value for name, value in flags.items() if value not in (None, [], {})},
        {name: Typed(value) for name, value in pairs},
    )
    if also and only and any(c.defaults | settings[c.name] != c.defaults for c in chapters):
        raise HerdError("--also repeats the recorded runs, so it takes no other settings.")
    for values in () if only else settings.values():
        if (values.get("model") or "").strip().startswith(("openai:", "python:")):
            values["model_options"] = {"max_calls": BOOK_CALLS, **values.get("model_options", {})}
    out = (out or book.build_folder / (f"runs/{'+'.join(only)}" if only else "")).resolve()
    if not dry_run:
        out.mkdir(parents=True, exist_ok=True)
    with one_run():  # so that a stop while rendering costs no reply
        cost = update_results(chapters, settings, out, also=also, dry_run=dry_run, ask=_ask)
        if dry_run:
            click.echo(f"This run needs {cost}.")
            return
        if not only:
            check_findings(chapters, out)
        page = render_site(book, out, only)
    notice(f"Figures, tables and executed notebooks are in {out / 'results'}. Open this page:")
    click.echo(page)


def _ask(need: str) -> None:
    """Only a person can agree to load a model that nobody named."""
    from herdlib.publish.cost import refuse

    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        refuse(need)
    notice(need)
    click.confirm("Go on?", abort=True, err=True)
