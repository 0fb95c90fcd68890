"""A simulated deployment behind Anthropic's Messages API or the Responses API.

Each is a lenient layer over chat completions: it passes on the fields that its API has, and drops the rest.
"""

import json
from dataclasses import replace

from aiohttp import web

from .protocols import named_events


async def _chat(reply, asked, messages, **fields):
    """The response, and its choice and usage unless it is an error."""
    body = {"model": "m", "messages": messages, "temperature": asked.body.get("temperature", 1), **fields}
    response = await reply(replace(asked, body=body | ({"tools": []} if "tools" in asked.body else {})))
    whole = json.loads(response.body)
    if response.status != 200:
        return response, None, None
    usage = {"input_tokens": whole["usage"]["prompt_tokens"], "output_tokens": whole["usage"]["completion_tokens"]}
    return response, whole["choices"][0], usage


def _plain(message):
    content = message.get("content")
    return {"role": message["role"], "content": content} if isinstance(content, str) else dict(role="tool", content="")


def as_messages_api(reply):
    async def translated(asked):
        body = asked.body
        response, choice, usage = await _chat(
            reply, asked, list(map(_plain, body["messages"])), max_tokens=body["max_tokens"]
        )
        if not choice:
            return response
        calls = [call["function"] for call in choice["message"].get("tool_calls", ())]
        blocks = [dict(type="text", text=choice["message"]["content"])]
        blocks += [dict(type="tool_use", id="c", name=c["name"], input=json.loads(c["arguments"])) for c in calls]
        reason = {"stop": "end_turn", "length": "max_tokens", "tool_calls": "tool_use"}[choice["finish_reason"]]
        if not body.get("stream"):
            return web.json_response(dict(type="message", content=blocks, stop_reason=reason, usage=usage))
        return named_events(
            *(dict(type="content_block_start", index=n, content_block=block) for n, block in enumerate(blocks)),
            dict(type="message_delta", delta=dict(stop_reason=reason), usage=usage),
        )

    return translated


def as_responses_api(reply):
    async def translated(asked):
        body = asked.body
        fields = {"response_format": {"json_schema": body["text"]["format"]}} if "text" in body else {}
        response, choice, usage = await _chat(
            reply, asked, list(map(_plain, body["input"])), max_tokens=body["max_output_tokens"], **fields
        )
        if not choice:
            return response
        items = [dict(type="message", content=[dict(type="output_text", text=choice["message"]["content"])])]
        items += [
            dict(type="function_call", call_id="c", **c["function"]) for c in choice["message"].get("tool_calls", ())
        ]
        whole = dict(status="completed", output=items, usage=usage)
        if choice["finish_reason"] == "length":
            whole |= dict(status="incomplete", incomplete_details=dict(reason="max_output_tokens"))
        if body.get("stream"):
            return named_events(dict(type=f"response.{whole['status']}", response=whole))
        return web.json_response(whole)

    return translated
