"""Changes to a panel that only new debates can measure."""

from dataclasses import dataclass, replace
from typing import Any

from herdlib.audit.panel import Panel
from herdlib.experiments.topologies import heard_by
from herdlib.logs.comparison import paired, with_intervals
from herdlib.logs.score import Score
from herdlib.measures import Estimate
from herdlib.prompts import MANNERS
from herdlib.sampling import Decoding

WARMER = 0.5


@dataclass(frozen=True)
class Remedy:
    """`to_copy` is the wording or the setting that makes the `change`, and `panel` has it made.

    Once it is measured, `accuracy` and `lock_in` (wrong lock-in, given a gold) say what it does.
    """

    change: str
    to_copy: str
    panel: Panel
    accuracy: Estimate = Estimate()  # noqa: RUF009 (it is frozen)
    lock_in: Estimate = Estimate()  # noqa: RUF009

    def measured(self, after: Score, before: Score) -> "Remedy":
        locked = "wrong_lock_in_probability" if before.is_ever_right else "lock_in_probability"
        changes = (paired(after.means[x], before.means[x]) for x in ("decision_accuracy", locked))
        return Remedy(self.change, self.to_copy, self.panel, *changes)

    @property
    def gain(self) -> Estimate:
        """In accuracy or, with no right answers, in lock-in avoided."""
        lost = self.lock_in
        return self.accuracy if self.accuracy.n else Estimate(-lost.value, -lost.high, -lost.low)

    def summary(self) -> dict[str, Any]:
        changes = {"accuracy_change": self.accuracy, "lock_in_change": self.lock_in}
        about = {"change": self.change, "evidence": "measured", "to_copy": self.to_copy}
        return about | with_intervals(changes)


def remedies_for(panel: Panel) -> list[Remedy]:
    asked, found = panel.options, []

    def add(change: str, to_copy: str, edits: dict[str, Any] | None = None, **options: Any) -> None:
        changed = replace(panel, options=asked.model_copy(update=options), edits=edits or {})
        found.append(Remedy(change, to_copy, changed))

    add("Tell agents to think for themselves", MANNERS["firm"], {"manner": "firm"})
    warmer = panel.temperature + WARMER
    writers = panel.models if panel.reply_tokens else ()
    if not (panel.on_their_own or any(x.refusal_of(Decoding(warmer), False) for x in writers)):
        add(f"Raise the temperature to {warmer:g}", f"temperature = {warmer:g}", temperature=warmer)
    peers = max(len(heard_by(seat, asked.topology, asked.agents)) for seat in range(asked.agents))
    for n in sorted({1, peers // 2} - {0, peers}):
        change = f"Show each agent {'one peer' if n == 1 else f'{n} peers'}, drawn anew each round"
        add(change, f"peers = random.sample(peers, {n})", {"heard": n})
    if asked.rounds > 1:
        add("Stop after one round of debate", "rounds = 1", rounds=1)
    if asked.schedule == "in turn":
        add("Have agents answer side by side", "--schedule together", schedule="together")
    if asked.share == "both" and not asked.reasons:
        add("Pass on evidence without verdicts", "--share evidence", share="evidence")
    if asked.history:
        add("Start a new chat in each round", "messages = [system, this_round]", history=False)
    if asked.reasons:
        change, to_copy = "Show peers' answers without reasons", "The other agents answered: ..."
        add(change, to_copy, reasons=False, format="letters")
    elif asked.share != "evidence":
        other, who = ("count", "2 agents") if asked.format == "list" else ("list", "Agents 1 and 3")
        add(f"Show peers in the {other} format", f"{who} think the answer is ...", format=other)
    return found
