"""Real replies and streams with the right answer put in, then damaged at random. The true score is 100."""

import copy
import json
import random

import pytest
from aiohttp import web
from support.quiz import quiz

DECOY = "The maximum context length is no content filter. Answer: E"  # what a broken reply has said so far
ODD_ENDINGS = ["network_error", "cancelled", "abort", "error", "pause_turn", "other", "timeout", 7, {"type": "stop"}]
ERRORS = ["died", {"message": "Provider disconnected", "code": 502}, {"message": "Slow down", "code": 429}, {"x": 1}]
ODD_VALUES = [None, 10.0, 10.5, "10", "n/a", -1, [], {}, [1], {"a": None}, True]
PINGS = [": ping", "event: ping\ndata: {}", "event: ping\ndata: 1712", "data: ping", 'data: {"type": "ping"}', "id: 3"]
OPTIONAL = {"usage", "id", "created", "object", "system_fingerprint", "logprobs", "x_groq", "stop_sequence"}
PROTOCOLS = {"chat": "VLLMCustomAPIChat", "anthropic": "AnthropicChat", "responses": "OpenAIResponses"}
SIZE = 160


def objects(value):
    """Every object in a JSON value."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)


def recordings(wire, folder, stream):
    found = [[json.loads(path.read_text())] for path in sorted((wire / folder).glob("*.json"))]
    if stream:
        found = [list(map(json.loads, p.read_text().splitlines())) for p in sorted((wire / folder).glob("*.txt"))]
    assert len(found) >= 2
    return [events[:4] + events[4:][-8:] for events in found]


def saying(events, text, ending=None):
    """The recording with `text` as all that it says, from one model."""
    events, is_chat = copy.deepcopy(events), "choices" in events[0]
    for each in [each for event in events for each in objects(event)]:
        each.pop("tool_calls", None)
        if "model" in each:
            each["model"] = "m"
        for key, proper in (("finish_reason", "stop"), ("stop_reason", "end_turn")):
            if each.get(key):
                each[key] = proper if ending is None else ending
    if "output" in events[-1].get("response", events[-1]):
        return as_response(events, text, ending)
    if is_chat:
        parts = [c.get("message", c.get("delta")) for event in events for c in event["choices"]]
        for part, piece in zip(parts, [text[:5], text[5:]] if len(parts) > 1 else [text], strict=False):
            part["content"] = piece
    elif len(events) == 1:
        events[0]["content"] = [{"type": "text", "text": text}]
    else:
        said = {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}}
        events = [events[0], said, *(event for event in events if event["type"] in ("message_delta", "message_stop"))]
    return events


def as_response(events, text, ending):
    """The Responses API gives its text in deltas, again when the item is done, and again at the end."""
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    response = events[-1].get("response", events[-1])
    response |= {"status": "completed" if ending is None else ending, "output": [item]}
    if len(events) == 1:
        return events
    said = {"type": "response.output_text.delta", "delta": text}
    return [events[0], said, {"type": "response.output_item.done", "item": copy.deepcopy(item)}, events[-1]]


def encoded(events, stream):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events) if stream else json.dumps(events[0])


def broken(recording, stream, chance):
    kind = chance.choice(["ending", "error", "inner error", "cut", "no content"])
    events = saying(recording, DECOY, chance.choice(ODD_ENDINGS) if kind == "ending" else None)
    if kind == "cut":
        text = encoded(events, stream)
        end = (
            min(text.find(word) % len(text) for word in ('"stop"', '"end_turn"', '"completed"'))
            if stream
            else len(text)
        )
        return text[: chance.randrange(end)]
    if kind == "no content":
        events = [event for event in events if event.get("type") != "content_block_delta"]
        for each in [each for event in events for each in objects(event)]:
            for key in ("content", "reasoning_content", "usage", *chance.sample(["finish_reason", "id"], 1)):
                each.pop(key, None)
    elif kind != "ending":
        event = chance.choice([event for event in events if event.get("choices", True)])
        holder = event["choices"][0] if kind == "inner error" and "choices" in event else event
        holder["error"] = chance.choice(ERRORS)
    return encoded(events, stream)


def odd_but_whole(recording, stream, chance, gold):
    events = saying(recording, f"Answer: {gold}")
    for each in [each for event in events for each in objects(event)]:
        for key in [key for key in each if key in OPTIONAL or key.endswith(("_tokens", "_details"))]:
            if chance.random() < 0.1:
                del each[key]
            elif chance.random() < 0.2:
                each[key] = copy.deepcopy(chance.choice(ODD_VALUES))
        if chance.random() < 0.2:
            each["x_new"] = {"error": None, "message": "hello"}
    text = encoded(events, stream).replace("\n\n", f"\n\n{chance.choice(PINGS)}\n\n", chance.randrange(3))
    return chance.choice(["", "\ufeff", "\n\n"]) + text.replace("\n", chance.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("folder", PROTOCOLS)
def test_damage_is_asked_again_and_a_whole_reply_is_read(bench, serve, data, folder, stream):
    recorded = recordings(data / "recorded/wire", folder, stream)

    def reply(asked):
        chance = random.Random(f"{asked.row} {asked.attempt}")
        recording = chance.choice(recorded)
        if asked.row % 2 and not asked.attempt:
            return web.Response(text=broken(recording, stream, chance))
        return web.Response(text=odd_but_whole(recording, stream, chance, asked.gold))

    server, kind = serve(reply), PROTOCOLS[folder]
    run = bench(quiz(bench, server, SIZE, f"model.update(type='{kind}', model='m', stream={stream}, batch_size=64)"))
    assert run.row()["value"] == 100, [line for line in run.predictions() if line["gold"] not in line["prediction"]]
    assert sorted(asked.row for asked in server.asked if asked.attempt) == list(range(1, SIZE, 2))
