"""`json`: a reply asked for with a JSON schema is valid against it, streamed and not."""

from __future__ import annotations

import json
from typing import Any

from ...core.replies import Reply
from ...grading.json_values import schema_violation
from ...models.engine.faults import Fault
from ..finding import Example, Finding, combined
from ..prompts import WITH_SCHEMAS
from ..server import Server, is_refusal
from ..store import Probe
from .streaming import streamed_alike

_OBJECT = 64  # tokens
_FIX = "Check the server's structured-output back end, and that it starts after the reasoning."


async def check(server: Server) -> Finding:
    model = server.entry.model
    if not model.chat or not model.takes_tools or "response_format" in model.lacks_parameters:
        return Finding("skipped", "This model's protocol has no `response_format`.")
    probes = []
    for n, (prompt, schema) in enumerate(WITH_SCHEMAS):
        wanted = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        probes.append(Probe(f"json/{n}", prompt, server.room_for(_OBJECT), server.plain | {"response_format": wanted}))
    try:
        replies = await server.ask_all(probes)
    except Fault as fault:
        if not is_refusal(fault, "response_format", "schema"):
            raise
        return Finding("skipped", f"The server does not take a JSON schema: {fault.message}")
    valid = []
    for probe, reply, (_, schema) in zip(probes, replies, WITH_SCHEMAS, strict=True):
        if not (error := _error(reply, schema)):
            valid.append(probe)
        elif not _is_unfinished(reply):
            evidence = f"The server accepts a JSON schema and does not enforce it: {error}"
            return Finding("fail", evidence, _FIX, [Example.of(probe, reply=reply)])
    if not valid:
        examples = [Example.of(probes[0], reply=replies[0])]
        return Finding("cannot measure", "No reply got to the end of its JSON.", _FIX, examples)
    enforced = Finding("pass", f"{len(valid)} of {len(probes)} replies are valid against their schema.")
    return combined([enforced, await streamed_alike(server, valid[:1], _FIX)])


def _error(reply: Reply, schema: dict[str, Any]) -> str | None:
    text = reply.text.strip()
    try:
        # What follows the value in a reply that never ends is for `stopping`.
        value = json.JSONDecoder().raw_decode(text)[0] if reply.finish_reason == "length" else json.loads(text)
    except (ValueError, RecursionError):
        return "the reply is not JSON."
    return schema_violation(value, schema)


def _is_unfinished(reply: Reply) -> bool:
    """A grammar lets a model write blanks for ever, and does not shorten its thoughts."""
    return bool(reply.rejected) or (reply.finish_reason == "length" and reply.text.lstrip()[:1] in ("", "{"))
