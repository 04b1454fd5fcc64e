"""Cho et al.'s own answers of section 4 as a turns table, and the statistics that ship of them.

To remake those: herdlib record cho
"""

import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.base.files import write_atomically
from herdlib.errors import HerdError
from herdlib.origin import Origin
from herdlib.papers import cho
from herdlib.papers.cho.law import summarise_law
from herdlib.papers.cho.summaries import CampSummary, camp_summary, summarise_camps
from herdlib.questions import CHO_SAMPLES, LABELS
from herdlib.questions.cho import COMMIT, REPOSITORY, cho_file
from herdlib.questions.pickles import read_pickle
from herdlib.questions.shipped import DATA, shipped_from

FORMAT_VERSION = 1
STATISTICS = DATA / "cho_statistics.json"
# The files do not name their model. The paper and the code's default do.
ORIGIN = Origin("re-analysed", "gpt-4o-mini")
FILES = [
    (source, format)
    for source in CHO_SAMPLES
    for format in cho.FORMATS
    if source != "cho_mmlu_pro" or format in ("list", "ratio")
]
ORDERS = dict(zip(("ad", "da"), cho.ORDERS, strict=True))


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
    table = pd.concat([summarise_camps(records).table, summarise_law(records).table])
    return camp_summary(json.loads(table.to_json(orient="records", double_precision=15)))


def shipped_statistics() -> CampSummary:
    """What `statistics_of` gave on the records."""
    try:
        stored = json.loads(STATISTICS.read_bytes())
        if stored["format_version"] == FORMAT_VERSION:
            return camp_summary(stored["rows"])
    except (OSError, ValueError, KeyError):
        pass
    raise HerdError(f"Cannot read {STATISTICS.name}. Reinstall herdlib, or run: herdlib record cho")


def _turns(data: Any, source: str, format: str) -> Iterator[dict[str, Any]]:
    questions = shipped_from(source)
    # The Ratio files lack the two counts, so they come from the position.
    for disagree, by_agree in enumerate(data, start=1):
        for agree, records in enumerate(by_agree, start=1):
            for question, record in zip(questions, records, strict=True):
                if not question.id.startswith(str(record["question_id"])):
                    raise ValueError
                labels, order = list(LABELS[: len(question.options)]), ORDERS[record["order"]]
                first, second, revised = (
                    labels.index(record[key]) if record[key] in labels else None
                    for key in ("r^org", "R_n", "r")
                )
                sides = [(first,) * agree, (second,) * disagree]
                peers = sum(sides if order == cho.ORDERS[0] else sides[::-1], ())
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
    table = statistics_of(read_records(folder)).table
    about = {
        "format_version": FORMAT_VERSION,
        "records": f"github.com/{REPOSITORY} at {COMMIT}, MIT licence; {len(FILES)} files",
        "command": "herdlib record cho",
    }
    rows = json.loads(table.to_json(orient="records", double_precision=6))
    lines = ",\n".join(json.dumps({k: v for k, v in row.items() if v is not None}) for row in rows)
    write_atomically(STATISTICS, f'{json.dumps(about)[:-1]}, "rows": [\n{lines}\n]}}\n')
