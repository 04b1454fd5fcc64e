"""The one way from keys to results: from the store, or else asked for and stored first."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any

from herdlib.base.context import current
from herdlib.base.progress import notice, progress_bar
from herdlib.models.backend import Results, TooLong
from herdlib.models.budget import Budget
from herdlib.models.plan import Cost, ScratchStore
from herdlib.models.runs import Replies, Run
from herdlib.sampling import Reading


def fetch(
    name: str,
    replies: Replies | ScratchStore,
    budget: Budget,
    keys: Sequence[str],
    cost_of: Callable[[int], Cost],
    ask: Callable[[list[int]], Results[Any]],
) -> Results[Any]:
    """Yield (position, the stored JSON or TooLong) for each key. Call it within a run."""
    # What a dry run finds or makes up counts for no real run.
    live = isinstance(replies, Replies)
    run = current().run if live else Run("dry run")
    waiting: dict[str, list[int]] = {}
    replayed = 0
    for position, key in enumerate(keys):
        if (stored := replies.get(key)) is not None:
            replayed += run.note(key, was_stored=True)
            yield position, stored
        else:
            waiting.setdefault(key, []).append(position)
    if replayed and isinstance(replies, Replies) and not replies.vouched:
        source = "a run that was stopped" if replies.has_resumed else "an earlier run"
        notice(
            f"{name}: this step replays {replayed:,} stored result(s) from {source}. If the model "
            "has changed since, give it a new name (a server, a new revision)."
        )
    if not waiting:
        return

    costs = {key: cost_of(same[0]) for key, same in waiting.items()}
    cost = Cost.total(costs.values())
    if live:
        notice(f"{name}: this step needs {cost}.")
        budget.check(cost.calls)

    wanted = [same[0] for same in waiting.values()]
    answers = ask(wanted)
    bar = progress_bar(cost.calls, name, shown=live)
    # Closing the backend's generator stops its calls when ours is abandoned.
    with replies.checkpointed(), closing(answers), bar:
        for index, result in answers:
            key = keys[wanted[index]]
            if not isinstance(result, TooLong):  # a server may be restarted with more room
                value = result.to_json() if isinstance(result, Reading) else result
                result = replies.put(key, value)
                run.note(key, was_stored=False)
            bar.update(costs[key].calls)
            for position in waiting[key]:
                yield position, result
