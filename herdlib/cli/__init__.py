"""The `herdlib` command. Results go to standard output, and progress to standard error."""

import io
import sys
from typing import Any

import click

from herdlib.base.garbage import collect_seldom
from herdlib.cli.audit import audit
from herdlib.cli.book import build, claims, init, run
from herdlib.cli.checks import ask, questions, verify
from herdlib.cli.record import record
from herdlib.cli.score import score
from herdlib.errors import HerdError

INTERRUPTED = 130


class Commands(click.Group):
    """Turns the faults that a user can fix into one line each."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except HerdError as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished calls are stored: the same command resumes.", err=True)
            context.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            raise click.ClickException(
                f"{error.strerror or error}: {error.filename or 'a file'}. Check the path, its "
                "permissions and the free space, then run the same command again."
            ) from None


@click.group(
    cls=Commands, commands=[audit, score, init, build, run, claims, questions, ask, verify, record]
)
@click.version_option(package_name="herdlib")
def main() -> None:
    """Measure herding in your own agents and logs, or build Herd and rerun its experiments."""
    collect_seldom()
    # With JupyterLab installed, nbformat would spend seconds loading a parser that it never uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
