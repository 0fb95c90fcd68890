"""Replies in each service's own format, for `Server`, and a way to put one request to a model."""

import asyncio
import json
import re
from time import perf_counter

from aiohttp import web

from ais_bench.benchmark.core.replies import Request, Timing
from ais_bench.benchmark.models.engine.faults import Fault
from ais_bench.benchmark.models.engine.vetting import vetted
from ais_bench.benchmark.models.entry import build_model

from .server import Server, events


def ask(kind, url, *requests, **keys):
    """One attempt at each request. Returns the last reply or fault, and how many content events were timed."""
    entry = build_model({"abbr": "m", "type": kind, "url": url, "model": "m", **keys})

    async def send():
        async with entry.model.connect() as backend:
            for request in requests or [Request("Hello", entry.output_limit())]:
                timing = Timing(perf_counter(), ticks=[])
                try:
                    outcome = vetted(await backend.send(request, timing))
                except Fault as fault:
                    outcome = fault
        return outcome, len(timing.ticks)

    return asyncio.run(send())


class Described(Server):
    """A server whose answer to every GET is `description`."""

    def __init__(self, description, *reply):
        self.description = description
        super().__init__(*reply)

    async def _handle(self, request):
        return web.json_response(self.description) if request.method == "GET" else await super()._handle(request)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def answer(asked):
    """A quiz question's answer in two pieces, whatever field holds the question."""
    return ["Answer:", " " + ["A", *re.findall(r"<<(.*?)>>", json.dumps(asked.body))][-1]]


def named_events(*items):
    text = "".join(f"event: {item['type']}\ndata: {json.dumps(item)}\n\n" for item in items)
    return web.Response(text=text, content_type="text/event-stream")


def anthropic_events(pieces, stop_reason="end_turn"):
    usage = {"input_tokens": 4, "cache_read_input_tokens": 5, "cache_creation_input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}

    def change(index, kind, **fields):
        return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}

    return [
        {"type": "message_start", "message": {**message, "stop_reason": None, "stop_sequence": None}},
        {"type": "ping"},
        {
            "type": "content_block_start",
            "index": 0,
            "content_block": {"type": "thinking", "thinking": "", "signature": ""},
        },
        change(0, "thinking_delta", thinking="Maybe Answer: E"),
        change(0, "signature_delta", signature="c2ln"),
        {"type": "content_block_stop", "index": 0},
        {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": ""}},
        *(change(1, "text_delta", text=piece) for piece in pieces),
        {"type": "content_block_stop", "index": 1},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]


def anthropic(asked, stop_reason="end_turn"):
    items = anthropic_events(answer(asked), stop_reason)
    if asked.body.get("stream"):
        return named_events(*items)
    message = items[0]["message"]
    thought = {"type": "thinking", "thinking": "Maybe Answer: E", "signature": "c2ln"}
    message["content"] = [thought, {"type": "text", "text": "".join(answer(asked))}]
    message["stop_reason"], message["usage"]["output_tokens"] = stop_reason, 5
    return web.json_response(message)


def tgi_events(pieces, reason="eos_token"):
    tokens = [{"id": n, "text": piece, "logprob": -0.5, "special": False} for n, piece in enumerate(pieces)]
    tokens.append({"id": 2, "text": "</s>", "logprob": -0.1, "special": True})
    items = [{"index": n, "token": token, "generated_text": None, "details": None} for n, token in enumerate(tokens)]
    details = {"finish_reason": reason, "generated_tokens": 5, "seed": None, "input_length": 10}
    items[-1] |= {"generated_text": "".join(pieces), "details": details}
    return items


def tgi(asked, reason="eos_token"):
    items = tgi_events(answer(asked), reason)
    if asked.request.path.endswith("_stream") or asked.body.get("stream"):
        text = ":\n\n" + "".join(f"data:{json.dumps(item)}\n\n" for item in items)
        return web.Response(text=text, content_type="text/event-stream")
    details = {"finish_reason": reason, "generated_tokens": 5, "seed": None, "prefill": []}
    details["tokens"] = [item["token"] for item in items]
    whole = {"generated_text": items[-1]["generated_text"], "details": details}
    return web.json_response(whole, headers={"x-prompt-tokens": "10"})


def mindie(asked, reason="eos_token"):
    first, last = answer(asked)
    whole = {"generated_text": first + last, "details": {"finish_reason": reason, "generated_tokens": 5, "seed": 1}}
    if not asked.body["stream"]:
        return web.json_response(whole)
    return events(
        {"prefill_time": 45.5, "decode_time": None, "token": {"id": [7, 8], "text": first}},
        {"prefill_time": None, "decode_time": 12.1, "token": {"id": [9], "text": None}, **whole},
    )


def triton(asked):
    """Like the vLLM backend, it repeats the prompt unless told not to, and gives counts only when asked."""
    given, pieces = asked.body["parameters"], answer(asked)
    head = {"id": asked.body["id"], "model_name": "m", "model_version": "1"}

    def output(text, tokens, reason):
        more = {"finish_reason": reason, "num_input_tokens": 10, "num_output_tokens": tokens}
        return {
            **head,
            "text_output": text,
            **{key: value for key, value in more.items() if given.get(f"return_{key}")},
        }

    if asked.request.path.endswith("_stream"):
        return events(output(pieces[0], 3, "None"), output(pieces[1], 2, "stop"))
    echo = "" if given.get("exclude_input_in_output") else asked.body["text_input"]
    return web.json_response(output(echo + "".join(pieces), 5, "stop"))
