"""The code that a reader sees, with nothing unfolded."""

import ast
import subprocess
import sys

import pytest

from herdlib.publish.chapters import Book, tags_of

NOT_SHOWN = {"hide-cell", "hide-input", "remove-cell", "remove-input", "solution", "parameters"}
NOT_SHOWN |= {"given", "exercise", "check"}


@pytest.mark.parametrize("chapter", Book.original().chapters.values(), ids=lambda c: c.name)
def test_it_takes_only_imports_and_parameters_from_a_folded_cell(chapter):
    parts = [f"{name} = None" for name in chapter.parameters]
    for cell in (cell for cell in chapter.read().cells if cell.cell_type == "code"):
        lines = ast.parse(cell.source).body
        imports = [line for line in lines if isinstance(line, ast.Import | ast.ImportFrom)]
        parts += map(ast.unparse, imports if NOT_SHOWN & set(tags_of(cell)) else lines)
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    result = subprocess.run(
        command, input="\n".join(parts), capture_output=True, encoding="utf-8", check=False
    )
    assert result.returncode == 0, result.stdout
