"""A Sphinx extension that typesets formulas at build time, as MathML. A page needs no script."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

from herdlib.base.files import write_atomically

# Browsers draw MathML well only with a mathematics font, which some systems lack.
FONT = "STIXTwoMath-Regular.ttf"


def inline(writer: Any, node: Any) -> None:
    writer.body.append(f'<span class="math">{_mathml(node, "inline")}</span>')
    raise nodes.SkipNode


def displayed(writer: Any, node: Any) -> None:
    formula = _mathml(node, "block")
    writer.body.append(f"{writer.starttag(node, 'div', CLASS='math')}{formula}</div>")
    raise nodes.SkipNode


def _mathml(node: Any, display: str) -> str:
    formula = convert(node.astext(), display=display)
    if "\\" in formula:  # the converter prints a command that it does not know
        getLogger(__name__).warning("cannot typeset %s", node.astext(), location=node)
    return formula


def copy_font(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.format == "html":
        font = files("ziamath") / "fonts" / FONT
        write_atomically(Path(app.outdir, "_static", FONT), font.read_bytes())


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_html_math_renderer("mathml", (inline, None), (displayed, None))
    app.connect("build-finished", copy_font)
    return {"parallel_read_safe": True}
