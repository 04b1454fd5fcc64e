"""The results that ship of De Marzo et al.'s records.

To remake them: herdlib record de_marzo
"""

from pathlib import Path

from herdlib.papers.de_marzo.files import REPOSITORIES, read_records
from herdlib.papers.de_marzo.summaries import Summary, summarise
from herdlib.papers.shipped import Shipped

RESULTS = Shipped("de_marzo_results.json", 1, "de_marzo")


def shipped_summary() -> Summary:
    """Our fits to De Marzo et al.'s records, as the tables of a `Summary`."""
    return Summary(**RESULTS.read())


def remake(folder: Path | None) -> None:
    """Remake the results on De Marzo et al.'s records, from `folder` or a download."""
    RESULTS.write(vars(summarise(read_records(folder))), "; ".join(map(str, REPOSITORIES)))
