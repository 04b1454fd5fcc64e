"""Cho et al.'s own 200-question samples."""

import json
import os
from pathlib import Path

from herdlib.errors import HerdError
from herdlib.questions.question import LABELS, Question

CHO_SAMPLES = (
    "cho_mmlu_pro",
    "cho_arc_challenge",
    "cho_opinionqa",
    "cho_global_opinion_qa",
    "cho_social_iqa",
)


def load_cho_sample(name: str) -> list[Question]:
    path = Path(os.environ.get("HERDLIB_DATA", "")) / name.removeprefix("cho_") / "cho_sample200.jsonl"
    if not path.is_file():
        raise HerdError(f"The text of {name} does not ship with herdlib. Set HERDLIB_DATA.")
    return [
        Question(
            id=str(row["question_id"]),
            text=row["question"].strip(),
            options=tuple(str(option).strip() for option in row["options"]),
            gold=LABELS.index(row["answer"]) if "answer" in row else None,
            domain=row.get("category"),
            source=name,
        )
        for row in map(json.loads, path.read_bytes().splitlines())
    ]
