"""What `score_log` and `audit_model` return: numbers, a summary, and one report."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, Generic, TypeVar

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from herdlib.base.files import write_together
from herdlib.errors import HerdError
from herdlib.logs.gate import Gate
from herdlib.logs.score import Score
from herdlib.reports import classroom, summary
from herdlib.reports.tables import ReportTable, tables_of, ways_to_decide
from herdlib.reports.transcripts import worth_reading

Subject = TypeVar("Subject")
FOLDER = Path(__file__).with_name("templates")
TEMPLATES = Environment(
    loader=FileSystemLoader(FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["number"] = lambda value, spec: format(value, f"z{spec}")
TEMPLATES.tests["nan"] = math.isnan


@dataclass(eq=False, repr=False)
class Result(Generic[Subject]):
    """Prints as the command's summary, and displays as its report in Jupyter.

    `numbers` is what `--json` prints, with None for a value that is not defined. `details` holds
    the tables behind them.
    """

    details: Subject
    score: Score
    title: str
    file_name: str
    numbers: dict[str, Any]
    headline: list[str]
    gate: Gate | None
    tables: Sequence[ReportTable] = ()
    appendix: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.numbers = _as_json(self.numbers | ({"gate": asdict(self.gate)} if self.gate else {}))
        self.headline = list(filter(None, [*self.headline, str(self.gate or "")]))

    def save(self, path: "str | os.PathLike[str] | None" = None) -> Path:
        """Write the report to an HTML file or into a folder. `numbers["report"]` then names it."""
        file = report_path(path, self.file_name).resolve()
        page = TEMPLATES.get_template("page.html").render(title=self.title, report=self._html)
        write_together(self._beside(file) | {file: page})
        self.numbers["report"] = str(file)
        return file

    def _beside(self, report: Path) -> dict[Path, bytes | str]:
        """The files that are written with the report."""
        return {}

    def __repr__(self) -> str:
        warnings = (text for text in self.numbers["warnings"] if text not in self.headline)
        lines = [*self.headline, *(f"Warning: {text}" for text in warnings)]
        for key, what in [("report", "The report is"), ("log", "The debates are in")]:
            lines += [f"{what} {self.numbers[key]}"] if key in self.numbers else []
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)

    def _repr_html_(self) -> str:
        return str(self._html)

    @cached_property
    def _html(self) -> Markup:
        score = self.score
        deployments = [
            (name, advice, next(x.code for x in part.rules if x.recommended), ways_to_decide(part))
            for name, part in summary.parts_of(score).items()
            if (advice := summary.what_to_deploy(part))
        ]
        shown_apart = [*summary.advice(score), str(self.gate)]
        html = TEMPLATES.get_template("report.html").render(
            style=Markup((FOLDER / "report.css").read_text(encoding="utf-8")),
            room=classroom.screens(score) if score.is_class else None,
            title=self.title,
            origin=score.origin,
            deployments=deployments,
            gate=self.gate,
            lines=[line for line in self.headline if line not in shown_apart],
            warnings=self.numbers["warnings"],
            tables=[*self.tables, *tables_of(score)],
            transcripts=worth_reading(score),
            appendix=self.appendix,
            version=version("herdlib"),
        )
        return Markup(html)


def report_path(out: "str | os.PathLike[str] | None", file_name: str) -> Path:
    """Where a report would go. Only an HTML file is ever replaced, so never the user's log."""
    path = Path(file_name) if out is None else Path(out).expanduser()
    if path.is_dir() or not (path.suffix or path.exists()):
        path = path / file_name
    if path.suffix.lower() not in (".html", ".htm"):
        raise HerdError(f"The report is HTML, and {path} is not. Give an .html file or a folder.")
    return path


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(inner) for inner in value]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    return value
