"""From a request to a local model's tokens, and the tokens that spell its labels."""

import datetime
import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from herdlib.base.text import well_formed
from herdlib.errors import HerdError
from herdlib.prompts import Request, Verb, chat, render

SLOT = "\x00prompt\x00"
# Some chat templates tell the model the date. With the real one, no result could be repeated.
TODAY = datetime.date(2026, 1, 1)
ASKS_THE_DATE = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


class Tokens:
    def __init__(
        self, name: str, tokenizer: Any, causal: bool, template_args: dict[str, Any]
    ) -> None:
        self.name, self.tokenizer, self.template_args = name, tokenizer, template_args
        self._is_chat = causal and bool(tokenizer.chat_template)
        self._frames: dict[tuple[str, ...], list[str]] = {}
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
        opening, *frames = self._chat_frame(tuple(message.role for message in messages))
        pieces = [(opening, False)]
        for message, frame in zip(messages, frames, strict=True):
            pieces += [(well_formed(message.content), True), (frame, False)]
        if not any(token in m.content for m in messages for token in self._special_tokens):
            pieces = [("".join(text for text, _ in pieces), False)]
        # The template has already written any start token.
        return [
            token
            for text, as_text in pieces
            for token in tokenizer(
                text, add_special_tokens=False, split_special_tokens=as_text
            ).input_ids
        ]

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

    def _chat_frame(self, roles: tuple[str, ...]) -> list[str]:
        """The template's own text: before the first message, and after each."""
        if roles not in self._frames:
            try:
                text = self.tokenizer.apply_chat_template(
                    [{"role": role, "content": SLOT} for role in roles],
                    tokenize=False,
                    add_generation_prompt=True,
                    chat_template=ASKS_THE_DATE.sub(
                        lambda call: repr(TODAY.strftime(call[2])),
                        self.tokenizer.get_chat_template(),
                    ),
                    **self.template_args,
                )
            except TemplateError:
                text = ""
            self._frames[roles] = text.split(SLOT)
        if len(self._frames[roles]) != len(roles) + 1:
            raise HerdError(
                f"The chat template of hf:{self.name} does not take these messages: "
                f"{', '.join(roles)}. Leave out the system prompt, or use another model."
            )
        return self._frames[roles]

    @cached_property
    def _special_tokens(self) -> list[str]:
        return [t.content for t in self.tokenizer.added_tokens_decoder.values() if t.special]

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
