"""For one list of answers: which field holds each role. What is not clear is asked."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import names
from herdlib.logs.chats import Chat
from herdlib.logs.fields import fixes, refusal, texts_of
from herdlib.logs.names import LISTS, NAMES, VAGUE, Chosen, best, called, is_named, plain
from herdlib.measures.turns import KEY, RUN
from herdlib.tables import Table
from herdlib.tables.nested import POSITION, Keyed, Level


class Layout:
    """`roles` has the fields of each role. Until it is complete, those are the user's, the agent's
    and the round's, which decide among several lists, and all that could be the answer.
    """

    def __init__(self, table: Table, level: Level, answers: list[str], chosen: Chosen) -> None:
        self.table, self.level, self.route, self.chosen = table, level, level.route, chosen
        self.depths = {name: at for at, x in enumerate(self.route) for name in x.columns}
        self.last, self.is_chat = len(self.route) - 1, Chat in level.kinds
        self.is_talk = self.is_chat or is_named(LISTS["round"], level.path)
        self.roles = {x: [z for y in chosen[x] for z in called(y, self.depths)] for x in chosen}
        self.roles["answer"] = answers
        self.roles.setdefault("round", self._rounds())
        self.roles.setdefault("agent", self._agents())
        if "round" not in chosen and self.of("agent"):
            # The place that tells the agents apart is no round, but another place of answers is.
            agents = self.route[self._depth("agent")].position
            lists = self._chats if self.is_chat else self._lists("answer")
            rest = [x.position for x in lists if Keyed not in x.kinds]
            self.roles["round"] = [x for x in self.of("round") or rest if x != agents]

    @cached_property
    def cells(self) -> pd.DataFrame:
        return texts_of(self.table, self.level)

    @property
    def has_rounds(self) -> bool:
        return self.is_talk or bool(self.of("round"))

    @property
    def debates(self) -> list[str]:
        """The places above both the agents and the rounds. A flat table has none."""
        return [x.position for x in self.route[: min(self._depth("agent"), self._depth("round"))]]

    def of(self, *roles: str) -> list[str]:
        return [name for role in roles for name in self.roles.get(role, ())]

    def unused(self, *patterns: str) -> list[str]:
        """The fields that have no role, or those of them with one of these names."""
        free = (x for level in self.route for x in level.fields if x not in self.of(*self.roles))
        return [name for name in free if not patterns or is_named("|".join(patterns), name)]

    def values(self, name: str) -> set[str]:
        return set(map(str, self.route[self.depths[name]].columns[name])) - {"None", ""}

    def varying(self, found: Iterable[str], within: Sequence[str] = ()) -> list[str]:
        return [name for name in found if not fixes(self.cells, within, name)]

    def differ(self, one: str, other: str) -> bool:
        pairs = self.cells[[one, other]].drop_duplicates().itertuples(index=False)
        return any(x and y and x != y for x, y in pairs)

    def refusal(self, cause: str) -> HerdError:
        if not self.has_rounds and any(
            is_named("|".join(VAGUE["agent"]), x) for x in self.of("agent")
        ):
            cause += (
                f" It has no rounds, and {self.of('agent')[0]} was taken for the agent. If the "
                "rows are one model's answers to scripted prompts, no group talked, and there is "
                "nothing to score."
            )
        return refusal(self.table, self.level, cause)

    def two_answers(self, one: str, other: str) -> HerdError:
        return self.refusal(
            f"has what look like answers in both {one} and {other}. Choose with --column "
            "answer=NAME. If they are two rounds, pass --column round=NAME for each, in order. "
            "If they are two agents, pass --column agent=NAME for each."
        )

    def complete(self) -> None:
        """Find the other roles. A line that sums up has no agent, and has no say in this."""
        everything, roles = self.cells, self.roles
        if not self.is_chat and (said := everything[self.of("agent")[0]] != "").any():
            self.cells = everything[said]
        for role in ("agent", "round", "condition", "trial", "item", "answer", "gold"):
            if role == "answer":
                roles[role] = self._answers()
            elif role in self.chosen:
                roles[role] = [self._one(role, called(x, self.depths)) for x in self.chosen[role]]
            elif found := self._candidates(role):
                roles[role] = [self._one(role, found)]
            elif role == "item":
                roles[role] = self._places_of_items()
        self.cells = everything

    def _depth(self, role: str) -> int:
        return max((self.depths[name] for name in self.of(role)), default=self.last)

    @property
    def _chats(self) -> list[Level]:
        return [x for x in self.route if x.path == self.level.path and self.is_chat]

    def _lists(self, role: str) -> list[Level]:
        """The lists that are named for a role, as `rounds` is."""
        return [x for x in self.route[1:] if is_named(LISTS[role], x.path)]

    def _place(self, role: str) -> list[str]:
        return [x.position for x in self._lists(role)[:1] if x.position not in self.of(*KEY)]

    def _rounds(self) -> list[str]:
        def counts(name: str) -> bool:
            if plain(name).startswith("message"):  # its id may be anything
                return all(map(str.isdecimal, self.values(name)))
            return len(self.values(name)) > (0 if plain(name).startswith("round") else 1)

        # Above a chat, or a list of rounds, a round is only the count of them.
        place = self._place("round")
        least = self.last if self.is_chat else min(map(self.depths.__getitem__, place), default=0)
        found = (x for x in self.unused(*NAMES["round"]) if self.depths[x] >= least)
        return best(NAMES["round"], filter(counts, found)) or place

    def _agents(self) -> list[str]:
        place, patterns = self._place("agent"), [*NAMES["agent"], *VAGUE["agent"]]
        homes = [self.last, *map(self.depths.get, place)]
        vague = (x for x in self.unused(*VAGUE["agent"]) if self.depths[x] in homes)
        found = [*self.unused(*NAMES["agent"]), *vague]
        several = best(patterns, (name for name in found if len(self.values(name)) > 1))
        if len(self._chats) > 1:  # as in Du et al.'s layout, a chat for each agent
            chats = [level.position for level in self.route[:-1]]
            return self.varying(several, chats) or chats[-1:]
        taken = [*self.of(*KEY), *self._place("item"), "entries.#"]
        free = [x for x in self.route if x.position not in taken]
        keys = [x.position for x in free if Keyed in x.kinds and not str(x.places[0]).isdigit()]
        seats = [x.position for x in self._lists("answer")[-1:] if x in free and self.of("round")]
        if names.SIBLINGS in self.level.path and self.last == 1:  # a wide sheet
            return best(patterns, self.unused()) or [POSITION]
        lone = [] if self.is_chat else best(patterns, found)
        return several or place or keys[-1:] or seats or lone

    def _candidates(self, role: str) -> list[str]:
        if role in ("agent", "round"):
            return self.of(role)
        if role == "gold":
            free = [x for x in self.depths if x not in self.of(*self.roles)]
            vague = [x for x in free if is_named("|".join(VAGUE[role]), x) and self._is_gold(x)]
            sure = best(
                NAMES[role],
                (x for x in free if is_named("|".join(NAMES[role]), x) and self.values(x)),
            )
            return sure or best(VAGUE[role], vague)
        found = [x for x in self.unused(*NAMES[role]) if (self.cells[x] != "").any()]
        if role != "item":
            return best(NAMES[role], found) or self._place(role)
        for name in self.unused(*VAGUE[role]):
            # An id may as well be a turn's, or an agent's.
            is_above = self.depths[name] < len(self.debates)
            is_shared = not self.debates and self.varying(self.of("agent"), [name])
            found += [name] if (is_above or is_shared) and self.values(name) else []
        patterns = [*NAMES[role], *VAGUE[role]]
        lone = [] if self._places_of_items() else best(patterns, found)
        return best(patterns, self.varying(found)) or lone

    def _places_of_items(self) -> list[str]:
        """Unless the rounds lie within them, a list's entries may as well be the rounds."""
        places = self.varying(self.debates, self.of("condition", "trial"))
        if self.has_rounds or not places:
            return places
        above = (x for x in self.unused() if self.depths[x] < len(self.debates))
        counts = self.varying(x for x in above if all(map(str.isdecimal, self.values(x))))
        may_be_rounds = any(self.varying(places, [name]) for name in counts)
        return [] if may_be_rounds else [x for x in places if x in (POSITION, *self._place("item"))]

    def _one(self, role: str, found: list[str]) -> str:
        """Fields that tell the same rows apart are as good as each other. A name beats an id."""
        first, *others = sorted(found, key=lambda x: role == "agent" and plain(x).endswith("id"))
        within = self.debates if role in ("agent", "round") else []
        for other in others:
            if self.varying([first], [*within, other]) or self.varying([other], [*within, first]):
                fix = f"Choose with --column {role}=NAME, by its whole path."
                raise self.refusal(f"has the {role} in both {first} and {other}. {fix}")
        return first

    def _answers(self) -> list[str]:
        """A parsed answer comes before an answer, and that before the reply that gave it."""
        found = [x for x in self.of("answer") if (self.cells[x] != "").any()] or self.of("answer")
        told = [x for name in self.chosen.get("answer", ()) for x in called(name, found)]
        # What is the same for a whole round is the gold, or the group's answer.
        own = self.varying(found, self.of(*RUN, "round")) if len(found) > 1 else found
        if sure := best(NAMES["answer"], own) or best(NAMES["answer"], found):
            is_groups = sure[0] not in own and is_named(names.DECISION, sure[0])
            found = sure + [x for x in own if is_groups or not is_named(names.USUAL, x)]
        else:
            found = [x for x in found if x in own or not is_named(names.REPLY, x)] or found
        found = told or found
        for at, name in enumerate(found):
            if other := next((x for x in found[:at] if self.differ(x, name)), None):
                raise self.two_answers(other, name)
        return found

    def _is_gold(self, name: str) -> bool:
        """An `answer` beside a round is the group's, and `judge.answer` is the judge's."""
        owner, depth = name.rpartition(".")[0], self.depths[name]
        is_own = owner == self.route[depth].path or is_named(names.QUESTION, owner)
        is_above = depth < max(len(self.debates), 1)
        is_fixed = self.values(name) and not self.varying([name], self.of(*RUN))
        if is_named("correct|key", name):  # it may as well be a mark, or an id
            given = self.values(self.of("answer")[0]) - {"True", "False", "0", "1", "yes", "no"}
            is_fixed = is_fixed and 2 * len(self.values(name) & given) > len(self.values(name))
        return bool(is_fixed) and ((is_own and is_above) or not is_named("answer|label", name))
