"""Real services' recorded replies are read right, and what we send back is what they accepted."""

import json

import pytest
from aiohttp import web
from support.quiz import quiz
from support.server import events

from ais_bench.benchmark.core.replies import Request
from ais_bench.benchmark.models import AnthropicChat, OpenAIResponses, VLLMCustomAPIChat

TOOLS = [{"type": "function", "function": {"name": "f", "parameters": {"type": "object"}}}]
KINDS = {"chat": VLLMCustomAPIChat, "anthropic": AnthropicChat, "responses": OpenAIResponses}
WEATHER = [("weather", {"location": "San Francisco"})]
CALLS = {
    **{f"chat/{name}-tool-call": WEATHER for name in ("alibaba", "deepseek", "mistral", "xai")},
    "chat/groq-tool-call": [("weather", {})],
    "chat/mistral-incremental-tool-call": [("webSearchTool", {"query": "current Berlin weather"})],
    "chat/anthropic-fallback-tool-call": [("read_file", {"path": "a.txt"})],
    "anthropic/anthropic-tool-no-args": [("updateIssueList", {})],
    "anthropic/anthropic-clear-thinking": [],
    "responses/lmstudio-tool-call": WEATHER,
}
# Each tool of a recording answers with what the recorded one did.
AGENT = """
from ais_bench.benchmark.openicl.icl_inferencer import AgentInferencer
from ais_bench.benchmark.models import {kind}
results = iter({results!r})
class Tools:
{methods}
infer_cfg["inferencer"] = dict(type=AgentInferencer, tools=[Tools], max_steps=2)
model.update(type={kind}, model="m", stream={stream})
"""


def read(kind, pieces):
    reader = KINDS[kind](model="m").reader(Request("", parameters={"tools": TOOLS}))
    for piece in pieces:
        reader.read(piece if isinstance(piece, bytes) else json.dumps(piece).encode())
    return reader.finish()


def pieces_of(path):
    if path.suffix == ".json":
        return [path.read_bytes()]
    lines = (line.removeprefix(b"data:").strip() for line in path.read_bytes().splitlines())
    return [line for line in lines if line.startswith(b"{")]


def calls_of(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.message.tool_calls]


def test_every_recorded_reply_is_read(data):
    files = [path for kind in KINDS for path in sorted((data / "recorded/wire" / kind).iterdir())]
    for path in files:
        name, pieces = f"{path.parent.name}/{path.name.partition('.')[0]}", pieces_of(path)
        if name == "responses/openai-reasoning-encrypted-content" and len(pieces) > 1:  # it holds four responses
            pieces = pieces[: 1 + next(n for n, piece in enumerate(pieces) if b'"response.completed"' in piece)]
        reply = read(path.parent.name, pieces)
        assert all(call.id for call in reply.message.tool_calls), path
        if name in CALLS:
            assert calls_of(reply) == CALLS[name], path
        if "json-tool" in name:
            assert calls_of(reply)[0][1]["elements"][0]["location"] == "San Francisco"
        elif "clear-thinking" in name:
            thought = reply.message.raw["content"][0]
            assert thought["signature"] and thought["thinking"] == reply.reasoning != "" and "185" in reply.text
        elif "encrypted" in name:
            assert reply.reasoning and reply.message.raw["output"][0]["encrypted_content"]
            assert calls_of(reply) == ([("calculator", {"a": 12, "b": 7, "op": "add"})] if len(pieces) > 1 else [])
        elif "deepseek" in name or "xai" in name:
            assert reply.message.raw["reasoning_content"] == reply.reasoning != ""
    assert len(files) == 22


def holds(ours, theirs):
    """Whether ours has all of theirs."""
    if isinstance(theirs, dict):
        return all(holds(ours.get(key), value) for key, value in theirs.items())
    if isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(holds, ours, theirs))
    return ours == theirs or str(theirs).startswith("pyd_ai_")  # an id that the recording's client made up


@pytest.mark.parametrize(
    "name",
    [
        "anthropic_tool_with_thinking",
        "multiple_parallel_tool_calls",
        "openai_tool_output",
        "run_stream_sync_streams_real_model",
        "compatible_api_with_tool_calls_without_id",
        "deepseek_deferred_capability_with_thinking",
        "openai_responses_thinking_with_tool_calls",
    ],
)
def test_a_follow_up_request_carries_what_the_recorded_one_did(bench, serve, data, name):
    first, second = json.loads((data / f"recorded/wire/exchanges/{name}.json").read_bytes())[:2]
    kind = (
        "AnthropicChat" if "anthropic" in first["url"] else "OpenAIResponses" if "responses" in name else "OpenAIChat"
    )
    key = "input" if kind == "OpenAIResponses" else "messages"
    added = second["request"][key][len(first["request"][key]) :][: 3 if key == "input" else 2]
    blocks = added[-1]["content"] if kind == "AnthropicChat" else added[-1:]
    results = [block.get("content", block.get("output")) for block in blocks]
    tools = [tool.get("function", tool) for tool in first["request"]["tools"]]
    signatures = [(t["name"], t.get("parameters", t.get("input_schema")).get("properties", {})) for t in tools]
    methods = "".join(
        f"    def {tool}(self, {', '.join(f'{p}: str' for p in own)}): 'A tool.'; return next(results)\n"
        for tool, own in signatures
    )

    def answer(asked):
        body = (first, second)[asked.number]["response"]
        return web.Response(text=body, content_type="text/event-stream") if stream else web.json_response(body)

    stream, server = bool(first["request"].get("stream")), serve(answer)
    bench(quiz(bench, server, 1, AGENT.format(kind=kind, results=results, methods=methods, stream=stream)))
    sent = server.bodies[1][key][1:]
    assert holds(sent, added), sent
    assert server.bodies[1].get("include") == second["request"].get("include")
    if "without_id" in name:
        assert sent[0]["extra_content"] == first["response"]["choices"][0]["message"]["extra_content"]
        assert sent[0]["tool_calls"][0]["id"] == sent[1]["tool_call_id"] != ""


def chunks(*deltas):
    return [*({"choices": [{"delta": delta}]} for delta in deltas), {"choices": [{"finish_reason": "stop"}]}]


def piece(name="", arguments="", **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


@pytest.mark.parametrize("more", [{}, {"index": 0}, {"index": 0, "id": "same"}])
def test_streamed_calls_are_told_apart_without_their_index(more):
    signature = {"extra_content": {"google": {"thought_signature": "s"}}}
    deltas = [piece("f", '{"a"', **more), piece("", ": 1}", **more), piece(**more, **signature)]
    reply = read("chat", chunks(*deltas, piece("f", '{"a": 2}', **more), piece("g", "{}", **more)))
    assert calls_of(reply) == [("f", {"a": 1}), ("f", {"a": 2}), ("g", {})]
    assert [call.raw for call in reply.message.tool_calls] == [signature, None, None]


def test_reasoning_details_and_an_inline_thought_go_back_whole():
    parts = [{"type": "reasoning.text", "index": 0, **own} for own in ({"text": "a"}, {"text": "b", "signature": "s"})]
    deltas = [{"reasoning_details": [part], "reasoning_content": ""} for part in parts]
    raw = read("chat", chunks(*deltas, {"content": "<think>x</think>y"})).message.raw
    whole = {"type": "reasoning.text", "index": 0, "text": "ab", "signature": "s"}
    assert raw == {"reasoning_details": [whole], "reasoning_content": "", "content": "<think>x</think>y"}


def test_tool_choice_is_translated():
    def sent(kind, choice):
        return KINDS[kind](model="m").body(Request("", parameters={"tools": TOOLS, "tool_choice": choice}))

    named = {"type": "function", "function": {"name": "f"}}
    assert sent("anthropic", "required")["tool_choice"] == {"type": "any"}
    assert sent("anthropic", named)["tool_choice"] == {"type": "tool", "name": "f"}
    assert sent("anthropic", named)["tools"] == [{"name": "f", "input_schema": {"type": "object"}}]
    assert sent("responses", named)["tool_choice"] == {"type": "function", "name": "f"}
    assert sent("responses", named)["tools"] == [{"type": "function", **TOOLS[0]["function"], "strict": False}]


def test_a_response_that_did_not_end_well_is_no_answer(bench, serve):
    def response(status, **more):
        said = {"type": "message", "content": [{"type": "output_text", "text": "Answer: A"}]}
        return events({"type": f"response.{status}", "response": {"status": status, "output": [said], **more}})

    bad = [response("in_progress"), response("failed", error={"code": "server_error", "message": "Oops"})]
    bad.append(response("completed", output=[]))
    server = serve(lambda asked: bad[asked.number] if asked.number < 3 else response("completed"))
    words = ("--models", "openai_responses", "--datasets", "demo", "--num-prompts", 1, "--retry", 4)
    run = bench(*words, "--url", server.url, "--cfg-options", "models.0.stream=True")
    assert (len(server.asked), server.asked[0].request.path) == (4, "/v1/responses")
    assert run.predictions()[0]["prediction"] == "Answer: A"
