"""Whether a server read a prompt whole. Some cut one that is too long and say nothing.

Ollama drops a chat's oldest messages, and then cuts what is left to its context or to half of it.
So a count of tokens proves nothing until the server has been seen to take that many more.
"""

import math
import threading
from collections.abc import Callable, Sequence

from herdlib.errors import HerdError
from herdlib.models.backend import TooLong
from herdlib.models.plan import CHARACTERS_PER_TOKEN
from herdlib.models.server.replies import Reply
from herdlib.parsing import without_thoughts
from herdlib.prompts import Message

# Tokenizers give each word a token at least. The margin allows for a few that join words.
FEWEST_TOKENS_PER_WORD = 0.9
FILLER, FEWEST_FILLER_WORDS, FEWEST_ADDED_WORDS = " word", 225, 16
TOKENS_AROUND_A_MESSAGE = 16
SMALLEST_CONTEXT = 2048  # Ollama's old default, and the least that any server is known to have
NEVER_CUT = ("llamacpp", "vllm")  # they refuse what is too long, as OpenAI does
CODES = ("7351", "9046")

# Asks a question of our own, for a short reply or a whole one. TooLong is the server's refusal.
Ask = Callable[[Sequence[Message], bool], Reply | TooLong]


def too_long_to_send(messages: Sequence[Message], context: int | None) -> TooLong | None:
    """An estimate, since the tokenizer is on the server. Bytes make it fair to other scripts."""
    tokens = round(sum(len(text.encode()) for _, text in messages) / CHARACTERS_PER_TOKEN)
    if context and tokens > context:
        return TooLong(f"about {tokens:,} tokens, over the limit of {context:,}")
    return None


class Room:
    """How much a server has been seen to read. It is never stored, since a restart may change it.

    `context` is the user's word for it. Threads may share it.
    """

    def __init__(self, name: str, context: int | None) -> None:
        self._name, self._context = name, context
        self._tokens = 0
        self._too_many_words = math.inf
        self._refuses = False
        self._lock = threading.Lock()

    def cut(
        self, messages: Sequence[Message], reply: Reply, probe_tokens: int, ask: Ask | None
    ) -> TooLong | None:
        """Why the reply cannot be used, or None if the whole prompt was read.

        With no `ask`, only plain signs of a cut count.
        """
        used = reply.prompt_tokens + reply.reply_tokens
        if self._context and used >= self._context:
            return TooLong(f"{used:,} tokens with the reply, and the limit is {self._context:,}")
        if reply.prompt_tokens in (0, probe_tokens):  # a placeholder, not a measurement
            if ask and not self._context:
                self._require_recall(_most_tokens(messages), ask)
            return None
        words = sum(len(text.split()) for _, text in messages)
        too_few = probe_tokens < reply.prompt_tokens < FEWEST_TOKENS_PER_WORD * words
        if not too_few and (
            not ask or self._has_room(messages, reply, ask) or _grows(messages, reply, ask)
        ):
            return None
        return TooLong(
            f"the server cut it to {reply.prompt_tokens:,} tokens, and needs a larger context"
        )

    def _has_room(self, messages: Sequence[Message], reply: Reply, ask: Ask) -> bool:
        """Room for twice as much, and for any earlier messages that it might have dropped."""
        earlier = _most_tokens([message for message in messages[:-1] if message.role != "system"])
        needed = reply.prompt_tokens + max(reply.prompt_tokens + 1, earlier, reply.reply_tokens)
        words = _filler_words(needed)
        with self._lock:
            if self._tokens < needed and words < self._too_many_words:
                found = ask([Message("user", f"{FILLER * words}\nSay OK.")], False)
                if isinstance(found, TooLong):
                    self._refuses = True
                else:
                    self._tokens = max(self._tokens, found.prompt_tokens)
                if self._tokens < needed:
                    self._too_many_words = words
        return self._tokens >= needed or (self._refuses and not earlier)

    def _require_recall(self, needed: int, ask: Ask) -> None:
        """With no counts to go by, the model must repeat the start and middle of a longer text."""
        with self._lock:
            if needed <= max(self._tokens, SMALLEST_CONTEXT):
                return
            if (words := _filler_words(needed)) < self._too_many_words:
                text = "".join(f"Remember {code}.{FILLER * (words // 2)}\n" for code in CODES)
                found = ask([Message("user", f"{text}Which two numbers did I give you?")], True)
                said = "" if isinstance(found, TooLong) else without_thoughts(found.text)
                if all(code in said for code in CODES):
                    self._tokens = words
                    return
                self._too_many_words = words
        raise HerdError(
            f"{self._name} may cut long prompts: its server counts no tokens, and it could not "
            f"repeat the start of {words:,} words. Give the size of its context in tokens, as in "
            "--model-option context=4096."
        )


def _grows(messages: Sequence[Message], reply: Reply, ask: Ask) -> bool:
    """Add words to the message that would be dropped first. If the count grows, nothing was."""
    added = max(FEWEST_ADDED_WORDS, reply.reply_tokens)
    first = next(place for place, message in enumerate(messages) if message.role != "system")
    longer = list(messages)
    longer[first] = Message("user", messages[first].content + FILLER * added)
    found = ask(longer, False)
    if isinstance(found, TooLong):  # it refuses what does not fit, and it took the prompt
        return True
    return found.prompt_tokens - reply.prompt_tokens >= FEWEST_TOKENS_PER_WORD * added


def _most_tokens(messages: Sequence[Message]) -> int:
    return sum(len(text.encode()) + TOKENS_AROUND_A_MESSAGE for _, text in messages)


def _filler_words(tokens: int) -> int:
    """Sizes double, so few are tried, and each falls just short of a usual context."""
    return FEWEST_FILLER_WORDS << max(0, math.ceil(math.log2(tokens / FEWEST_FILLER_WORDS)))
