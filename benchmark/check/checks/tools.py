"""`tools`: calls are parsed, valid and the same when streamed, and the turn that made one is accepted back."""

from __future__ import annotations

import re

from ...core.messages import Message, as_messages
from ...core.replies import Reply
from ...core.tools import arguments_of
from ...grading.tool_calls import call_error
from ...models.engine.faults import Cause, Fault
from ..finding import Example, Finding, combined
from ..prompts import NEEDING_TOOLS, TOOL_RESULT, TOOLS
from ..server import Server, generated, is_refusal
from ..store import Probe
from .streaming import streamed_alike

_CALL = 96  # tokens
_NAMES = "|".join(tool["function"]["name"] for tool in TOOLS)
# A tool's name in a template's tags or in a JSON call, as against prose that mentions it.
_WRITTEN_CALL = re.compile(
    rf'(?is)(?:[<\[][^<>\s]*(?:tool|function|invoke|python_tag).{{0,80}}?|"name": ?")(?:{_NAMES})'
)
_FIX = (
    "Start the server with this model's tool parser (vLLM: --enable-auto-tool-choice --tool-call-parser; SGLang: "
    "--tool-call-parser; llama-server: --jinja)."
)
Asked = list[tuple[Probe, Reply]]


async def check(server: Server) -> Finding:
    if not server.chat or not server.entry.model.takes_tools:
        return Finding("skipped", "This model's protocol has no tool calls.")
    parameters = server.plain | {"tools": TOOLS}
    probes = [Probe(f"tools/{n}", text, server.room_for(_CALL), parameters) for n, text in enumerate(NEEDING_TOOLS)]
    try:
        asked = [(probe, await server.ask(probe)) for probe in probes]
    except Fault as fault:
        if not is_refusal(fault, "tool"):
            raise
        return Finding("skipped", f"The server does not take tools: {fault.message}", _FIX)
    called = [(probe, reply) for probe, reply in asked if reply.message.tool_calls]
    if not called:
        return _without_calls(asked)
    whole = [(probe, reply) for probe, reply in called if reply.finish_reason != "length"]
    if not whole:
        return Finding("cannot measure", "Every reply with a call ran to the output limit.", "", _examples(called))
    parts = [
        await _validity(server, whole),
        await streamed_alike(server, [probe for probe, _ in whole[:2]], _FIX),
        await _accepted_back(server, *whole[0]),
    ]
    if len(written := _left_as_text(asked)) > len(called):
        evidence = f"{len(written)} of {len(asked)} replies hold a call as text. The model may have miswritten them."
        parts.append(Finding("cannot measure", evidence, _FIX, _examples(written)))
    return combined(parts)


def _left_as_text(asked: Asked) -> Asked:
    uncalled = ((probe, reply) for probe, reply in asked if not reply.message.tool_calls)
    return [(probe, reply) for probe, reply in uncalled if _WRITTEN_CALL.search(reply.text or generated(reply))]


def _without_calls(asked: Asked) -> Finding:
    if not (written := _left_as_text(asked)):
        return Finding("skipped", "The model called no tool. It may not be trained to, or its template may drop them.")
    evidence = f"{len(written)} of {len(asked)} replies hold a call as text, and none has `tool_calls`."
    if len(written) == 1:
        return Finding("cannot measure", f"{evidence} The model may have miswritten it.", _FIX, _examples(written))
    return Finding("fail", f"Calls are not parsed: {evidence}", _FIX, _examples(written))


def _error(reply: Reply) -> str | None:
    return next(filter(None, (call_error(call, TOOLS) for call in reply.message.tool_calls)), None)


async def _validity(server: Server, asked: Asked) -> Finding:
    """A weak model writes a bad call too, but not when the server holds it to the schema."""
    if not (invalid := [(probe, reply) for probe, reply in asked if _error(reply)]):
        return Finding("pass", f"{len(asked)} of {len(NEEDING_TOOLS)} prompts got calls that are parsed and valid.")
    evidence = f"{len(invalid)} of {len(asked)} replies have an invalid call: {_error(invalid[0][1])}"
    strict = [tool | {"function": tool["function"] | {"strict": True}} for tool in TOOLS]
    forcing = server.plain | {"tools": strict, "tool_choice": "required"}
    try:
        forced = await server.ask_all(probe.again("forced", parameters=forcing) for probe, _ in invalid)
    except Fault as fault:
        if not is_refusal(fault, "tool"):
            raise
        forced = []
    if forced and all(reply.message.tool_calls and not _error(reply) for reply in forced):
        return Finding("pass", "The model wrote invalid calls, but they are valid once the schema is enforced.")
    unreadable = any(arguments_of(call) is None for _, reply in invalid for call in reply.message.tool_calls)
    if len(invalid) > 1 and any(map(_error, forced)) and (unreadable or len(invalid) == len(asked)):
        return Finding("fail", f"Even with `strict` and a forced call, {evidence}", _FIX, _examples(invalid))
    return Finding("cannot measure", f"{evidence} A weak model does that too.", _FIX, _examples(invalid))


async def _accepted_back(server: Server, probe: Probe, reply: Reply) -> Finding:
    results = [Message("tool", TOOL_RESULT, tool_call_id=call.id) for call in reply.message.tool_calls]
    turn = "The turn that made a call" + (", with its reasoning," if reply.reasoning else "")
    conversation = [*as_messages(probe.prompt), reply.message, *results]
    try:
        await server.ask(probe.again("result", prompt=conversation, max_out_len=server.span))
    except Fault as fault:
        if fault.cause is Cause.OVERLOADED:
            raise
        fix = "Check that the chat template takes back `tool_calls`, reasoning and `tool` messages."
        return Finding("fail", f"{turn} is not accepted back: {fault.message}", fix, _examples([(probe, reply)]))
    return Finding("pass", f"{turn} is accepted back.")


def _examples(asked: Asked) -> list[Example]:
    return [Example.of(probe, reply=reply) for probe, reply in asked]
