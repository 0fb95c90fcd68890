"""An OpenAI-style server on loopback with known timing, which costs less CPU than any client. It prints its port.

It answers "Answer: X" to a prompt that holds <<X>>, and "Answer: A" to any other. GET /stats tells what it saw.
"""

import argparse
import asyncio
import json
import math
import random
import re
import time
import zlib
from contextlib import nullcontext, suppress

import uvloop

MARKER = re.compile(rb"<<([^<>]{1,40})>>")
CONTENT_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")
LONGEST = 6  # times the median length: this stands for an output limit
WORD = "step "
HEAD = {"id": "reply", "created": 1, "model": "yardstick"}
STREAM_HEADERS = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"


def whole(value):
    body = json.dumps(value).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)


def chunk(data):
    event = f"data: {data}\n\n".encode()
    return b"%x\r\n%b\r\n" % (len(event), event)


def delta(text, finish=None):
    choice = {"index": 0, "delta": {"content": text}, "text": text, "finish_reason": finish}
    return chunk(json.dumps({**HEAD, "object": "chat.completion.chunk", "choices": [choice]}))


def call(asked):
    function = {"name": asked["tools"][0]["function"]["name"], "arguments": "{}"}
    calls = [{"id": f"c{len(asked['messages'])}", "type": "function", "function": function}]
    return {
        "index": 0,
        "message": {"role": "assistant", "content": None, "tool_calls": calls},
        "finish_reason": "tool_calls",
    }


WORD_EVENT = delta(WORD)


class Server:
    def __init__(self, options):
        self.options, self.in_flight = options, 0
        self.slots = asyncio.Semaphore(options.slots) if options.slots else nullcontext()
        self.stats = dict.fromkeys(("requests", "completed", "peak_in_flight", "tokens", "busy_seconds"), 0)
        self.stats |= {"ttft_seconds": 0, "first_request_at": None, "last_reply_at": None}

    async def connection(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError, RuntimeError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                if head.startswith(b"GET"):
                    writer.write(whole(self.stats if b"/stats" in head else {"data": [{"id": HEAD["model"]}]}))
                else:
                    await self.request(await reader.readexactly(int(CONTENT_LENGTH.search(head)[1])), writer)
        writer.close()

    def length(self, asked):
        """Log-normal: --spread between questions, and --jitter between the replies to one."""
        options, exponent = self.options, 0
        if options.spread or options.jitter:
            question = random.Random(zlib.crc32(json.dumps(asked.get("messages") or asked["prompt"]).encode()))
            exponent = question.gauss(0, options.spread) + random.gauss(0, options.jitter)
        return max(1, round(options.tokens * min(LONGEST, math.exp(exponent))))

    async def request(self, body, writer):
        stats, arrived, asked = self.stats, time.perf_counter(), json.loads(body)
        self.in_flight += 1
        stats["requests"] += 1
        stats["peak_in_flight"] = max(stats["peak_in_flight"], self.in_flight)
        stats["first_request_at"] = stats["first_request_at"] or time.time()
        answer = "\nAnswer: " + [b"A", *MARKER.findall(body)][-1].decode()
        tokens = self.length(asked)
        usage = {"prompt_tokens": len(body) // 4, "completion_tokens": tokens, "total_tokens": len(body) // 4 + tokens}
        try:
            async with self.slots:
                began = time.perf_counter()
                if asked.get("stream"):
                    await self.stream(writer, answer, usage, arrived)
                elif asked.get("tools") and sum(m["role"] == "tool" for m in asked["messages"]) < self.options.calls:
                    writer.write(whole({**HEAD, "object": "chat.completion", "choices": [call(asked)], "usage": usage}))
                else:
                    await self.reply(writer, answer, usage)
                stats["busy_seconds"] += time.perf_counter() - began
        finally:
            self.in_flight -= 1
        stats["completed"] += 1
        stats["tokens"] += tokens
        stats["last_reply_at"] = time.time()

    async def reply(self, writer, answer, usage):
        words = usage["completion_tokens"] - 1
        if seconds := self.options.ttft + words * self.options.itl:
            await asyncio.sleep(seconds)
        text = WORD * words + answer
        choice = {"index": 0, "message": {"role": "assistant", "content": text}, "text": text, "finish_reason": "stop"}
        writer.write(whole({**HEAD, "object": "chat.completion", "choices": [choice], "usage": usage}))

    async def stream(self, writer, answer, usage, arrived):
        """Tokens keep to their schedule: those that are overdue go out together."""
        words, itl, sent = usage["completion_tokens"] - 1, self.options.itl, 0
        writer.write(STREAM_HEADERS)
        await asyncio.sleep(self.options.ttft)
        first = time.perf_counter()
        self.stats["ttft_seconds"] += first - arrived
        while sent < words:
            due = min(words, 1 + int((time.perf_counter() - first) / itl)) if itl else words
            writer.write(WORD_EVENT * (due - sent))
            sent = due
            await asyncio.sleep(first + sent * itl - time.perf_counter())
        counts = chunk(json.dumps({**HEAD, "object": "chat.completion.chunk", "choices": [], "usage": usage}))
        writer.write(delta(answer, "stop") + counts + chunk("[DONE]") + b"0\r\n\r\n")


async def serve(options):
    server = await asyncio.start_server(Server(options).connection, "127.0.0.1", 0, backlog=8192, limit=2**22)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.sleep(options.lifetime)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--slots", type=int, default=0, help="requests served at once; the others wait")
    parser.add_argument("--tokens", type=int, default=8, help="the median length of a reply")
    parser.add_argument("--spread", type=float, default=0, help="of the log of that, between questions")
    parser.add_argument("--jitter", type=float, default=0, help="and between replies to one question")
    parser.add_argument("--ttft", type=float, default=0, help="seconds before the first token")
    parser.add_argument("--itl", type=float, default=0, help="seconds between tokens")
    parser.add_argument("--calls", type=int, default=0, help="whole replies that call the first tool, before an answer")
    parser.add_argument("--lifetime", type=float, default=3600, help="seconds until it stops by itself")
    uvloop.run(serve(parser.parse_args()))
