"""Rendering executed notebooks as a site, with Jupyter Book."""

import hashlib
import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from jupyter_book.sphinx import build_sphinx

from herdlib.base.files import write_atomically
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.publish.chapters import Book
from herdlib.publish.results import library_digest


def render_site(book: Book, out: Path, only: Sequence[str] = ()) -> Path:
    """Render the book, or `only` some chapters, with warnings as errors. Returns the first page."""
    notice("Rendering the pages")
    contents = book.root / "_toc.yml"
    overrides: dict[str, Any] = {
        "herd_out": str(out),
        "herd_only": bool(only),
        "latex_individualpages": False,  # Jupyter Book insists on being told
    }
    if only:
        contents = out / ".toc.yml"
        first, *others = (f"notebooks/{name}" for name in only)
        toc = {"format": "jb-book", "root": first}
        more = {"chapters": [{"file": page} for page in others]} if others else {}
        write_atomically(contents, json.dumps(toc | more))
        overrides["include_patterns"] = [f"notebooks/{name}.ipynb" for name in only]
    # Sphinx does not repeat a warning, so only a render that passed is ever built upon.
    passed, outline = out / "html" / ".rendered", _outline(book, only)
    is_current = passed.is_file() and passed.read_text("utf-8") == outline
    passed.unlink(missing_ok=True)
    with redirect_stdout(sys.stderr):
        status = build_sphinx(
            book.root,
            out / "html",
            noconfig=True,
            path_config=book.root / "_config.yml",
            confoverrides={**overrides, "external_toc_path": contents.as_posix()},
            freshenv=not is_current,
            warningiserror=True,
            keep_going=True,
            quiet=True,
        )
    if isinstance(status, KeyboardInterrupt):
        raise status
    if status:
        raise HerdError(
            "The pages did not render. Mend what the lines above name, and build again."
        )
    write_atomically(passed, outline)
    return out / "html" / "index.html"


def _outline(book: Book, only: Sequence[str]) -> str:
    """A hash of what one page takes from beyond its source. While that stays the same, only the
    pages that changed are rendered again. Headings count, for the sidebar and for links to them."""
    texts = [path.read_bytes() for path in sorted(book.root.glob("book/**/*.md"))]
    for name in only or book.chapters:
        cells = book.chapters[name].read().cells
        texts += [cell.source.encode() for cell in cells if cell.cell_type == "markdown"]
    headings = [line for text in texts for line in text.splitlines() if line.startswith(b"#")]
    settings = [(book.root / name).read_bytes() for name in ("_config.yml", "_toc.yml")]
    static = [path.read_bytes() for path in sorted(book.root.glob("book/_static/*.*"))]
    parts = [library_digest(), only, headings, settings, static]
    return hashlib.sha256(repr(parts).encode()).hexdigest()
