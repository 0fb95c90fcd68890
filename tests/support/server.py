"""An OpenAI-style server on loopback, whose replies a test writes."""

import asyncio
import inspect
import json
import re
import threading
from collections import Counter
from dataclasses import dataclass

from aiohttp import web


@dataclass
class Asked:
    """One request, as a test's `reply` function sees it."""

    body: dict
    prompt: str  # the last message, or the plain prompt
    attempt: int  # how often this same prompt came before
    number: int  # how many requests came before
    request: web.Request

    @property
    def headers(self):
        return self.request.headers

    @property
    def gold(self):
        """Quiz questions carry their answer, as <<B>>."""
        return ([""] + re.findall(r"<<(.*?)>>", str(self.prompt)))[-1]  # noqa: RUF005

    @property
    def row(self):
        return int(re.findall(r"question (\d+)", self.prompt)[-1])


@dataclass
class Say:
    text: str | None
    finish: str | None = "stop"
    reasoning: str | None = None


def right(asked):
    return f"Answer: {asked.gold or 'A'}"


def error(status, message, code=None, headers=None):
    return web.json_response({"error": {"message": message, "code": code}}, status=status, headers=headers)


def events(*items):
    """A whole event stream."""
    text = "".join(f"data: {item if isinstance(item, str) else json.dumps(item)}\n\n" for item in items)
    return web.Response(text=text, content_type="text/event-stream")


def delta(text, finish=None):
    return {"choices": [{"index": 0, "delta": {"content": text}, "finish_reason": finish}]}


class Server:
    """`reply` takes an `Asked`, may be async, and returns a text, a `Say` or any aiohttp response."""

    def __init__(self, reply=right, host="127.0.0.1", model="served-model"):
        self.reply, self.host, self.model, self.port = reply, host, model, 0
        self.asked = []
        self.in_flight = self.peak = 0
        self._seen = Counter()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.start()

    @property
    def url(self):
        return f"http://{f'[{self.host}]' if ':' in self.host else self.host}:{self.port}"

    @property
    def bodies(self):
        return [asked.body for asked in self.asked]

    def start(self):
        async def start():
            app = web.Application(client_max_size=2**28)
            app.router.add_route("*", "/{path:.*}", self._handle)
            self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True, access_log=None)
            await self._runner.setup()
            await web.TCPSite(self._runner, self.host, self.port, backlog=4096).start()
            self.port = self._runner.addresses[0][1]

        asyncio.run_coroutine_threadsafe(start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    async def _handle(self, request):
        if request.method == "GET":
            listed = request.path.endswith("/models")
            return web.json_response({"data": [{"id": self.model}]}) if listed else error(404, "no such path")
        body = json.loads(await request.read())
        messages = body.get("messages") or body.get("input")  # the second is the Responses API's
        prompt = messages[-1].get("content", "") if isinstance(messages, list) else body.get("prompt", "")
        asked = Asked(body, prompt, self._seen[str(prompt)], len(self.asked), request)
        self._seen[str(prompt)] += 1
        self.asked.append(asked)
        self.in_flight += 1
        self.peak = max(self.peak, self.in_flight)
        try:
            reply = self.reply(asked)
            reply = await reply if inspect.isawaitable(reply) else reply
        finally:
            self.in_flight -= 1
        if isinstance(reply, web.StreamResponse):
            return reply
        return _response(body, Say(reply) if isinstance(reply, str) else reply)


def _response(body, say):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    head = {"id": "reply", "created": 1, "model": body.get("model")}

    def choice(key, text, finish, **more):
        content = {key: {"content": text, **more}} if "messages" in body else {"text": text}
        return {"index": 0, **content, "finish_reason": finish}

    if not body.get("stream"):
        whole = choice("message", say.text, say.finish, role="assistant", reasoning_content=say.reasoning)
        return web.json_response({**head, "object": "chat.completion", "choices": [whole], "usage": usage})
    text = say.text or ""
    choices = [
        choice("delta", "", None, role="assistant"),
        choice("delta", None, None, reasoning=say.reasoning),
        choice("delta", text[:3], None),
        choice("delta", text[3:], say.finish),
    ]
    head["object"] = "chat.completion.chunk"
    return events(*({**head, "choices": [each]} for each in choices), {**head, "choices": [], "usage": usage}, "[DONE]")
