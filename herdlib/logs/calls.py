"""Debates from traces, which hold every call of a model: Inspect's, and OpenTelemetry's."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any, NamedTuple

from herdlib.errors import HerdError
from herdlib.logs.chats import Message, calls_a_tool, text_in
from herdlib.tables import Table
from herdlib.tables.table import table_from_records

SHORTEST_QUOTE = 10
Span = dict[str, Any]


class Call(NamedTuple):
    """`told` is the text of all that the model was given."""

    start: float
    end: float
    agent: str
    told: str
    message: Message


def messages_of(calls: Sequence[Call]) -> list[Message]:
    """The replies in the order asked for, each with the schedule that the calls prove."""
    calls = sorted(calls, key=lambda call: call.start)
    replies = [x for x in calls if not calls_a_tool(x.message)]
    spoken, rounds = Counter[str](), []
    for call in replies:
        spoken[call.agent] += 1
        rounds.append((spoken[call.agent], call))
    found = {_schedule(a, b) for (one, a), (other, b) in pairwise(rounds) if one == other}
    schedule = found.pop() if len(found) == 1 else "unknown"
    return [
        x.message | {"role": "assistant", "agent": x.agent, "schedule": schedule} for x in calls
    ]


def _schedule(first: Call, second: Call) -> str:
    if second.start < first.end:
        return "together"
    reply = text_in(first.message["content"]).strip()
    is_quoted = len(reply) >= SHORTEST_QUOTE and second.told.count(reply) > first.told.count(reply)
    return "in turn" if is_quoted else "unknown"


def moment(time: str | int) -> float:
    """Seconds, from OTLP's nanoseconds or from a date."""
    text = str(time)
    return int(text) / 1e9 if text.isdecimal() else datetime.fromisoformat(text).timestamp()


def are_spans(table: Table) -> bool:
    return "resourceSpans" in table.columns or {"context", "parent_id"} <= set(table.columns)


def debates_in(table: Table) -> Table:
    """A debate for each trace. The attributes of its root, such as a gold, are its fields."""
    traces: dict[str, dict[str, Span]] = {}
    debates = []
    try:
        for span in (span for row in table.rows for span in _spans_in(row.cells)):
            traces.setdefault(span["context"]["trace_id"], {})[span["context"]["span_id"]] = span
        for name, trace in traces.items():
            roots = (x["attributes"] for x in trace.values() if x["parent_id"] not in trace)
            own = {key: x for root in roots for key, x in root.items() if "." not in key}
            if messages := messages_of(list(_calls_in(trace))):
                debates.append((f"trace {name}", own | {"messages": messages}))
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise HerdError(
            f"A span in {table.name} is not as OpenTelemetry writes them: {error}."
        ) from None
    if not any(len({x["agent"] for x in debate["messages"]}) > 1 for _, debate in debates):
        raise HerdError(
            f"No trace in {table.name} has the replies of two named agents. Record the content of "
            "messages, name each agent, and run each debate inside one span."
        )
    return table_from_records(table.name, debates)


def _spans_in(record: dict[str, Any]) -> Iterator[Span]:
    """As the SDK prints them, from that or from OTLP's JSON."""
    if "resourceSpans" not in record:
        yield record
    for scope in (x for each in record.get("resourceSpans", ()) for x in each["scopeSpans"]):
        for span in scope["spans"]:
            values = ((x["key"], x["value"]) for x in span.get("attributes", ()))
            yield {
                "context": {"trace_id": span["traceId"], "span_id": span["spanId"]},
                "parent_id": span.get("parentSpanId"),
                "name": span["name"],
                "start_time": span["startTimeUnixNano"],
                "end_time": span["endTimeUnixNano"],
                "attributes": {key: next(iter(typed.values()), None) for key, typed in values},
            }


def _calls_in(trace: dict[str, Span]) -> Iterator[Call]:
    for span in trace.values():
        facts = span["attributes"]
        told, said = _messages(facts, "input"), _messages(facts, "output")
        is_call = facts.get("gen_ai.operation.name") != "invoke_agent"
        if said and is_call and (agent := _agent_of(span, trace)):
            start, end = moment(span["start_time"]), moment(span["end_time"])
            yield Call(start, end, agent, "\n".join(x["content"] for x in told), said[0])


def _messages(facts: dict[str, Any], side: str) -> list[Message]:
    """GenAI's are one JSON text. OpenInference has an attribute for each part of each."""
    if listed := json.loads(facts.get(f"gen_ai.{side}.messages", "[]")):
        texts = (text_in(x.get("parts", x.get("content"))) for x in listed)
        return [
            {"content": y, "tool_calls": calls_a_tool(x)}
            for x, y in zip(listed, texts, strict=True)
        ]
    own = {key: x for key, x in facts.items() if key.startswith(f"llm.{side}_messages.")}
    text = "\n".join(x for key, x in own.items() if key.endswith((".content", ".text")))
    return [{"content": text, "tool_calls": any("tool_calls" in key for key in own)}] if own else []


def _agent_of(span: Span, trace: dict[str, Span]) -> str:
    """The nearest agent above a call, or LangGraph's node."""
    for _ in trace:  # so that a circle of parents ends
        facts = span["attributes"]
        metadata = json.loads(facts.get("metadata", "{}"))
        name = (
            facts.get("gen_ai.agent.name")
            or facts.get("agent.name")
            or metadata.get("lc_agent_name")
            or metadata.get("langgraph_node")
        )
        if name or facts.get("openinference.span.kind") == "AGENT":
            return str(name or span["name"])
        span = trace.get(span["parent_id"], span)
    return ""
