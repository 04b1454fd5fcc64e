"""From a request to a local model's tokens, and the tokens that spell its labels."""

import datetime
import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.prompts import Message, Request, Verb, chat, render

# Lone surrogates, which no well-formed text holds. MARK follows each character of a message that
# could begin a special token, and no token spans a CUT.
MARK, CUT = "\ud800", "\ud801"
# gpt-oss's template ends here, before the header says whether reasoning or an answer follows.
OPEN_HEADER = "<|start|>assistant"
# Some chat templates tell the model the date. With the real one, no result could be repeated.
TODAY = datetime.date(2026, 1, 1)
ASKS_THE_DATE = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


class Tokens:
    def __init__(
        self, name: str, tokenizer: Any, causal: bool, template_args: dict[str, Any]
    ) -> None:
        self.name, self.tokenizer, self.template_args = name, tokenizer, template_args
        self._is_chat = causal and bool(tokenizer.chat_template)
        self._taken: set[tuple[str, ...]] = set()
        self._spelt: dict[str, list[int]] = {}
        if template_args and not self._is_chat:
            raise HerdError(f"hf:{name} has no chat template, so it takes no template arguments.")

    def encode(self, request: Request, verb: Verb = "read") -> list[int]:
        """The prompt's tokens. A special token that is spelt out in a message stays text."""
        tokenizer = self.tokenizer
        if not self._is_chat:
            prompt = well_formed(render(request, verb))
            for token in (token for token in self._special_tokens if token in prompt):
                if token in tokenizer.tokenize(token, split_special_tokens=True):
                    # T5's vocabulary spells "</s>" as the real end token, unless it is broken up.
                    prompt = prompt.replace(token, f"{token[0]} {token[1:]}")
            return list(tokenizer(prompt, split_special_tokens=True).input_ids)
        messages = chat(request, verb)
        self._check_roles(tuple(message.role for message in messages))
        # Templates move, trim and strip messages, so only the real ones give the right text.
        text = self._applied([m._replace(content=self._marked(m.content)) for m in messages])
        if text.endswith(OPEN_HEADER):
            text += self._rest_of_header
        if MARK in text:
            for token, marked in self._marked_tokens.items():
                text = text.replace(marked, token[0] + CUT + token[1:])
        pieces = text.replace(MARK, "").split(CUT)
        # The template has already written any start token.
        return [t for piece in pieces for t in tokenizer.encode(piece, add_special_tokens=False)]

    def of_labels(self, request: Request) -> list[tuple[int, int]]:
        """(option, token) for every token that spells one of the request's labels."""
        for label in request.labels:
            if not self._spellings(label):
                fewer = f"Keep to {sorted(request.labels).index(label)} options"
                raise HerdError(
                    f"Question {request.question.item} needs the label {label}, which "
                    f"hf:{self.name} cannot write as one token. "
                    f"{'Answer by letter' if request.words else fewer}, or use another model."
                )
        return [
            (option, token)
            for option, label in enumerate(request.labels)
            for token in self._spellings(label)
        ]

    def _check_roles(self, roles: tuple[Any, ...]) -> None:
        """Some templates refuse a system prompt, and some drop it or the history in silence."""
        if roles in self._taken:
            return
        messages = [Message(role, f"Message {n}.") for n, role in enumerate(roles)]
        text = self._applied(messages)
        if not all(message.content in text for message in messages):
            raise self._refusal(messages, "it leaves some out")
        self._taken.add(roles)

    def _applied(self, messages: list[Message]) -> str:
        try:
            text: str = self.tokenizer.apply_chat_template(
                [message._asdict() for message in messages],
                tokenize=False,
                add_generation_prompt=True,
                chat_template=self._template,
                **self.template_args,
            )
        except TemplateError as error:
            raise self._refusal(messages, str(error)) from error
        return text

    @cached_property
    def _rest_of_header(self) -> str:
        """As the template writes it for an earlier answer, so the model answers at once."""
        asked = Message("user", "Question.")
        text = self._applied([asked, Message("assistant", MARK), asked])
        return text.partition(MARK)[0].rpartition(OPEN_HEADER)[2]

    def _refusal(self, messages: list[Message], why: str) -> HerdError:
        roles = [message.role for message in messages]
        fix = "Leave out the system prompt" if "system" in roles else "Check its template_args"
        return HerdError(
            f"The chat template of hf:{self.name} does not take these messages: "
            f"{', '.join(roles)} ({why}). {fix}, or use another model."
        )

    @cached_property
    def _template(self) -> str:
        template = self.tokenizer.get_chat_template()
        return ASKS_THE_DATE.sub(lambda call: repr(TODAY.strftime(call[2])), template)

    def _marked(self, text: str) -> str:
        return self._openers.sub(rf"\g<0>{MARK}", well_formed(text))

    @cached_property
    def _openers(self) -> re.Pattern[str]:
        """Single characters, since a template that deletes some text may join the halves of a
        special token. Other tags that the template looks for, such as </think>, stay whole."""
        tags = set(re.findall(r"</?[\w:]+>", self._template)) - set(self._special_tokens)
        firsts = {"<", *(token[0] for token in self._special_tokens)}
        kept = "".join(f"(?!{tag})" for tag in tags)
        return re.compile(f"{kept}[{re.escape(''.join(firsts))}]")

    @cached_property
    def _marked_tokens(self) -> dict[str, str]:
        return {token: self._marked(token) for token in self._special_tokens}

    @cached_property
    def _special_tokens(self) -> list[str]:
        """With those that mark a role, which not every tokenizer flags as special."""
        added = self.tokenizer.added_tokens_decoder.values()
        return [t.content for t in added if t.special or re.match(r"<[|\uff5c]", t.content)]

    def _spellings(self, label: str) -> list[int]:
        """A label has none unless the tokenizer writes it as one token."""
        if label not in self._spelt:
            tokenizer = self.tokenizer
            written = [tokenizer.encode(t, add_special_tokens=False) for t in (label, f" {label}")]
            alike = self._by_ending[label] if any(len(tokens) == 1 for tokens in written) else []
            self._spelt[label] = [t for t in alike if tokenizer.decode([t]).strip() == label]
        return self._spelt[label]

    @cached_property
    def _by_ending(self) -> dict[str, list[int]]:
        """Each token under its piece, with and without the mark that may stand for a space."""
        found = defaultdict(list)
        for piece, token in sorted(self.tokenizer.get_vocab().items(), key=lambda entry: entry[1]):
            for ending in (piece, piece[1:]):
                found[ending].append(token)
        return found
