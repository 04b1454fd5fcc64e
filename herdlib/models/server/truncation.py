"""Signs that a prompt does not fit, for servers that cut it and say nothing, as Ollama does."""

from herdlib.models.backend import TooLong
from herdlib.models.plan import CHARACTERS_PER_TOKEN
from herdlib.models.server.replies import Reply

# Tokenizers give each word a token at least. The margin allows for a few that join words.
FEWEST_TOKENS_PER_WORD = 0.9


def too_long_to_send(prompt: str, context: int | None) -> TooLong | None:
    """An estimate, since the tokenizer is on the server. Bytes make it fair to other scripts."""
    tokens = round(len(prompt.encode()) / CHARACTERS_PER_TOKEN)
    if context and tokens > context:
        return TooLong(f"about {tokens:,} tokens, over the limit of {context:,}")
    return None


def was_cut(prompt: str, reply: Reply, context: int | None, probe_tokens: int) -> TooLong | None:
    """Judge by the server's own count of tokens."""
    used, words = reply.prompt_tokens + reply.reply_tokens, len(prompt.split())
    if context and used >= context:
        return TooLong(f"{used:,} tokens with the reply, and the limit is {context:,}")
    # A count no larger than the short probe's is a placeholder, not a measurement.
    if probe_tokens < reply.prompt_tokens < FEWEST_TOKENS_PER_WORD * words:
        return TooLong(f"the server cut {words:,} words to {reply.prompt_tokens:,} tokens")
    return None
