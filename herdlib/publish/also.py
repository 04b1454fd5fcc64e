"""A page for each of a chapter's other recorded runs, where the ledger's marks for it lead."""

import json
from html import escape
from pathlib import Path

from herdlib.base.files import write_atomically
from herdlib.origin import short_name
from herdlib.publish.chapters import Chapter
from herdlib.publish.ledger import page_of
from herdlib.publish.results import also_folders, claims_in
from herdlib.show import markup, verdicts

PAGE = """<!doctype html><html lang="en" data-theme="light"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}, on {model}</title><link rel="icon" href="../_static/favicon.svg">
<link rel="stylesheet" href="../_static/herd.css"><script src="../_static/herd.js"></script>
<body class="bd-content herd-also"><main><article>
<h1>{title}, on {model}</h1>
<p><a href="../notebooks/{name}.html">The chapter</a> explains these figures. Here its code ran
again, with {settings}. <a href="../book/claims.html">Back to the ledger</a>.</p>
{body}</article></main></body></html>
"""


def write_pages(chapter: Chapter, out: Path, site: Path) -> None:
    for folder in also_folders(out, chapter.name):
        if not (claims := claims_in(folder)):
            continue
        cells = json.loads((folder / chapter.path.name).read_bytes())["cells"]
        outputs = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
        shown = ["".join(data.get("text/html", "")) for data in outputs]
        figures = [html for html in shown if ' id="figure-' in html]
        ran = json.loads((folder / "manifest.json").read_bytes())["parameters"]
        given = chapter.also.get(folder.name, {})
        page = PAGE.format(
            title=escape(chapter.title),
            model=escape(short_name(str(ran.get("model", folder.name)).rpartition("/")[2])),
            name=escape(chapter.name),
            settings=escape(", ".join(f"{name} = {ran[name]}" for name in given)),
            body="".join(figures) + markup.block("<h2>Claims</h2>", verdicts.of_a_run(claims)),
        )
        write_atomically(site / page_of(chapter.name, folder.name), page)
