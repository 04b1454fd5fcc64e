"""What the site offers a classroom: each widget by itself, each notebook, and a zip of it all."""

import io
import json
import re
import zipfile
from html import escape
from pathlib import Path
from typing import Any

from herdlib.base.files import write_atomically, write_together

ARCHIVE = "herd-book.zip"
LINK_TO_THE_ARCHIVE = re.compile(rf'<a [^>]*href="[./]*{ARCHIVE}"[^>]*>(.*?)</a>'.encode(), re.S)
ALONE = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><link rel="icon" href="../_static/favicon.svg">
<style>
:root {{ color-scheme: light dark; font-family: system-ui, sans-serif; }}
:root {{ font-size: clamp(16px, min(1.6vw, 2.9vh), 34px); }}
body {{ max-width: 64rem; margin: 0 auto; padding: 0.6rem; background: Canvas; }}
header {{ display: flex; justify-content: space-between; gap: 1rem; margin-bottom: 0.5rem; }}
h1 {{ font-size: 1rem; margin: 0; }}
header button {{ font: inherit; white-space: nowrap; }}
main .herd-widget {{ max-width: none; }}
</style>
<header><h1><a href="../notebooks/{name}.html">{title}</a></h1>
<button type="button" onclick="document.fullscreenElement ? document.exitFullscreen()
  : document.documentElement.requestFullscreen()">Full screen</button></header>
<main>{widget}</main>
<script>
// The type shrinks until the widget fits a wide screen. It grows again only with the window.
function shrink() {{
  const root = document.documentElement;
  let size = parseFloat(getComputedStyle(root).fontSize);
  while (innerWidth > 900 && root.scrollHeight > innerHeight && size > 14)
    root.style.fontSize = `${{(size *= 0.97)}}px`;
}}
for (const event of ["load", "change", "click"]) addEventListener(event, shrink);
addEventListener("resize", () => ((document.documentElement.style.fontSize = ""), shrink()));
</script></html>
"""


def detach_widgets(notebook: Any, name: str, title: str, site: Path) -> None:
    """Write a page for each of an executed notebook's widgets, and link to it from the notebook."""
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    widgets = [
        data for data in shown if data.get("text/html", "").startswith("<div data-herd-widget")
    ]
    for number, data in enumerate(widgets, start=1):
        page = site / "widgets" / f"{name}{f'-{number}' * (number > 1)}.html"
        html = ALONE.format(title=escape(title), name=name, widget=data["text/html"])
        write_atomically(page, html)
        link = f'<a href="../widgets/{page.name}">Open this widget by itself</a>'
        data["text/html"] += f'<p class="herd-alone">{link}</p>'


def offer_notebook(executed: Path, target: Path) -> None:
    """Copy it, and write it as the script by which herd.js downloads it, even from file://."""
    notebook = executed.read_text(encoding="utf-8")
    script = f"saveNotebook(...{json.dumps([target.name, notebook])});\n"
    write_together({target: notebook, Path(f"{target}.js"): script})


def write_archive(site: Path) -> None:
    files = [
        path
        for path in sorted(site.rglob("*"))
        if path.is_file() and path.name != ARCHIVE and path.relative_to(site).parts[0][0] != "."
    ]
    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in files:
            name = Path("herd-book", path.relative_to(site))
            if path.suffix == ".html" and LINK_TO_THE_ARCHIVE.search(page := path.read_bytes()):
                unlinked = LINK_TO_THE_ARCHIVE.sub(rb"\1 (you are reading that copy)", page)
                entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                archive.writestr(entry, unlinked, archive.compression)
            else:
                archive.write(path, name)
    write_atomically(site / ARCHIVE, zipped.getvalue())
