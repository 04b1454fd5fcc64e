"""Lists of chat messages, as OpenAI, AutoGen, AG2, LangChain, Google's ADK and Inspect write them."""

import json
from typing import Any

from herdlib.tables.names import plain_name

_PROMPTS = ("user", "human")
_NO_REPLIES = ("system", "developer", "tool", "function", "ipython", "remove")
_REPLIES = ("assistant", "ai", "model")
_USERS = ("user", "human", "userproxy", "admin")
# AutoGen's events and signals, and its copies of what an agent was told.
_NO_REPLY_ENDINGS = (
    *("event", "usermessage", "systemmessage", "resultmessage"),
    *("stopmessage", "handoffmessage", "toolcallsummarymessage"),
)
Message = dict[str, Any]


class Chat(list[Message]):
    """Only what agents replied. `prompt` opened the chat, and `skipped` counts the other messages."""

    prompt = ""
    skipped = 0


def as_chat(entries: list[Any], is_one_agents: bool = False, opened: bool = False) -> Chat | None:
    """The replies in a list of messages, or None if it is some other list.

    Group chats pass an agent's reply to the others as a user's message with a name. That counts as
    a reply, except in a chat that `is_one_agents`. If it is known to be `opened` by a prompt, the
    first message is no reply, whatever its role.
    """
    if not all(isinstance(entry, dict) and _kind(entry) for entry in entries):
        return None
    messages = [(_kind(x), _body(x)) for x in (entries if is_one_agents else _once(entries))]
    if not any(_is_known(kind) and {"content", "parts"} & x.keys() for kind, x in messages):
        return None
    messages = [
        (kind, x)
        for kind, x in messages
        if kind not in _NO_REPLIES and not kind.endswith(_NO_REPLY_ENDINGS)
    ]
    peers = [_speaker(x) for kind, x in messages[1:] if kind in _PROMPTS and _is_agent(x)]
    chat, opener = Chat(), None
    for at, (kind, message) in enumerate(messages):
        speaker, content = _speaker(message), message.get("content", message.get("parts"))
        if kind in _PROMPTS:
            goes_on = at > 0 or (kind == "human" and speaker in peers)
            is_reply = goes_on and _is_agent(message) and not is_one_agents
        else:  # AG2 and AutoGen 0.2 save a chat as its opener saw it, and call that the assistant
            opens = at == 0 and kind == "assistant" and speaker and (opened or peers)
            is_reply = speaker not in _USERS and (is_one_agents or not opens)
        if not is_reply and not chat.prompt:
            chat.prompt, opener = text_in(content), speaker or None
        elif is_reply and not calls_a_tool(message) and (content or speaker != opener):
            chat.append(message)
    chat.skipped = len(entries) - len(chat)
    return chat


def text_in(content: Any) -> str:
    """Of a list of parts, only the text: the others are thoughts, images and calls."""
    if isinstance(content, dict) and "parts" in content:
        content = content["parts"]
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text_of_part, content)))
    if isinstance(content, dict):  # a structured reply
        return json.dumps(content, ensure_ascii=False, default=str)
    return "" if content is None else str(content)


def _text_of_part(part: Any) -> str:
    if not isinstance(part, dict):
        return part if isinstance(part, str) else ""
    is_text = str(part.get("type") or "text").endswith("text") and not part.get("thought")
    return str(part.get("text") or part.get("content") or "") if is_text else ""


def _once(entries: list[Message]) -> list[Message]:
    """In LangGraph, a subgraph hands back the whole chat so far, and `operator.add` appends it."""
    kept, at = [], 0
    while at < len(entries):
        if at > 1 and entries[at] == entries[0] and entries[at : 2 * at] == entries[:at]:
            at *= 2
        else:
            kept.append(entries[at])
            at += 1
    ids = [str(_body(message).get("id")) for message in kept]
    by_id = dict(zip(ids, kept, strict=True))
    # An id that two messages share is that of their debate.
    return list(by_id.values()) if list(map(by_id.get, ids)) == kept and len(by_id) > 1 else kept


def _body(message: Message) -> Message:
    """LangChain's serialisers wrap a message."""
    inner = message.get("kwargs") or message.get("data")
    return inner if isinstance(inner, dict) and "content" in inner else message


def _kind(message: Message) -> str:
    body = _body(message)
    kind = body.get("role") or body.get("type")
    if not kind and "author" in body:  # an event of ADK's, which may only change the state
        kind = body["content"].get("role") if isinstance(body.get("content"), dict) else "event"
    return plain_name(kind) if isinstance(kind, str) else ""


def _is_known(kind: str) -> bool:
    return kind in _PROMPTS + _NO_REPLIES + _REPLIES or kind.endswith("message")


def _speaker(message: Message) -> str:
    return plain_name(str(message.get("name") or message.get("source") or ""))


def _is_agent(message: Message) -> bool:
    return bool(message.get("name")) and _speaker(message) not in _USERS


def calls_a_tool(message: Message) -> bool:
    content = message.get("content", message.get("parts"))
    parts = content.get("parts") if isinstance(content, dict) else content
    calls = ("tool_calls", "function_call", "functionCall")
    return any(
        isinstance(x, dict)
        and (any(map(x.get, calls)) or x.get("type") in ("tool_use", "tool_call"))
        for x in [message, *(parts if isinstance(parts, list) else ())]
    )
