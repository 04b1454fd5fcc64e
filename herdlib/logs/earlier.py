"""What `audit --json` printed, as the earlier side of a comparison."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from herdlib.errors import HerdError
from herdlib.measures import Estimate
from herdlib.tables import decode, read_bytes

FORMAT_VERSION = 2  # of an audit's JSON and debates file. The first had no number
# Each figure of a case in the JSON, and the measure that it is.
FIGURES = {
    "debate_accuracy": "decision_accuracy",
    **{
        name: name
        for name in (
            *("harm", "one_agent_accuracy", "added_lock_in", "expected_consensus"),
            *("lock_in_probability", "lock_in_without_interaction"),
            *("wrong_lock_in_probability", "wrong_lock_in_without_interaction"),
        )
    },
}


@dataclass(frozen=True, eq=False)
class EarlierAudit:
    """`cases` is indexed by item, and has each one's `digest`, `gold` and FIGURES."""

    name: str
    cases: pd.DataFrame
    was_cut: bool
    unit: str = "item"
    estimates: dict[str, Estimate] = field(default_factory=dict)

    @staticmethod
    def is_one(given: object) -> bool:
        """An audit's numbers, or a file with a key that only `audit --json` prints."""
        if isinstance(given, str | Path) and Path(given).expanduser().is_file():
            data = read_bytes(Path(given).expanduser()).replace(b"\0", b"")  # UTF-16 too
            return b'"cut_to_two_options"' in data
        return isinstance(given, Mapping)

    @classmethod
    def of(cls, given: Any) -> "EarlierAudit":
        name = "the earlier audit" if isinstance(given, Mapping) else Path(given).name
        try:
            if not isinstance(given, Mapping):
                given = json.loads(decode(name, read_bytes(Path(given).expanduser())))
            if given.get("format_version", 1) > FORMAT_VERSION:
                raise HerdError(f"{name} is from a newer herdlib. Upgrade this one to read it.")
            cases = pd.DataFrame(given["cases"]).set_index("item")
            figures = cases.reindex(columns=list(FIGURES)).astype(float)
            figures = figures.assign(digest=cases["digest"], gold=cases["gold"].astype(float))
            return cls(name, figures, bool(given.get("cut_to_two_options")))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise HerdError(
                f"Cannot find the cases of an audit in {name}. Give the whole of what "
                "herdlib audit --json printed."
            ) from None

    def renamed(self, items: Mapping[tuple[str, int | None], str]) -> "EarlierAudit":
        """Only the cases with these digests and golds, under their new names."""
        golds = [None if pd.isna(gold) else gold for gold in self.cases["gold"]]
        keys = zip(self.cases["digest"], golds, strict=True)
        names = pd.Index([items.get(key) for key in keys], name="item")
        return replace(self, cases=self.cases.set_axis(names)[names.notna()])

    @property
    def means(self) -> dict[str, "pd.Series[float]"]:
        means = self.cases[list(FIGURES)].groupby("item").mean()
        return {measure: means[name].dropna() for name, measure in FIGURES.items()}
