"""The Sphinx extension: executed notebooks, the ledger, and a site that needs no network."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import pandas as pd
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.util.logging import getLogger

from herdlib.base.files import write_atomically
from herdlib.publish import also, classroom, editors, ledger, runtime
from herdlib.publish.chapters import Book, Chapter, tags_of
from herdlib.publish.results import check_findings, gather_claims, read_manifest, update_results
from herdlib.publish.student import write_student_edition
from herdlib.show import markup

LINK_TO_A_PAGE = re.compile(r"\[([^\]]+)\]\((?!https?:|#)[^)\s]+\.(?:md|ipynb)[^)\s]*\)")
HEADLINE_PARAMETERS = ["model", "size", "seed"]
FOLDS = {
    "given": ("hide-input", "Show where the data come from", "Hide the code"),
    "exercise": ("hide-cell", "Show the solution", "Hide the solution"),
    "solution": ("hide-cell", "Show the solution, which runs in Jupyter", "Hide the solution"),
}
LAUNCHERS = {
    "colab_url": "https://colab.research.google.com",
    "binderhub_url": "https://mybinder.org",
    "notebook_interface": "jupyterlab",
}


class ClaimsLedger(SphinxDirective):
    """Every chapter's claims, each linked to where it is computed."""

    def run(self) -> list[nodes.Node]:
        self.env.note_reread()
        chapters = Book(Path(self.env.srcdir)).chapters
        claims = gather_claims(list(chapters.values()), Path(self.config.herd_out))
        titles = {name: chapter.title for name, chapter in chapters.items()}
        html = ledger.page(claims, titles, "../" * self.env.docname.count("/"))
        return [nodes.raw("", html, format="html")]


def execute_unless_done(app: Sphinx, config: Config) -> None:
    """For plain `jupyter-book build .`; `herdlib build` has executed the notebooks already."""
    if not config.herd_out:
        config.herd_out = str(Path(app.outdir).parent)
        chapters = list(Book(Path(app.srcdir)).chapters.values())
        update_results(chapters, {}, Path(config.herd_out))
        check_findings(chapters, Path(config.herd_out))


def add_launch_buttons(app: Sphinx, config: Config) -> None:
    """They open the student notebooks, on the branch that _config.yml names."""
    options = config.html_theme_options
    options["launch_buttons"] = LAUNCHERS if options.get("repository_url") else {}


def find_runtime(app: Sphinx, config: Config) -> None:
    """A run of single chapters uses what a build has fetched, and downloads nothing."""
    paths = (path for pattern in config.include_patterns for path in app.srcdir.glob(pattern))
    notebooks = (Chapter(path).read() for path in paths if path.suffix == ".ipynb")
    needed = any("exercise" in tags_of(cell) for notebook in notebooks for cell in notebook.cells)
    config.herd_runtime = needed and runtime.is_ready(fetch=not config.herd_only)


def use_executed_notebook(app: Sphinx, page: str, source: list[str]) -> None:
    if not page.startswith("notebooks/"):
        return
    chapter, out = Chapter(Path(app.srcdir, f"{page}.ipynb")), Path(app.config.herd_out)
    notebook = Chapter(out / "results" / chapter.name / chapter.path.name).read()
    manifest = read_manifest(out, chapter.name)
    assert manifest is not None
    app.env.note_dependency(str(out / "results" / chapter.name / "manifest.json"))
    for fault in editors.faults(notebook.cells):
        getLogger(__name__).warning(fault, location=page)
    cells, closing = [], []
    for cell in editors.with_editors(notebook.cells, app.config.herd_runtime):
        tags = tags_of(cell)
        if "parameters" in tags and chapter.parameters:
            cell = _settings_cell(chapter, manifest)
            if "remove-cell" in tags:  # a page that opens with something else shows them last
                closing.append(cell)
                continue
        for tag in FOLDS.keys() & tags:
            fold, closed, opened = FOLDS[tag]
            prompts = {"code_prompt_show": closed, "code_prompt_hide": opened}
            cell.metadata.update(tags=[*tags, fold], mystnb=prompts)
        if cell.cell_type == "markdown" and app.config.herd_only:
            cell.source = LINK_TO_A_PAGE.sub(r"\1", cell.source)
        if "injected-parameters" not in tags:
            cells.append(cell)
    notebook.cells = cells + closing
    classroom.detach_widgets(notebook, chapter.name, chapter.title, Path(app.outdir))
    source[0] = nbformat.writes(notebook)


def _settings_cell(chapter: Chapter, manifest: Mapping[str, Any]) -> Any:
    """In place of the parameters cell, whose defaults may not be what ran."""
    shown = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in manifest["parameters"].items()
    }
    for model in manifest.get("models", []):  # the one place where a page gives the precision
        dtype = model.get("identity", {}).get("dtype", "float32")
        if model["model"] == shown.get("model") and dtype != "float32":
            shown["model"] += f" in {dtype}"
    meanings = {name: parameter.meaning for name, parameter in chapter.parameters.items()}
    table = markup.table(pd.DataFrame({"Value": shown, "Meaning": meanings}), "words")
    summary = ", ".join(f"{name} {shown[name]}" for name in HEADLINE_PARAMETERS if name in shown)
    html = markup.folded(f"Settings of this run: {summary}".removesuffix(": "), table)
    output = nbformat.v4.new_output("display_data", {"text/html": markup.block(html)})
    return nbformat.v4.new_code_cell("#", outputs=[output], metadata={"tags": ["remove-input"]})


def as_rst(app: Sphinx, what: str, name: str, thing: Any, options: Any, lines: list[str]) -> None:
    """Docstrings are plain text, in which a row such as "`name`  meaning" is an item of a list."""
    for place, line in enumerate(lines):
        line = re.sub(r"([|\\*])(?=[^`]*(?:`[^`]*`[^`]*)*$)", r"\\\1", line)
        lines[place] = re.sub(r"^ +", "  ", re.sub(r"^(`.+?`)  +", r"- \1: ", line))


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """The theme always adds thebe's scripts, which raise an error and would call a CDN."""
    for kind in ("script_files", "css_files"):
        context[kind][:] = [
            asset
            for asset in context[kind]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def finish_site(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site = Path(app.outdir)
    # The download button should give the notebook that ran.
    for source in (site / "_sources" / "notebooks").glob("*.ipynb"):
        executed = Path(app.config.herd_out, "results", source.stem, source.name)
        if executed.is_file():
            classroom.offer_notebook(executed, source)
    if app.config.herd_runtime:
        runtime.copy_into(site)
    first = f"{app.config.root_doc}.html"
    write_atomically(
        site / "index.html",
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Herd</title>'
        f'<meta http-equiv="refresh" content="0; url={first}">'
        f'<a href="{first}">Open the book</a></html>\n',
    )
    if not app.config.herd_only:
        book = Book(Path(app.srcdir))
        for page in site.glob("also/*.html"):
            page.unlink()
        for chapter in book.chapters.values():
            also.write_pages(chapter, Path(app.config.herd_out), site)
        write_student_edition(book, site / "student")
        classroom.write_archive(site)


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_config_value("herd_out", "", "env")
    app.add_config_value("herd_only", False, "env")
    app.add_config_value("herd_runtime", False, "env")
    app.add_directive("claims-ledger", ClaimsLedger)
    app.connect("config-inited", execute_unless_done)
    app.connect("config-inited", add_launch_buttons)
    app.connect("config-inited", find_runtime)
    app.connect("source-read", use_executed_notebook)
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", as_rst)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", finish_site, priority=900)
    return {"parallel_read_safe": True}
