"""Lists of chat messages, as OpenAI, AutoGen, AG2, LangChain, ADK and Inspect write them."""

import json
import re
from collections import Counter
from typing import Any

from herdlib.tables.names import plain_name

_PROMPTS = ("user", "human")
_USERS = ("user", "human", "userproxy", "admin")
# With AutoGen's events and signals, and its copies of what an agent was told.
NO_REPLY = re.compile(
    r"system|developer|tool\w*|function\w*|ipython|remove|reasoning|thinking|thought|prompt"
    r"|\w*event|\w*(user|system|result|stop|handoff|summary)message"
)
_KNOWN = re.compile(r"user|human|system|assistant|ai|model|\w*message")
Message = dict[str, Any]


class Chat(list[Message]):
    """Only what agents replied. `prompt` opened the chat, and `skipped` counts the rest."""

    prompt = ""
    skipped = 0


def as_chat(entries: list[Any], is_one_agents: bool = False) -> Chat | None:
    """The replies in a list of messages, or None if it is some other list.

    Group chats pass an agent's reply to the others as a user's message with a name. That counts as
    a reply, except in a chat that `is_one_agents`.
    """
    if not all(isinstance(entry, dict) and _kind(_body(entry)) for entry in entries):
        return None
    bodies = list(map(_body, entries))
    if not any(_KNOWN.fullmatch(_kind(x)) and _content(x) is not None for x in bodies):
        return None
    bodies = bodies if is_one_agents else _once(bodies)
    messages = [(_kind(x), _speaker(x), x) for x in bodies if not NO_REPLY.fullmatch(_kind(x))]
    peers = {speaker for kind, speaker, x in messages[1:] if kind in _PROMPTS and x.get("name")}
    peers = set() if is_one_agents else peers - set(_USERS)
    chat, opener = Chat(), None
    for at, (kind, speaker, message) in enumerate(messages):
        # AG2 and AutoGen 0.2 name who gave the task, and may call that one the assistant.
        opens = at == 0 and peers and kind in ("user", "assistant")
        if opens or speaker in _USERS or (kind in _PROMPTS and speaker not in peers):
            chat.prompt = chat.prompt or text_in(_content(message))
            opener = speaker if opens else opener
        elif not calls_a_tool(message) and (_content(message) or speaker != opener):
            chat.append(message)
    chat.skipped = len(entries) - len(chat)
    return chat


def text_in(content: Any) -> str:
    """Of a list of parts, only the text: the others are thoughts, images and calls."""
    if isinstance(content, list):
        parts = (x if isinstance(x, dict) else {"text": x} for x in content)
        said = (x for x in parts if "text" in str(x.get("type") or "text") and not x.get("thought"))
        return "\n".join(str(x.get("text") or x.get("content") or "") for x in said)
    if isinstance(content, dict):  # a structured reply
        return json.dumps(content, ensure_ascii=False, default=str)
    return "" if content is None else str(content)


def calls_a_tool(message: Message) -> bool:
    parts = content if isinstance(content := _content(message), list) else []
    return any(
        x.get("type") in ("tool_use", "tool_call")
        or any(map(x.get, ("tool_calls", "function_call", "functionCall")))
        for x in [message, *parts]
        if isinstance(x, dict)
    )


def _once(messages: list[Message]) -> list[Message]:
    """In LangGraph, a subgraph hands back the whole chat so far, and `operator.add` appends it."""
    # An id that several messages share is that of their debate.
    uses = Counter(id for id, _ in {(str(x["id"]), str(x)) for x in messages if x.get("id")})
    kept, at = dict[Any, Message](), 0
    while at < len(messages):
        is_reopened = at and messages[at] == messages[0] and _kind(messages[0]) in _PROMPTS
        goes_on = messages[2 * at : 2 * at + 1] not in ([], messages[:1])  # or it was asked again
        if is_reopened and goes_on and messages[at : 2 * at] == messages[:at]:
            at *= 2
        else:
            id = str(messages[at].get("id"))
            kept.setdefault(id if uses[id] == 1 else at, messages[at])
            at += 1
    return list(kept.values())


def _body(message: Message) -> Message:
    """LangChain's serialisers wrap a message, and ADK's events do."""
    if "author" in message and isinstance(inner := message.get("content") or {}, dict):
        return message | {"role": inner.get("role", "event")}
    inner = message.get("kwargs") or message.get("data")
    return inner if isinstance(inner, dict) and "content" in inner else message


def _content(message: Message) -> Any:
    content = message.get("content", message.get("parts"))
    return content.get("parts", content) if isinstance(content, dict) else content


def _kind(message: Message) -> str:
    kind = message.get("role") or message.get("type")
    return plain_name(kind) if isinstance(kind, str) else ""


def _speaker(message: Message) -> str:
    return plain_name(str(message.get("name") or message.get("source") or ""))
