"""Debates from OpenTelemetry's spans, in the conventions of GenAI or of OpenInference."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from herdlib.errors import HerdError
from herdlib.logs.chats import Message, calls_a_tool, text_in
from herdlib.tables import Table
from herdlib.tables.table import table_from_records

Span = dict[str, Any]


def debates_in(table: Table) -> Table:
    """A debate for each trace. The attributes of its root, such as a gold, are its fields."""
    traces: dict[str, dict[str, Span]] = {}
    try:
        for span in (span for row in table.rows for span in _spans_in(row.cells)):
            traces.setdefault(span["context"]["trace_id"], {})[span["context"]["span_id"]] = span
        debates = {f"trace {name}": _debate(trace) for name, trace in traces.items()}
    except (KeyError, TypeError, AttributeError, ValueError):
        raise HerdError(f"A span in {table.name} is damaged. Export the spans again.") from None
    if not any(len({x["agent"] for x in debate["messages"]}) > 1 for debate in debates.values()):
        raise HerdError(
            f"No trace in {table.name} has the replies of two named agents. Record the content of "
            "messages, name each agent, and run each debate inside one span."
        )
    return table_from_records(table.name, debates.items())


def _spans_in(record: dict[str, Any]) -> Iterator[Span]:
    """As the SDK prints them, from that or from OTLP's JSON."""
    if "resourceSpans" not in record:
        yield record
    for scope in (x for each in record.get("resourceSpans", ()) for x in each["scopeSpans"]):
        for span in scope["spans"]:
            typed = ((x["key"], x["value"]) for x in span.get("attributes", ()))
            yield {
                "context": {"trace_id": span["traceId"], "span_id": span["spanId"]},
                "parent_id": span.get("parentSpanId"),
                "start_time": int(span["startTimeUnixNano"]),
                "end_time": int(span["endTimeUnixNano"]),
                "attributes": {key: value for key, x in typed for value in x.values()},
            }


def _debate(trace: dict[str, Span]) -> dict[str, Any]:
    """Agents answered together if every call of a round began before any had ended."""
    messages, spoken, rounds = [], Counter[str](), dict[int, list[Span]]()
    for span in sorted(trace.values(), key=lambda span: span["start_time"]):
        if (reply := _reply(span["attributes"])) and (agent := _agent(span, trace)):
            messages.append({"role": "assistant", "agent": agent, "content": reply})
            spoken[agent] += 1
            rounds.setdefault(spoken[agent], []).append(span)
    most = max(spoken.values(), default=0)
    voters = sum(count > 1 or most == 1 for count in spoken.values())  # a judge comes later
    panels = (spans[:voters] for spans in rounds.values())
    together = all(x[-1]["start_time"] < min(y["end_time"] for y in x) for x in panels)
    roots = (x["attributes"] for x in trace.values() if x["parent_id"] not in trace)
    own = {key: value for root in roots for key, value in root.items() if "." not in key}
    return {"schedule": "together" if together else ""} | own | {"messages": messages}


def _reply(attributes: dict[str, Any]) -> str:
    """GenAI's messages are one JSON text. OpenInference has an attribute for each part of each."""
    output: list[Message] = json.loads(attributes.get("gen_ai.output.messages", "[]"))
    if output and attributes.get("gen_ai.operation.name") != "invoke_agent":
        content = output[0].get("parts", output[0].get("content"))
        return "" if calls_a_tool(output[0]) else text_in(content)
    parts = {key: x for key, x in attributes.items() if key.startswith("llm.output_messages.0.")}
    texts = [text for key, text in parts.items() if key.endswith((".content", ".text"))]
    return "" if any("tool_calls" in key for key in parts) else "\n".join(texts)


def _agent(span: Span, trace: dict[str, Span]) -> str:
    """The nearest agent above a call, or LangGraph's node."""
    for _ in trace:  # so that a circle of parents ends
        facts = span["attributes"] | json.loads(span["attributes"].get("metadata", "{}"))
        for key in ("gen_ai.agent.name", "agent.name", "lc_agent_name", "langgraph_node"):
            if facts.get(key):
                return str(facts[key])
        span = trace.get(span["parent_id"], span)
    return ""
