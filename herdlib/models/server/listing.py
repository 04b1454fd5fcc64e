"""What a server says that it is serving. llama-server answers to any model name."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.models.server.endpoint import Endpoint
from herdlib.models.server.faults import ATTEMPTS_WHEN_BUSY, Fault
from herdlib.models.store import Store, key_for

ATTEMPTS_AT_FIRST_CONTACT = 3  # a wrong address should be reported in a second or two
OLLAMA = "library"  # the owner that it gives for the models of its own library
# These describe the weights. Start times and context sizes change on a restart, so they are out.
WEIGHT_FACTS = ("vocab_type", "n_vocab", "n_ctx_train", "n_embd", "n_params", "size", "ftype")


@dataclass(frozen=True)
class Served:
    """A model's entry in GET /models. Both fields are None if the server has none for it."""

    fingerprint: str | None = None
    owner: str | None = None


class Listing:
    """Settles once what is being served, and keeps a run to it. `fetch` is `Client.models`."""

    def __init__(
        self, endpoint: Endpoint, name: str, fetch: Callable[[int], Any], store: Store
    ) -> None:
        self._endpoint, self._name, self._fetch, self._store = endpoint, name, fetch, store
        self._key = key_for("served", endpoint.url, name)
        self._attempts = ATTEMPTS_AT_FIRST_CONTACT
        self._settled: Served | None = None

    def known(self) -> Served | None:
        """This run's model, or else the one that was last seen. It asks the server nothing."""
        if self._settled:
            return self._settled
        stored = self._store.get(self._key)
        return Served(**stored) if stored else None

    def settle(self) -> Served:
        """What is served now or, if the server does not say, what was served last time."""
        last_seen = self.known()
        try:
            self._settled = self._ask()
        except Fault as fault:
            if last_seen is None:
                raise
            cause = self._endpoint.quote(fault.message)
            notice(f"Cannot use {self._endpoint.url} ({cause}). Going on with what is stored.")
            self._settled = last_seen
        else:
            if self._settled != last_seen:
                self._store.replace(self._key, asdict(self._settled))
        return self._settled

    def confirm(self) -> Served:
        """Check that new results would belong with the earlier ones."""
        if (served := self._ask()) != self._settled:
            raise HerdError(
                f"{self._endpoint.url} serves another model than when this run began. Run again "
                "from the start; each model's results are stored apart."
            )
        return served

    def _ask(self) -> Served:
        if self._endpoint.is_default:  # there the name decides, and a replay should need no key
            return Served()
        try:
            body = self._fetch(self._attempts)
        except Fault as fault:
            if fault.bad_key:  # a chat call judges that: Anthropic's list has refused good keys
                return self.known() or Served()
            if fault.attempts > 1 and fault.status != 200:
                raise
            body = None  # it has no such route, or this key may not use it
        self._attempts = ATTEMPTS_WHEN_BUSY
        return _served_in(body, self._name)


def _served_in(body: Any, name: str) -> Served:
    data = body.get("data") if isinstance(body, dict) else None
    entries = [entry for entry in data if isinstance(entry, dict)] if isinstance(data, list) else []
    named = [entry for entry in entries if entry.get("id") in (name, f"{name}:latest")]
    if not named and len(entries) != 1:
        return Served()
    entry = (named or entries)[0]
    return Served(key_for(_lasting_facts(entry))[:16], str(entry.get("owned_by")))


def _lasting_facts(entry: dict[str, Any]) -> dict[str, Any]:
    facts = {name: entry.get(name) for name in ("id", "root", "parent")}
    if isinstance(status := entry.get("status"), dict):
        # llama-server's router, which has `meta` only while the model happens to be loaded.
        arguments = status.get("args") or []
        facts["file"] = [value for flag, value in pairwise(arguments) if flag == "--model"]
    elif isinstance(meta := entry.get("meta"), dict):
        facts |= {name: meta.get(name) for name in WEIGHT_FACTS}
    if entry.get("owned_by") == OLLAMA:  # there this is when the model last changed
        facts["created"] = entry.get("created")
    return facts
