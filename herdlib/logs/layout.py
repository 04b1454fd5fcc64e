"""For one list of answers: which field holds each role. What is not clear is asked."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd

from herdlib.errors import HerdError
from herdlib.logs import names
from herdlib.logs.chats import Chat
from herdlib.logs.fields import fixes, refusal, texts_of
from herdlib.logs.names import LISTS, NAMES, VAGUE, Chosen, best, called, is_named, plain
from herdlib.measures.turns import RUN
from herdlib.tables import Table
from herdlib.tables.nested import POSITION, Keyed, Level


class Layout:
    """`roles` has the fields of each role. At first those are only the agent's and the round's,
    which decide among several lists, and every field that could be the answer.
    """

    def __init__(self, table: Table, level: Level, answers: list[str], chosen: Chosen) -> None:
        self.table, self.level, self.route, self.chosen = table, level, level.route, chosen
        self.depths = {name: at for at, x in enumerate(self.route) for name in x.columns}
        self.last, self.is_chat = len(self.route) - 1, Chat in level.kinds
        self.roles = {x: [z for y in chosen[x] for z in called(y, self.depths)] for x in chosen}
        self.roles["answer"] = answers
        self.lacks = [(x, y) for x in chosen for y in chosen[x] if not called(y, self.depths)]
        self.lacks = [(role, name) for role, name in self.lacks if role != "answer"]
        self.roles.setdefault("round", self._rounds())
        self.roles.setdefault("agent", self._agents())
        if "round" not in chosen and self.of("agent"):
            is_own = self._depth("agent") == self.last
            if is_own and self.of("round") == [level.position]:
                self.roles["round"] = []  # the list's entries are speaking turns
            elif not self.of("round") and (self._lists_answers or (self.is_chat and not is_own)):
                # In a list of answers, the place that is not the agent's is the round's.
                own = (x for x in self.route if x.path == level.path and Keyed not in x.kinds)
                rest = [x.position for x in own if self.depths[x.position] != self._depth("agent")]
                self.roles["round"] = rest[-1:]

    @cached_property
    def cells(self) -> pd.DataFrame:
        return texts_of(self.table, self.level)

    @property
    def is_talk(self) -> bool:
        return self.is_chat or is_named(LISTS["round"], self.level.path)

    @property
    def has_rounds(self) -> bool:
        return self.is_talk or bool(self.of("round"))

    @property
    def debates(self) -> list[str]:
        """The places above both the agents and the rounds. A flat table has none."""
        return [x.position for x in self.route[: min(self._depth("agent"), self._depth("round"))]]

    def of(self, *roles: str) -> list[str]:
        return [name for role in roles for name in self.roles.get(role, ())]

    def unused(self) -> list[str]:
        return [x for level in self.route for x in level.fields if x not in self.of(*self.roles)]

    def varying(self, found: Iterable[str], within: Sequence[str] = ()) -> list[str]:
        return [name for name in found if not fixes(self.cells, within, name)]

    def refusal(self, cause: str) -> HerdError:
        return refusal(self.table, self.level, cause)

    def two_answers(self, one: str, other: str) -> HerdError:
        return self.refusal(
            f"has what look like answers in both {one} and {other}. Choose with --column "
            "answer=NAME. If two fields are rounds, or agents, give --column round=NAME, or "
            "--column agent=NAME, for each."
        )

    def complete(self) -> None:
        """Find the other roles. A line that sums up has no agent, and has no say in this."""
        everything, agent = self.cells, self.of("agent")[0]
        if not self.is_chat and (said := everything[agent] != "").any():
            self.cells = everything[said]
        for role in ("agent", "round", *(x for x in self.chosen if x in (*RUN, "gold"))):
            self.roles[role] = self._chosen(role) if role in self.chosen else self._one(role)
        chats = [x.position for x in self.route[:-1]]
        if self.is_chat and self._depth("round") < self.last and "round" not in self.chosen:
            if self.cells.duplicated([*chats, *self.of("agent")]).any():
                self.roles["round"] = []  # above a whole debate, that is the count of its rounds
        for role in ("condition", "trial"):
            if role not in self.chosen:
                self.roles[role] = best(NAMES[role], self._filled()) or self._listed(role)
                self.roles[role] = self._one(role)
        if "item" not in self.chosen:
            self.roles["item"] = self._items()
        if self.has_rounds and "key" in self.unused() and self.varying(["key"], self.of("item")):
            self.roles["condition"] += ["key"]  # {"before": debates, "after": debates}
        self.roles["answer"] = self._answers()
        if "gold" not in self.chosen:
            self.roles["gold"] = self._golds(everything)
            self.roles["gold"] = self._one("gold")
        self.cells = everything

    @property
    def _lists_answers(self) -> bool:
        return bool(self.last) and is_named(LISTS["answer"], self.level.path)

    def _depth(self, role: str) -> int:
        return max((self.depths[name] for name in self.of(role)), default=self.last)

    def _filled(self) -> list[str]:
        return [name for name in self.unused() if (self.cells[name] != "").any()]

    def values(self, name: str) -> set[str]:
        return set(map(str, set(self.route[self.depths[name]].fields[name]) - {None, ""}))

    def _listed(self, role: str) -> list[str]:
        """The place in a list that is named for a role, as `rounds` is."""
        outer = (x for x in self.route if x.parent and x.parent.path != x.path)
        found = [x.position for x in outer if is_named(LISTS[role], x.path)]
        return [place for place in found if place not in self.of(*self.roles)][:1]

    def _rounds(self) -> list[str]:
        def counts(name: str) -> bool:
            if plain(name).startswith("message"):  # its id may be anything
                return all(map(str.isdecimal, self.values(name)))
            return len(self.values(name)) > (0 if plain(name).startswith("round") else 1)

        listed = self._listed("round")
        least = min((self.depths[x] for x in listed if x != self.level.position), default=0)
        patterns = [*NAMES["round"], *(() if self.is_chat or listed else VAGUE["round"])]
        found = (x for x in self.unused() if is_named("|".join(patterns), x))
        return best(patterns, (x for x in found if self.depths[x] >= least and counts(x))) or listed

    def _agents(self) -> list[str]:
        listed, patterns = self._listed("agent"), [*NAMES["agent"], *VAGUE["agent"]]
        homes = [self.last, *map(self.depths.get, listed)]
        found = [
            name
            for name in self.unused()
            if is_named("|".join(patterns if self.depths[name] in homes else NAMES["agent"]), name)
        ]
        several = best(patterns, (name for name in found if len(self.values(name)) > 1))
        if self.is_chat and self.route[-2].path == self.level.path:
            # As in Du et al.'s layout, a list of chats has one for each agent.
            chats = [level.position for level in self.route[:-1]]
            return self.varying(several, chats) or chats[-1:]
        taken = self.of(*self.roles) + self._listed("item")
        keyed = [
            x.position for x in self.route if Keyed in x.kinds and not str(x.places[0]).isdigit()
        ]
        if places := several or listed or [x for x in keyed if x not in taken][-1:]:
            return places
        if self.of("round") and self._lists_answers and self.level.position not in taken:
            return [self.level.position]
        if names.SIBLINGS in self.level.path and self.last == 1:
            return best(patterns, self.unused()) or [POSITION]  # a wide sheet
        return [] if self.is_chat else best(patterns, filter(self.values, found))

    def _chosen(self, role: str) -> list[str]:
        found = [called(name, self.depths) for name in self.chosen[role]]
        for first, *others in found:
            if other := next((x for x in others if self.differ(first, x)), None):
                raise self.refusal(f"has both {first} and {other}. Give the {role}'s whole path.")
        return [first for first, *_ in found]

    def differ(self, one: str, other: str) -> bool:
        pairs = self.cells[[one, other]].drop_duplicates().itertuples(index=False)
        return any(x and y and x != y for x, y in pairs)

    def _one(self, role: str) -> list[str]:
        """Of several fields, one that tells apart all that the others do. A name beats an id."""
        found = sorted(self.of(role), key=lambda x: role == "agent" and plain(x).endswith("id"))
        within = self.debates if role in ("agent", "round") else []
        for name in found:
            if not self.varying(set(found) - {name}, [*within, name]):
                return [name]
        if found:
            fix = f"Choose with --column {role}=NAME."
            raise self.refusal(f"has the {role} in both {found[0]} and {found[1]}. {fix}")
        return []

    def _items(self) -> list[str]:
        def names_debates(name: str) -> bool:
            if name == "key" and not self.has_rounds:  # such keys may be stages, or models
                return all(re.search(r"[\d ]", key) for key in self.values(name))
            if self.debates:
                return self.depths[name] < len(self.debates)
            return bool(self.varying(self.of("agent"), [name]))  # and is no student's own id

        found = [
            name
            for name in self._filled()
            if is_named("|".join(NAMES["item"]), name)
            or (is_named("|".join(VAGUE["item"]), name) and names_debates(name))
        ]
        patterns = [*NAMES["item"], *VAGUE["item"]]
        self.roles["item"] = best(patterns, self.varying(found))
        places = self.varying(self.debates, self.of("condition", "trial"))
        # A list with an unknown name may as well hold the rounds of one debate.
        if not self.has_rounds:
            listed = [*self._listed("item"), *([] if "key" in self.depths else [POSITION])]
            places = [x for x in places if x in listed]
        return self._one("item") or places or best(patterns, found)[:1]

    def _answers(self) -> list[str]:
        """A parsed answer comes before an answer, and that before the reply that it was cut from."""
        found = [x for x in self.of("answer") if (self.cells[x] != "").any()] or self.of("answer")
        told = [x for name in self.chosen.get("answer", ()) for x in called(name, found)]
        rounds = self.of(*RUN, "round")
        # What is the same for a whole round is the gold, or the group's answer.
        own = self.varying(found, rounds) if len(found) > 1 else found
        sure = best(NAMES["answer"], own) or best(NAMES["answer"], found)
        if sure:
            others = [x for x in own if not is_named(names.ANSWER + "|" + names.REPLY, x)]
            found = sure + [x for x in others if is_named(names.OTHER_ANSWER, x)]
        else:
            found = [x for x in found if x in own or not is_named(names.REPLY, x)] or found
        found = told or found
        for at, name in enumerate(found):
            if other := next((x for x in found[:at] if self.differ(x, name)), None):
                raise self.two_answers(other, name)
        return found

    def _golds(self, everything: pd.DataFrame) -> list[str]:
        def is_gold(name: str) -> bool:
            if is_named("answer|label", name):
                # Beside a round it is the group's, and in `judge.answer` the judge's.
                owner, depth = name.rpartition(".")[0], self.depths[name]
                if owner != self.route[depth].path and not is_named(names.QUESTION, owner):
                    return False
                if depth >= max(len(self.debates), 1) and names.SIBLINGS not in self.level.path:
                    return False
            return fixes(self.cells, self.of(*RUN), name)

        free = [
            x for x in self.depths if x not in self.of(*self.roles) and (everything[x] != "").any()
        ]
        vague = (x for x in free if is_named("|".join(VAGUE["gold"]), x) and is_gold(x))
        return best(NAMES["gold"], free) or best(VAGUE["gold"], vague)
