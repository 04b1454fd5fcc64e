"""The options of `herdlib audit`, checked before any call."""

import os
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    field_validator,
    model_validator,
)

from herdlib.audit.cases import checked_labels
from herdlib.base.progress import notice
from herdlib.errors import HerdError
from herdlib.experiments.debate import Share
from herdlib.experiments.design import Schedule
from herdlib.experiments.topologies import Shape
from herdlib.logs.gate import Limits
from herdlib.prompts import TEMPLATE_SLOT, Format
from herdlib.tables import decode, read_bytes

LONGEST_PROMPT = 100_000
# Prose may mention a file. A path is one word, and Chinese has no spaces to tell its prose by.
PATH = re.compile(r"(?!/\w+$)[^\s{}\u3000-\u9fff]*([/\\][^\s{}]+|\.[a-z]{2,5})", re.IGNORECASE)
FILE_NAME = re.compile(r"[^\n{}]{1,255}\.(txt|md|j2|jinja2?|prompt|te?mpl)", re.IGNORECASE)
JINJA_SLOT = re.compile(r"\{\{ *(question|options|peers) *\}\}")
OF_THE_BUILT_IN_DEBATE = (
    "format", "reasons", "history", "topology", "share", "judge", "adversary", "remedies",
)  # fmt: skip


class AuditOptions(BaseModel):
    """See "Audit a panel" in the manual. A `template` with no slots is a rubric."""

    model_config = ConfigDict(allow_inf_nan=False)

    team: Any = None
    base_url: str | None = None
    questions: Any = None
    limit: PositiveInt | None = None
    trials: Annotated[int, Field(ge=1, le=10_000)] = 1
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    labels: Annotated[tuple[str, ...], BeforeValidator(checked_labels)] = ()
    all_options: bool = False
    two_options: bool = False
    against: Any = None
    remedies: bool = False
    max_harm: float | None = None
    max_lock_in: float | None = None
    max_harmful_flips: float | None = None
    conclusive: bool = True

    agents: Annotated[int, Field(ge=2, le=40)] = 5
    rounds: Annotated[int, Field(ge=1, le=200)] = 3
    temperature: Annotated[float, Field(ge=0, le=1000)] | None = None
    format: Format = "letters"
    system_prompt: str | None = None
    template: str | None = None
    reply_tokens: PositiveInt | None = None
    schedule: Schedule | None = None
    share: Share = "verdicts"
    topology: Shape = "all-to-all"
    reasons: bool = False
    history: bool = False
    judge: bool = False
    adversary: bool = False

    @property
    def limits(self) -> Limits:
        return Limits(self.max_harm, self.max_lock_in, self.max_harmful_flips, self.conclusive)

    @field_validator("schedule", mode="before")
    @classmethod
    def _as_the_flag_spells_it(cls, given: Any) -> Any:
        return "in turn" if given == "in-turn" else given

    @field_validator("system_prompt", "template", mode="before")
    @classmethod
    def _from_a_file(cls, given: Any, about: Any) -> Any:
        if not isinstance(given, str | Path):
            return given
        text = text_or_file(given, about.field_name.replace("_", " "))
        return JINJA_SLOT.sub(r"{\1}", text) if about.field_name == "template" else text

    @model_validator(mode="after")
    def _go_together(self) -> "AuditOptions":
        slots = set(TEMPLATE_SLOT.findall(self.template or ""))
        # A prompt for fixed labels may spell them out itself, and a lone agent has no peers.
        spared = {"options": self.labels, "peers": self.team}
        needed = {"question", *(slot for slot, why in spared.items() if not why)}
        if slots and needed - slots:
            raise HerdError(
                f"The template has no {{{min(needed - slots)}}}. Give it {{question}}, {{options}} "
                "and {peers}, or give a rubric with none of them."
            )
        if self.two_options and (self.all_options or self.labels):
            raise HerdError("--labels and --all-options keep every option. Drop --two-options.")
        if self.adversary and self.agents < 3:
            raise HerdError("An adversary needs two others to work on. Give at least 3 agents.")
        own = self.model_dump(include=set(OF_THE_BUILT_IN_DEBATE), exclude_defaults=True)
        if self.team and own:
            raise HerdError(f"--{min(own)} is for the built-in debate. Leave it out with --team.")
        self.reasons |= self.format == "reason"  # the reasons are the peers' own replies
        return self


def text_or_file(given: str | Path, name: str) -> str:
    """The contents of the file that `given` names, or else `given` itself."""
    if isinstance(given, Path) or os.path.isfile(os.path.expanduser(given)):  # noqa: PTH111, PTH113 (never raise)
        given = decode(str(given), read_bytes(Path(given).expanduser()))
    elif PATH.fullmatch(given) or _is_in_a_folder(given):
        raise HerdError(f"There is no file {given} for the {name}. Check the path.")
    elif FILE_NAME.fullmatch(given):
        notice(f"The {name} was taken as text, since there is no file called “{given}”.")
    if not 0 < len(given.strip()) <= LONGEST_PROMPT:
        raise HerdError(f"The {name} must have from 1 to {LONGEST_PROMPT:,} characters.")
    return given.replace("\r\n", "\n").strip()


def _is_in_a_folder(given: str) -> bool:
    """Whether it ends as a prompt's file does, and begins with a folder that exists."""
    folder = os.path.dirname(os.path.expanduser(given)).rstrip("/")  # noqa: PTH111, PTH120 (never raise)
    return bool(FILE_NAME.fullmatch(given)) and os.path.isdir(folder)  # noqa: PTH112
