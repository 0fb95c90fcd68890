"""A bare aiohttp client, which sends, parses and saves, and neither retries nor scores: the least that a client costs.

python floor.py URL QUESTIONS.jsonl CONCURRENCY STREAM
"""

import asyncio
import sys

import aiohttp
import uvloop
from msgspec import json


async def streamed_text(response):
    pieces, rest = [], b""
    async for data in response.content.iter_any():
        *events, rest = (rest + data).split(b"\n\n")
        for event in events:
            if event != b"data: [DONE]":
                pieces += [choice["delta"].get("content", "") for choice in json.decode(event[6:])["choices"]]
    return "".join(pieces)


async def main(url, questions, concurrency, stream):
    async def lane():
        for line in lines:
            body = {"messages": [{"role": "user", "content": json.decode(line)["prompt"]}], "stream": stream}
            async with session.post(f"{url}/v1/chat/completions", data=json.encode(body)) as response:
                text = await streamed_text(response) if stream else json.decode(await response.read())["choices"]
            answers.write(json.encode(text) + b"\n")

    with open(questions, "rb") as lines, open("answers.jsonl", "wb") as answers:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            await asyncio.gather(*(lane() for _ in range(concurrency)))


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4] == "True"))
