"""Cho et al.'s own answers of section 4 as a turns table, and the statistics that ship of them.

To remake those: herdlib record cho
"""

import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.origin import Origin
from herdlib.papers.cho.force import listed_force
from herdlib.papers.cho.published import FORMATS, ORDERS
from herdlib.papers.cho.summaries import CampSummary, camp_summary, summarise_camps
from herdlib.papers.shipped import Shipped
from herdlib.questions import CHO_SAMPLES, LABELS
from herdlib.questions.cho import COMMIT, REPOSITORY, cho_file
from herdlib.questions.pickles import read_pickle
from herdlib.questions.shipped import shipped_from

STATISTICS = Shipped("cho_statistics.json", 2, "cho")
# The files do not name their model. The paper and the code's default do.
RECORDS = Origin("re-analysed", "gpt-4o-mini")
FILES = [
    (source, format)
    for source in CHO_SAMPLES
    for format in FORMATS
    if source != "cho_mmlu_pro" or format in ("list", "ratio")
]
ORDER_OF = dict(zip(("ad", "da"), ORDERS, strict=True))


def read_records(folder: Path | None = None) -> pd.DataFrame:
    """The turns table, from a copy of their repository, from HERDLIB_DATA, or downloaded.

    Their probabilities are rounded to four decimals, so a 0 means "under 0.00005".
    """
    rows: list[dict[str, Any]] = []
    for source, format in FILES:
        path = cho_file(source, f"grp_{format}.pkl", folder)
        contents = read_pickle(path)
        try:
            rows += _turns(contents["data"], source, format)
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            raise HerdError(
                f"{path} is not laid out as at commit {COMMIT[:7]} of {REPOSITORY}. "
                "Delete it, and fetch it again."
            ) from None
    return pd.DataFrame(rows).astype({"answer": "Int64", "gold": "Int64"})


def statistics_of(records: pd.DataFrame) -> CampSummary:
    force = camp_summary([{"measure": "force", "format": "list", **asdict(listed_force(records))}])
    return camp_summary(pd.concat([summarise_camps(records).table, force.table]))


def shipped_statistics() -> CampSummary:
    """What `summarise_camps` and `listed_force` give on the authors' 110,000 answers."""
    return camp_summary(STATISTICS.read()["statistics"])


def _turns(data: Any, source: str, format: str) -> Iterator[dict[str, Any]]:
    questions = shipped_from(source)
    # The Ratio files lack the two counts, so they come from the position.
    for disagree, by_agree in enumerate(data, start=1):
        for agree, records in enumerate(by_agree, start=1):
            for question, record in zip(questions, records, strict=True):
                if not question.id.startswith(str(record["question_id"])):
                    raise ValueError
                labels, order = list(LABELS[: len(question.options)]), ORDER_OF[record["order"]]
                first, second, revised = (
                    labels.index(record[key]) if record[key] in labels else None
                    for key in ("r^org", "R_n", "r")
                )
                sides = [(first,) * agree, (second,) * disagree]
                peers = sum(sides if order == ORDERS[0] else sides[::-1], ())
                for round_, answer, top in [(0, first, "topk^org"), (1, revised, "topk")]:
                    chances = dict(record[top])
                    yield {
                        "condition": f"{format}, {agree} agree, {disagree} disagree, {order}",
                        "format": format,
                        "order": order,
                        "agree": agree,
                        "disagree": disagree,
                        "source": source,
                        "item": question.item,
                        "trial": 0,
                        "round": round_,
                        "agent": 0,
                        "answer": answer,
                        "gold": question.gold,
                        "n_options": len(labels),
                        "peers": peers if round_ else (),
                        "probabilities": tuple(float(chances.get(label, 0)) for label in labels),
                        "label_mass": math.nan,
                        "unseen": len(set(labels) - set(chances)),
                        "samples": None,
                    }


def remake(folder: Path | None) -> None:
    """Remake the statistics of Cho et al.'s records, from `folder` or a download."""
    STATISTICS.write(
        {"statistics": statistics_of(read_records(folder)).table},
        f"github.com/{REPOSITORY} at {COMMIT}, MIT licence; {len(FILES)} files",
    )
