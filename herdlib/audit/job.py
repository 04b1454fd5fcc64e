"""From a user's options to the debates and their control: what to ask, its cost, and the run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from herdlib.audit.cases import labelled_cases
from herdlib.audit.options import AuditOptions
from herdlib.audit.panel import Panel
from herdlib.audit.remedies import remedies_for
from herdlib.audit.team import cases_for, read_debates, with_options_mixed
from herdlib.base.checking import checked_fields
from herdlib.base.context import Tally, current, within
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.experiments.loop import REPLY_TOKENS
from herdlib.logs.outcomes import outcomes_of
from herdlib.measures.turns import joined
from herdlib.models import Model, open_models
from herdlib.models.options import ModelOptions
from herdlib.models.plan import Cost, Plan
from herdlib.models.runs import one_run
from herdlib.models.team import Team, open_team
from herdlib.questions import Question, choose_questions, sample_questions
from herdlib.questions.selection import with_two_options

# Under 72 cases nothing can pass a limit of 0.05, so a low cap refuses and does not cut them.
FEWEST_CASES, MOST_CASES, FEWEST_IN_FULL = 72, 500, 30
SPARE = 0.02  # of the cap, for probes and retries
CAP_WITH_A_LIMIT = 15_000


@dataclass(frozen=True, eq=False)
class Run:
    """`log` has the debates and their control, and `tried` the debates under each remedy."""

    log: pd.DataFrame
    tried: Sequence[pd.DataFrame] = ()
    notes: Sequence[str] = ()
    cautions: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Job:
    """The `panel` debates or, beside a `team`, is the lone agent. `cases` are drawn from `pool`,
    and `questions` are the same as they are asked."""

    asked: AuditOptions
    panel: Panel | None
    team: Team | None
    pool: Sequence[Question]
    cases: Sequence[Question] = ()
    questions: Sequence[Question] = ()

    @classmethod
    def of(
        cls, members: Any, asked: AuditOptions, options: dict[str, Any], *, may_probe: bool
    ) -> "Job":
        """Unless it `may_probe`, a server that was never asked is taken to give logprobs."""
        pool = _pool(_listed(asked.questions), asked.labels)
        if sampled := checked_fields(ModelOptions, options, "model option").samples:
            notice("An audit takes one reply a turn, so it does not use --samples.")
            del options["samples"]
        with within(tally=current().tally or Tally()):  # one cap covers them all
            team = open_team(asked.team, **options) if asked.team else None
            models = _opened(_listed(members), asked, options)
        if not (team or models):
            raise HerdError("An audit needs a --model, or a --team.")
        panel = None
        if models:
            writes = sampled or asked.labels or asked.reasons or asked.history
            writes = writes or not all(_can_be_read(model, may_probe) for model in models)
            # A server's model may think at length first.
            served = [m.options.sample_tokens for m in models if m.spec.startswith("openai:")]
            usual = max(served, default=REPLY_TOKENS) if writes else None
            panel = Panel.of(models, asked, asked.reply_tokens or usual, may_probe)
        job = cls(asked, panel, team, pool)
        if asked.limit and options.get("max_calls") is None:
            for member in {*job.capped} - {x for x in _listed(members) if isinstance(x, Model)}:
                member.budget.limit = CAP_WITH_A_LIMIT
        cases = questions = sample_questions(pool, asked.limit or job._cases_within_the_cap())
        if asked.two_options:
            questions = with_two_options(cases)
            questions = list(map(with_options_mixed, questions)) if team else questions
        return replace(job, cases=cases, questions=questions)

    @property
    def models(self) -> Sequence[Model]:
        return self.panel.models if self.panel else ()

    @property
    def capped(self) -> list[Any]:
        """The models, and the team, that have a cap on calls."""
        members: list[Any] = [*self.models, *filter(None, [self.team])]
        return [member for member in members if member.budget.limit is not None]

    def calls_for(self, cases: int) -> int:
        """A cap that is enough for so many cases with their whole control."""
        return math.ceil(cases * sum(self._calls_a_case(self.panel)) / (1 - SPARE))

    def cost(self) -> Cost:
        """Until a team has run, its lone agent is taken to answer as the built-in panel would."""
        plan: Plan = {}
        if self.panel and not all(model.synthetic for model in self.models):
            stand_ins = {model: model.dry_run(plan) for model in self.models}
            panel = replace(self.panel, models=[stand_ins[model] for model in self.models])
            if not self.team:
                replace(self, panel=panel).run()
            elif self.asked.schedule != "together":
                self._lone_control(panel)
        own = [self.team.cost(cases_for(self.questions, self.asked))] if self.team else []
        return Cost.total([*plan.values(), *own])

    def run(self) -> Run:
        if self.team:
            return self._run_team(self.team)
        assert self.panel
        talk, first = self.panel.talk(self.questions), None
        if self.asked.schedule != "in turn":
            first = talk[talk["round"] == 0]
        control = self.panel.alone(self.questions, self._in_full(self.panel), first)
        talk = self.panel.judged(self.questions, talk)
        log = self.panel.as_a_log(joined([talk, *control]), self.questions)
        kept = [question for question in self.questions if question.item in set(log["item"])]
        panels = [remedy.panel for remedy in remedies_for(self.panel) if self.asked.remedies]
        return Run(log, [x.as_a_log(x.judged(kept, x.talk(kept)), kept) for x in panels])

    def _run_team(self, team: Team) -> Run:
        cases = cases_for(self.questions, self.asked)
        debates = team.debates(cases)
        try:
            turns, read = read_debates(cases, debates, self.questions, self.asked)
        except HerdError:
            with one_run() as this:
                this.finish()  # or the same unreadable debates would be resumed for ever
            raise
        found = outcomes_of(turns).debates
        if self.panel and not found["alone_first"].all():
            agents = int(found["answers_first"].max())
            rounds = max(1, math.ceil(found["answers"].max() / agents) - 1)
            shape = self.asked.model_copy(update={"agents": agents, "rounds": rounds})
            control = self._lone_control(replace(self.panel, options=shape))
            turns = pd.concat([turns, control.astype({"agent": str})], ignore_index=True)
        return Run(turns, (), read.notes, read.warnings)

    def _lone_control(self, panel: Panel) -> pd.DataFrame:
        as_the_team_sees_them = panel.options.model_copy(update={"two_options": False})
        panel = replace(panel, options=as_the_team_sees_them)
        turns = joined(panel.alone(self.questions, self._in_full(panel)))
        return panel.as_a_log(turns, self.questions)

    def _calls_a_case(self, panel: Panel | None) -> tuple[int, int]:
        """At most: for the debates and a vote with no talk, and for the rest of the control."""
        asked = panel.options if panel else self.asked
        alone = asked.agents if panel and (self.team or asked.schedule == "in turn") else 0
        talk = asked.agents * (asked.rounds + 1) + asked.judge
        if panel and asked.remedies:
            talk *= 1 + len(remedies_for(panel))
        rest = asked.agents * asked.rounds if panel else 0
        return asked.trials * ((1 if self.team else talk) + alone), asked.trials * rest

    @property
    def _room(self) -> float:
        return float(min((x.budget.limit for x in self.capped), default=math.inf)) * (1 - SPARE)

    def _cases_within_the_cap(self) -> int:
        needed, rest = self._calls_a_case(self.panel)
        fitting = min(MOST_CASES, (self._room - FEWEST_IN_FULL * rest) / needed)
        return max(FEWEST_CASES, int(fitting))

    def _in_full(self, panel: Panel) -> int:
        """The gate needs cases more than it needs the whole control, which gets what is left."""
        needed, rest = self._calls_a_case(panel)
        left = (self._room - len(self.questions) * needed) / rest
        return int(min(len(self.questions), max(FEWEST_IN_FULL, left)))


def _pool(sources: Sequence[Any], labels: Sequence[str]) -> list[Question]:
    """By default, the starter questions that have a right answer."""
    if labels:
        return labelled_cases(sources, labels)
    if sources:
        are_cases = all(isinstance(source, Question) for source in sources)
        return list(sources) if are_cases else choose_questions(sources)
    return [question for question in choose_questions(["starter"]) if question.gold is not None]


def _opened(members: Sequence[Any], asked: AuditOptions, options: Mapping[str, Any]) -> list[Model]:
    """A model for each member. One that is named twice is opened once, and takes two turns."""
    if len(members) > asked.agents - asked.adversary:
        raise HerdError(f"{len(members)} models need at least as many agents. Add agents.")
    members = [member.strip() if isinstance(member, str) else member for member in members]
    specs = list(dict.fromkeys(x for x in members if not isinstance(x, Model)))
    opened = dict(zip(specs, open_models(specs, asked.base_url, False, **options), strict=True))
    if asked.base_url and not any(model.spec.startswith("openai:") for model in opened.values()):
        raise HerdError("--base-url applies only to openai: models. Leave it out.")
    return [opened.get(member, member) for member in members]


def _can_be_read(model: Model, may_probe: bool) -> bool:
    gives_logprobs = getattr(model.backend, "gives_logprobs", None)
    return bool(gives_logprobs(may_probe)) if gives_logprobs else not model.only_writes


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
