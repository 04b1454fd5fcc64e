"""`audit_model`: from a model or a team, and the options of `herdlib audit`, to its result."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, Literal, overload

from herdlib.audit.findings import Audit
from herdlib.audit.job import Job
from herdlib.audit.options import AuditOptions
from herdlib.base.checking import checked_fields, unknown
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.logs.earlier import FORMAT_VERSION, EarlierAudit
from herdlib.logs.gate import Gate, gate_on
from herdlib.logs.score import Score
from herdlib.measures.bounded import among
from herdlib.models import Model
from herdlib.models.backend import NothingLive
from herdlib.models.function import Agent
from herdlib.models.options import ModelOptions
from herdlib.models.plan import Cost
from herdlib.models.runs import one_run
from herdlib.prompts import render
from herdlib.questions import credit
from herdlib.questions.selection import with_two_options
from herdlib.reports import summary
from herdlib.reports.result import Result
from herdlib.reports.scoring import earlier
from herdlib.reports.tables import ReportTable
from herdlib.reports.wording import counted
from herdlib.tables.writing import csv_text

FILE_NAME, DEBATES = "herd-audit.html", ".debates.csv"
Members = str | Agent | Model | Sequence[str | Agent | Model] | None


class AuditResult(Result[Audit]):
    def _beside(self, report: Path) -> dict[Path, bytes | str]:
        """The debates. Those of an earlier audit move, with their report, to a numbered name."""
        log, audit = report.with_suffix(DEBATES), self.details
        table = audit.run.log.drop(columns="option", errors="ignore")
        text = csv_text(table.assign(origin=str(audit.origin), format_version=FORMAT_VERSION))
        files: dict[Path, bytes | str] = {}
        if log.is_file() and (old := log.read_bytes()) != text.encode(errors="replace"):
            names = (report.with_suffix(f".{n}{report.suffix}") for n in count(1))
            kept = next(x for x in names if not (x.exists() or x.with_suffix(DEBATES).exists()))
            files = {kept.with_suffix(DEBATES): old}
            files |= {kept: report.read_bytes()} if report.is_file() else {}
            notice(f"The last audit is kept as {kept.name}, with its debates.")
        self.numbers["log"] = str(log)
        return files | {log: text}


@overload
def audit_model(
    model: Members = None, *, dry_run: Literal[False] = False, **options: Any
) -> AuditResult: ...
@overload
def audit_model(model: Members = None, *, dry_run: Literal[True], **options: Any) -> Cost: ...
def audit_model(
    model: Members = None, *, dry_run: bool = False, **options: Any
) -> AuditResult | Cost:
    """Measure what a group of `model` gains or loses by debate, and say what to deploy.

    `model` is a spec, a function from chat messages to a reply, an opened model, or a list of these
    for a mixed panel. `team` is a function from a case's text to the messages of your own debate.
    The options are the flags of `herdlib audit`, with underscores, and any model option.
    `questions` may be a DataFrame, `labels` a list, and `against` an earlier result's `numbers`.

    ``numbers["gate"]["verdict"]`` is "pass", "fail" or "cannot tell".
    With `dry_run`, nothing is asked, and the result is the cost: `calls` and `prompt_tokens`.
    """
    known = [*AuditOptions.model_fields, *ModelOptions.model_fields]
    for name in options.keys() - known:
        raise unknown("option", name, known)
    for_models = {name: options.pop(name) for name in options.keys() - AuditOptions.model_fields}
    asked = checked_fields(AuditOptions, options, "option")
    with one_run(gated=asked.limits.on_harm is not None) as this:
        job = Job.of(model, asked, for_models, may_probe=not dry_run)
        against, mismatch = _matched(earlier(asked.against), job)
        cost = job.cost()
        if dry_run:
            return cost
        if cost.calls:
            notice(f"This run needs {cost}.")
        for member in job.capped:
            member.budget.check(cost.calls)
        run = job.run()
    run = replace(run, cautions=[*mismatch, *run.cautions])
    return _result(Audit(job, run, against, this.asked + this.replayed, this.replayed))


def _matched(old: Score | EarlierAudit | None, job: Job) -> tuple[Any, list[str]]:
    """An earlier audit's cases are known by their text, wherever they have moved. Also warnings."""
    if not isinstance(old, EarlierAudit):
        return old, []
    found, warnings = old.renamed({(q.digest, q.gold): q.item for q in job.questions}), []
    if len(found.cases) < len(old.cases) and old.was_cut and not job.asked.two_options:
        either = [*with_two_options(job.cases), *job.questions]
        found = old.renamed({(q.digest, q.gold): q.item for q in either})
        warnings.append(
            f"{old.name} cut its cases to two options, and this audit keeps them all, which alone "
            "can explain a change. To compare like with like, pass --two-options."
        )
    if found.cases.empty:
        raise HerdError(
            f"This audit and {old.name} have no case in common. Give both the same --questions "
            "and --limit, and the same --labels or --two-options."
        )
    if (shared := found.cases.index.nunique()) < len(job.questions):
        warnings.append(
            f"Only {shared:,} of {len(job.questions):,} cases are in {old.name} with the same text "
            "and right answer. The comparison is on those."
        )
    return found, warnings


def _result(audit: Audit) -> AuditResult:
    score, numbers = audit.score, audit.summary()
    parts = [counted(numbers[f"{noun}s"], noun) for noun in ("agent", "round")]
    parts += _temperatures(audit)
    parts += [counted(numbers["questions"], "case"), counted(audit.job.asked.trials, "debate")]
    replayed = f" {audit.replayed:,} of {audit.replies:,} replies were replayed from the store."
    lines = [
        f"{audit.origin}. {', '.join(parts)} on each.{replayed if audit.replies else ''}",
        f"Is the debate worth its cost? {audit.worth['verdict'].capitalize()}. "
        + audit.worth["reason"],
        *summary.advice(score),
        *score.notes,
        *summary.findings(score),
        _remedy(audit),
    ]
    gate = _with_the_fix(gate_on(score, audit.job.asked.limits, audit.obstacle), audit)
    title = f"Will {'' if audit.job.team else 'a group of '}{audit.origin.name} herd?"
    extras = _tables(audit), _appendix(audit)
    return AuditResult(audit, score, title, FILE_NAME, numbers, lines, gate, *extras)


def _temperatures(audit: Audit) -> list[str]:
    if audit.temperature is not None:
        return [f"temperature {audit.temperature:g}"]
    return [
        f"{model.name} at {'its own temperature' if value is None else f'temperature {value:g}'}"
        for model, value in audit.temperatures.items()
    ]


def _with_the_fix(gate: Gate, audit: Audit) -> Gate:
    """With the flags that would settle it."""
    job = audit.job
    if gate.cause == "no control":
        flags, fix = "--model SPEC", "Add one of its agents as the control, with --model SPEC."
        if audit.score.schedule == "unknown":
            fix = f"If they were, add --schedule together. If not, a{fix[1:]}"
        return replace(gate, to_settle=flags, reason=f"{gate.reason} {fix}")
    if not gate.more_cases:
        return gate
    cases = len(job.questions) + gate.more_cases
    flags = f"{'--questions MORE_CASES ' if cases > len(job.pool) else ''}--limit {cases}"
    if _only_replays(job):
        reason = f"{gate.reason} A recording serves only what it holds: use a live model, with"
        return replace(gate, reason=f"{reason} {flags}.")
    flags += f" --max-calls {job.calls_for(cases)}" if job.capped else ""
    return replace(gate, to_settle=flags, reason=f"{gate.reason} Run it again with {flags}.")


def _only_replays(job: Job) -> bool:
    return any(isinstance(model.backend, NothingLive) for model in job.models)


def _remedy(audit: Audit) -> str:
    if audit.untried:
        names = "; ".join(x.change[0].lower() + x.change[1:] for x in audit.untried)
        where = " on a live model" if _only_replays(audit.job) else ""
        return f"Not measured, since they need new debates (--remedies runs them{where}): {names}."
    if not audit.remedies:
        return ""
    best, gain = audit.remedies[0], among(audit.remedies[0].gain, len(audit.remedies))
    if not gain.low > 0:
        return f"None of the {len(audit.remedies)} remedies that were measured clearly helps."
    effect = "gains" if best.accuracy.n else "lowers the lock-in by"
    return (
        f"Strongest remedy (measured): {best.change}. It {effect} {100 * gain.value:.1f} points "
        f"({100 * gain.low:.1f} to {100 * gain.high:.1f}). To copy: {best.to_copy}"
    )


def _tables(audit: Audit) -> list[ReportTable]:
    remedies = {x.change: {"Accuracy": x.accuracy, "Lock-in": x.lock_in} for x in audit.remedies}
    columns = {"Accuracy alone": "accuracy_alone", "Label mass": "label_mass"}
    columns |= {"Conformity": "conformity", "Bias": "bias"}
    models = {
        f"{model.name}\n{counted(len(audit.seats[model]), 'seat')}": {
            title: found[name] for title, name in columns.items()
        }
        for model, found in audit.models.items()
    }
    of_remedies = "What each change did in new debates. Lock-in is on wrong answers, given a gold."
    of_models = (
        "Label mass is the chance of an answer that can be read. Conformity and bias are Okawa's, "
        "for temperature 1 or a model's own. Bias is toward each case's first option."
    )
    return [
        ReportTable("Remedies", remedies, of_remedies),
        ReportTable("Models", models, of_models, ".2f"),
    ]


def _appendix(audit: Audit) -> dict[str, str]:
    job, log, prompt = audit.job, audit.run.log, ""
    question = next(q for q in job.questions if q.item not in audit.left_out)
    if job.panel and not (job.team or question.private or question.is_stub):
        first = log[(log["item"] == question.item) & (log["trial"] == 0)]
        request = job.panel.example(question, first[first["condition"] == "debate"])
        prompt = render(request, "write" if job.panel.reply_tokens else "read")
    remedies = [*audit.remedies, *audit.untried]
    credits = filter(None, map(credit, dict.fromkeys(q.source for q in job.questions)))
    return {
        "The remedies, to copy": "\n\n".join(f"# {x.change}\n{x.to_copy}" for x in remedies),
        "One of the prompts": prompt,
        "Where the questions come from": " ".join(credits),
    }
