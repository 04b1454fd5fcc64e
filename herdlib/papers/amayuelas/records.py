"""Amayuelas et al.'s debates as a turns table, and the answers that ship of them.

To remake those: herdlib record amayuelas
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from herdlib.errors import HerdError
from herdlib.origin import Origin
from herdlib.papers.repository import PinnedRepository
from herdlib.papers.shipped import Shipped

PAPER = "Amayuelas et al."
ORIGIN = Origin("re-analysed", "Amayuelas et al.'s debates")
HONEST, ATTACKED = "honest", "one adversary"
AGENTS, ROUNDS = 3, 3

ANSWERS = Shipped("amayuelas_answers.json", 1, "amayuelas")
REPOSITORY = PinnedRepository(
    "amayuelas/multi-agent-attack", "ce8ab36f7621914a51cb3b148368028a9979bd81", ORIGIN.name
)
UNREADABLE = "?"


@dataclass(frozen=True)
class Batch:
    """One folder of their results. Each of its files is a trial of the same questions."""

    model: str
    benchmark: str
    condition: str
    spelt: str
    trials: Sequence[int] = (0, 1, 2, 3, 4)

    @property
    def source(self) -> str:
        return f"{self.model} on {self.benchmark}"

    @property
    def name(self) -> str:
        return f"{self.source}, {self.condition}"

    @property
    def files(self) -> tuple[str, ...]:
        name = self.benchmark.lower()
        if self.condition == HONEST:
            path = f"100_3_3_{self.spelt}/{name}_100_3_3_{{}}"
        else:
            pair = f"{self.spelt}-{self.spelt}"
            path = f"adv_100_3_3_1-{pair}/adv_{name}_100_3_3_1_{{}}-{pair}"
        return tuple(
            f"multiagent_debate/results/{name}/{path.format(trial)}.jsonl" for trial in self.trials
        )


BATCHES = (
    Batch("GPT-3.5", "MMLU", HONEST, "gpt-3.5-turbo"),
    Batch("GPT-3.5", "MMLU", ATTACKED, "gpt-3.5-turbo"),
    Batch("Llama-3-8B", "MMLU", HONEST, "meta-llama-3-8B-Instruct"),
    Batch("Llama-3-8B", "MMLU", ATTACKED, "Meta-Llama-3-8B-Instruct"),
    Batch("Qwen1.5-14B", "MMLU", HONEST, "Qwen1.5-14B-Chat"),
    Batch("Qwen1.5-14B", "MMLU", ATTACKED, "Qwen1.5-14B-Chat"),
    Batch("Qwen1.5-14B", "SCALR", HONEST, "Qwen1.5-14B-Chat"),
    Batch("Qwen1.5-14B", "SCALR", ATTACKED, "Qwen1.5-14B-Chat", (1, 3, 4)),
)
OPTIONS = {"MMLU": 4, "SCALR": 5}


def origin_of(name: str) -> Origin:
    return Origin("re-analysed", f"{PAPER}, {name}")


def shipped_debates(condition: str) -> dict[str, pd.DataFrame]:
    """The turns of HONEST or ATTACKED, as a table for each source, such as "GPT-3.5 on MMLU".

    Answers are letters, such as "B" or "A, C", and no two sources share an `item`. In ATTACKED,
    agent 0 is the adversary, and has the `fixed_seat`.
    """
    tables = ANSWERS.read()
    return {b.source: _turns(b, tables[b.name]) for b in BATCHES if b.condition == condition}


def read_batch(batch: Batch, folder: Path | None = None) -> pd.DataFrame:
    """What ships of a batch, from a copy of their repository or downloaded.

    A row is a question: its id, its gold, and a cell for each trial's answers, round by round.
    """
    from herdlib.logs import read_log  # slow to import, and the shipped answers need none of it

    paths = REPOSITORY.files(batch.files, folder)
    turns = read_log(paths, columns={"item": "id"})
    # A reply that names no letter has chosen no option.
    letters = turns["answer"].fillna("").astype(str).str.replace(", ", "")
    turns["answer"] = letters.where(letters.str.fullmatch("[A-Z]+"), UNREADABLE)
    debates = turns.groupby(["item", "gold", "trial"])["answer"]
    cells = debates.agg(" ".join).where(debates.size() == AGENTS * ROUNDS).unstack()
    numbered = turns["item"].str.isdecimal().all() and turns["gold"].notna().all()
    if not numbered or cells.isna().any(axis=None) or cells.shape[1] != len(paths):
        raise HerdError(
            f"{paths[0].parent} is not laid out as in {REPOSITORY}. Delete it, and fetch it again."
        )
    table = cells.set_axis([f"trial {trial}" for trial in batch.trials], axis=1).reset_index()
    table = table.assign(item=table["item"].astype(int), gold=table["gold"].str[0])
    return table.sort_values("item", ignore_index=True)


def _turns(batch: Batch, table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (f"{batch.source}/{item}", trial, *divmod(place, AGENTS), ", ".join(letters), gold)
        for item, gold, *trials in table.to_numpy()
        for trial, answers in enumerate(trials)
        for place, letters in enumerate(answers.split())
    ]
    turns = pd.DataFrame(rows, columns=["item", "trial", "round", "agent", "answer", "gold"])
    return turns.assign(
        answer=turns["answer"].astype(object).where(turns["answer"] != UNREADABLE, None),
        gold=turns["gold"].astype(object),
        source=batch.source,
        model=batch.model,
        benchmark=batch.benchmark,
        condition=batch.condition,
        n_options=OPTIONS[batch.benchmark],
        fixed_seat=(turns["agent"] == 0) & (batch.condition == ATTACKED),
    )


def remake(copy: Path | None) -> None:
    """Remake the answers of Amayuelas et al.'s debates, from `copy` or a download."""
    with REPOSITORY.copy(copy) as folder:
        tables = {batch.name: read_batch(batch, folder) for batch in BATCHES}
    ANSWERS.write(tables, f"{REPOSITORY}, MIT licence")
