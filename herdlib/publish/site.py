"""Rendering executed notebooks as a site, with Jupyter Book."""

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
    with redirect_stdout(sys.stderr):
        status = build_sphinx(
            book.root,
            out / "html",
            noconfig=True,
            path_config=book.root / "_config.yml",
            confoverrides={**overrides, "external_toc_path": contents.as_posix()},
            # An incremental build would not repeat a warning, and so would pass the second time.
            freshenv=True,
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
    return out / "html" / "index.html"
