"""Inspect's logs. They hold each message several times, so only a sample's debate is kept."""

import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from herdlib.errors import HerdError
from herdlib.tables import Table, read_bytes
from herdlib.tables.json_records import VALUE_MARKS
from herdlib.tables.limits import check_bytes, check_shape
from herdlib.tables.table import table_from_records

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

_ATTACHMENT = "attachment://"


def read_eval(path: Path) -> Table:
    """A .eval file is a zip, with a JSON file for each sample."""
    data = read_bytes(path)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            # A sample that was run again is written again, under the same name.
            parts = {x.filename: x for x in archive.infolist() if x.filename.startswith("samples/")}
            check_bytes(str(path), sum(part.file_size for part in parts.values()), "unpacks to")
            marks = (sum(map(archive.read(name).count, VALUE_MARKS.encode())) for name in parts)
            check_shape(str(path), cells=sum(marks))
            samples = ((name, json.loads(archive.read(name))) for name in sorted(parts))
            return table_from_records(str(path), ((at, debate_of(x)) for at, x in samples))
    except (zipfile.BadZipFile, ZstdError, ValueError, EOFError, RuntimeError, OSError):
        raise HerdError(f"{path} is damaged, or is not a log of Inspect. Copy it again.") from None


def debate_of(sample: Any) -> dict[str, Any]:
    try:
        # `source` says whether a message was given or generated, and not who spoke.
        messages = [
            {key: value for key, value in message.items() if key != "source"}
            for message in sample["messages"]
            if message.get("source") != "input"
        ]
        replies = list(_replies_of_named_agents(sample))
        return {
            "item": sample["id"],
            "trial": sample["epoch"],
            "target": sample["target"],
            "messages": replies if len({reply["agent"] for reply in replies}) > 1 else messages,
            "metadata": sample.get("metadata"),
            "store": sample.get("store"),
        }
    except (KeyError, TypeError, AttributeError) as error:
        raise HerdError(
            f"A sample is not as Inspect writes them ({error}). Give the log as it was saved."
        ) from None


def _replies_of_named_agents(sample: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Each call of a model, named by the agent that made it or by the model's role."""
    attachments = sample.get("attachments") or {}

    def in_full(value: Any) -> Any:
        if isinstance(value, list):
            return [in_full(block.get("text", "")) for block in value]
        return attachments.get(value.removeprefix(_ATTACHMENT), value)

    agents: dict[str | None, str | None] = {}
    scoring: set[str | None] = set()
    for event in sample.get("events") or []:
        if event["event"] == "span_begin":
            parent, kind = event.get("parent_id"), event.get("type")
            agents[event["id"]] = event["name"] if kind == "agent" else agents.get(parent)
            if kind == "scorers" or parent in scoring:
                scoring.add(event["id"])
        elif event["event"] == "model" and event.get("span_id") not in scoring:
            agent = agents.get(event.get("span_id")) or event.get("role") or event["model"]
            for choice in event["output"]["choices"][:1]:
                message = choice["message"]
                reply = {
                    "role": "assistant",
                    "agent": agent,
                    "content": in_full(message["content"]),
                }
                yield reply | {"tool_calls": message.get("tool_calls")}
