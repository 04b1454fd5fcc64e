"""The notebooks without their solutions, made from the same sources."""

import ast
import hashlib
import re
from collections.abc import Mapping
from importlib.metadata import requires
from pathlib import Path
from typing import Any

import nbformat

from herdlib.base.checking import checked_fields
from herdlib.base.files import write_atomically
from herdlib.errors import HerdError
from herdlib.models.options import ModelOptions
from herdlib.publish.chapters import Book, Chapter, tags_of
from herdlib.publish.editors import stub

LINK_TO_PROSE = re.compile(r"\[([^\]]+)\]\((?!https?:)[^)\s]+\.md[^)\s]*\)")
# A notebook needs none of these, or its host has its own, which pip must not replace.
NOT_FOR_NOTEBOOKS = re.compile(
    r"ipykernel|ipywidgets|jupyter-.*|nbclient|papermill|.*sphinx.*|.*math(ml)?$"
)
BLANK = {"code": "# Your answer", "markdown": "*Your answer*", "raw": ""}
INSTALL = """\
# On Colab, this installs herdlib, and upgrades only the packages that are too old for it.
import importlib.util
import sys

if not importlib.util.find_spec("herdlib"):
    %pip install --quiet {needs}
    %pip install --quiet --no-deps "{source}"
    # Colab has imported its old chardet already. Forgetting that one saves a restart.
    for name in [name for name in sys.modules if name.split(".")[0] == "chardet"]:
        del sys.modules[name]\
"""


def write_student_edition(
    book: Book, folder: Path, settings: Mapping[str, Mapping[str, Any]] | None = None
) -> list[Path]:
    """`settings` has each chapter's checked parameters, which replace its defaults.

    Returns the notebooks that were left as they are, because someone has written in them.
    """
    settings = settings or {}
    for values in settings.values():
        _refuse_secrets(values)
    if url := book.repository_url:
        write_atomically(folder / "requirements.txt", f"git+{url}\n")
        # Binder's default Python may be older than herdlib allows.
        write_atomically(folder / "runtime.txt", "python-3.11\n")
    kept = []
    for chapter in book.chapters.values():
        notebook = chapter.read()
        for cell in notebook.cells:
            if "solution" in tags_of(cell):
                cell.update(source=BLANK[cell.cell_type], metadata={})
                cell.update({"outputs": []} if cell.cell_type == "code" else {})
            elif "exercise" in tags_of(cell):
                cell.update(source=stub(cell.source), metadata={}, outputs=[])
            elif "parameters" in tags_of(cell):
                cell.source = _with_values(cell.source, settings.get(chapter.name, {}))
            elif cell.cell_type == "markdown":
                cell.source = LINK_TO_PROSE.sub(r"\1", cell.source)
        if url:
            notebook.cells.insert(1, nbformat.v4.new_code_cell(install_cell(url), id="install"))
        path = folder / "notebooks" / chapter.path.name
        if path.exists() and _has_work(path):
            kept.append(path)
        else:
            notebook.metadata["herd_student"] = _digest(notebook)
            write_atomically(path, nbformat.writes(notebook) + "\n")
    return kept


def install_cell(url: str) -> str:
    base = (line for line in requires("herdlib") or () if "extra ==" not in line)
    needed = (line for line in base if not NOT_FOR_NOTEBOOKS.fullmatch(re.split("[<>=]", line)[0]))
    # Both cmd.exe and sh take double quotes, so a marker gets single ones.
    needs = " ".join('"' + line.replace('"', "'") + '"' for line in needed)
    return INSTALL.format(needs=needs, source=f"git+{url}")


def _with_values(source: str, values: Mapping[str, Any]) -> str:
    """A parameters cell with other values, and the same types and comments."""
    lines = source.encode().splitlines(keepends=True)  # ast counts columns in bytes
    for node in reversed(ast.parse(source).body if values else []):
        if not (isinstance(node, ast.AnnAssign) and (old := node.value)):
            continue
        if (name := ast.unparse(node.target)) in values:
            first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
            before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]
            lines[first : last + 1] = [before + repr(values[name]).encode() + after]
    return b"".join(lines).decode()


def _refuse_secrets(values: Mapping[str, Any]) -> None:
    """A key must not reach a hand-out, whether as a model option or inside an address."""
    checked_fields(ModelOptions, values.get("model_options", {}), "model option")
    for name, value in values.items():
        if name.endswith("_url") and re.search("[@?#]", value or ""):
            raise HerdError(
                f"{name} would be handed out, so it cannot hold a user name, a password or a "
                "query. Give the bare address, and have students put the key in the environment."
            )


def _digest(notebook: Any) -> str:
    return hashlib.sha256(repr([cell.source for cell in notebook.cells]).encode()).hexdigest()[:16]


def _has_work(path: Path) -> bool:
    notebook = Chapter(path).read()
    return bool(notebook.metadata.get("herd_student") != _digest(notebook))
