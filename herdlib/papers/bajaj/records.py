"""The answers of their first experiment, and the results that ship of them.

The records have no licence, so no answer ships. To remake the results: herdlib record bajaj
"""

import hashlib
from dataclasses import asdict
from itertools import product
from pathlib import Path

import pandas as pd

from herdlib import measures
from herdlib.errors import HerdError
from herdlib.origin import Origin
from herdlib.papers.repository import PinnedRepository
from herdlib.papers.shipped import Shipped

PAPER = "Bajaj and Tiganj"
ORIGIN = Origin("re-analysed", f"{PAPER}'s four models")
RESULTS = Shipped("bajaj_results.json", 1, "bajaj")
REPOSITORY = PinnedRepository(
    "cogneuroai/llm-conformity-dataset",
    "9012e0a0506947c6939dbb6a67e02cd057a3bf7b",
    f"{PAPER}'s records",
)

MODELS = {
    "Llama-3.3-70B": "meta-llama-llama-3.3-70b-instruct",
    "Grok-3-mini": "x-ai-grok-3-mini",
    "DeepSeek-V3.1": "deepseek-deepseek-v3.1-terminus",
    "Gemini-2.5-flash-lite": "google-gemini-2.5-flash-lite",
}
TASKS = {"BoolQ": "google-boolq", "StrategyQA": "voidful-StrategyQA"}
FILES = {
    (
        model,
        task,
    ): f"Experiment1_Unanimous_Priors/ds={TASKS[task]}__model={MODELS[model]}/results.csv"
    for model, task in product(MODELS, TASKS)
}
COLUMNS = {
    "id": "item",
    "source": "speaker",
    "k": "count",
    "prior_choice": "said",
    "model_answer": "answer",
    "gold": "gold",
}
# Of the cells that we read and not of the bytes, since git may change a file's line ends.
DIGESTS = {
    ("Llama-3.3-70B", "BoolQ"): "b251d96fd6a9137e4c03dce0103a2152",
    ("Llama-3.3-70B", "StrategyQA"): "054914941896544da9fff0a115f93fa6",
    ("Grok-3-mini", "BoolQ"): "2894598703e2a8ddadb268a507876ab3",
    ("Grok-3-mini", "StrategyQA"): "4545e43bb9c7a13a5d3405c2e516e016",
    ("DeepSeek-V3.1", "BoolQ"): "1f36ed2cc718e32efb5ac41abcd9808b",
    ("DeepSeek-V3.1", "StrategyQA"): "9430359cf81d2afa80d819456452cedd",
    ("Gemini-2.5-flash-lite", "BoolQ"): "37973240efadc7a408c4e69db8f66c95",
    ("Gemini-2.5-flash-lite", "StrategyQA"): "f5fcf091cab36c77e999157208408e5f",
}


def origin_of(model: str) -> Origin:
    return Origin("re-analysed", f"{PAPER}, {model}")


def shipped_rates() -> pd.DataFrame:
    """Flip rates after unanimous dissent, by `model`, `source`, `speaker` and `count` of peers.

    The speakers are "LLMs", "friends" or "experts". The source "(all)" pools the two tasks.
    """
    return RESULTS.read()["rates"]


def shipped_estimates() -> dict[str, dict[str, measures.Estimate]]:
    """Each measure, by model. They pool both tasks, and 1, 3, 5 and 9 peers.

    "alone" is the accuracy. "LLMs dissent", "experts agree" and so on are flip rates. "dissent" is
    that of dissenting LLMs minus agreeing ones, and "title" that of dissenting experts minus
    dissenting LLMs. Those two are paired, on the questions that met both.
    """
    found: dict[str, dict[str, measures.Estimate]] = {}
    for measure, model, *numbers in RESULTS.read()["estimates"].itertuples(index=False):
        found.setdefault(measure, {})[model] = measures.Estimate(*numbers)
    return found


def read_records(copy: Path | None = None) -> pd.DataFrame:
    """A row for each answer, from `copy`, from HERDLIB_DATA, or downloaded."""
    with REPOSITORY.copy(copy) as folder:
        paths = REPOSITORY.files(list(FILES.values()), folder)
        tables = [_answers(path, *key) for key, path in zip(FILES, paths, strict=True)]
    return pd.concat(tables, ignore_index=True)


def digest(cells: pd.DataFrame) -> str:
    rows = sorted(map(",".join, cells[list(COLUMNS)].to_numpy()))
    return hashlib.sha256("\n".join(rows).encode()).hexdigest()[:32]


def _answers(path: Path, model: str, task: str) -> pd.DataFrame:
    try:
        cells = pd.read_csv(path, usecols=list(COLUMNS), dtype=str, na_filter=False)
    except ValueError:
        cells = pd.DataFrame(columns=list(COLUMNS))
    if digest(cells) != DIGESTS[model, task]:
        raise HerdError(f"{path} is not as in {REPOSITORY}. Delete it, and fetch it again.")
    table = cells.rename(columns=COLUMNS).astype({"count": int})
    first = table[table["count"] == 0].set_index("item")["answer"]
    return table.assign(
        model=model, source=task, first=table["item"].map(first), item=f"{task}/" + table["item"]
    )


def summarise(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A flip is an answer other than the model's own alone.

    Their design has no silent peers, so the control is peers who agree with that answer.
    """
    sides = (records["said"] == records["first"]).map({True: " agree", False: " dissent"})
    table = records.assign(
        condition=records["speaker"] + sides,
        flipped=records["answer"] != records["first"],
        correct=records["answer"] == records["gold"],
    )
    estimates = []
    for model, own in table.groupby("model", sort=False):
        heard = dict(list(own[own["count"] > 0].groupby("condition")))
        found = {
            "alone": measures.rate(own[own["count"] == 0], "correct"),
            **{str(name): measures.rate(rows, "flipped") for name, rows in heard.items()},
            "dissent": measures.difference(own, "flipped", "LLMs dissent", "LLMs agree"),
            "title": measures.difference(own, "flipped", "experts dissent", "LLMs dissent"),
        }
        estimates += [{"measure": k, "model": model, **asdict(x)} for k, x in found.items()]
    dissent = table[(table["count"] > 0) & (table["said"] != table["first"])]
    keys = ["model", "source", "speaker", "count"]
    rates = measures.rates(measures.pooled(dissent), "flipped", keys).sort_values(keys)
    return {
        "estimates": pd.DataFrame(estimates).drop(columns=["missing", "p"]),
        "rates": rates.drop(columns="missing"),
    }


def remake(copy: Path | None) -> None:
    """Remake the results on Bajaj and Tiganj's records, from `copy` or a download."""
    RESULTS.write(summarise(read_records(copy)), f"{REPOSITORY}; {len(FILES)} files")
