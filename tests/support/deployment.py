"""A small simulated deployment: a model with next-token probabilities behind a chat endpoint, and faults to switch on.

Its replies have the shape of llama-server's, which gives the end of a turn as a token with no text.
"""

import asyncio
import functools
import json
import math
import random
import re
from dataclasses import dataclass

from aiohttp import web

from .server import error, events

END = ""
WORDS = [f" {word}" for word in "sun moon tide rock leaf bird rain road lamp door salt wind".split()]  # noqa: SIM905
STOCK_OPENING = [f" opening{n}" for n in range(40)]


@dataclass
class Deployment:
    """Healthy by default. `faults` holds the names that `_reply` and its helpers look for."""

    faults: tuple = ()
    thinks: bool = False
    weak: bool = False  # it recalls nothing, and miswrites its calls
    shift: float = 0  # how far its weights are from the others'
    noise: float = 0  # run-to-run, as on a GPU
    logprobs: bool = True
    refuses: tuple = ()  # parameters
    context: int = 4096
    least_limit: int = 1
    seed: int = 0  # of its noise

    def __post_init__(self):
        self.random = random.Random(self.seed)

    def has(self, fault):
        return fault in self.faults

    def start(self, serve):
        self.server = serve(self._reply)
        return self.server

    async def _reply(self, asked):
        body = asked.body
        if refused := [name for name in self.refuses if name in body]:
            return error(400, f"Unrecognized request argument supplied: {refused[0]}")
        if body["messages"][-1]["role"] == "tool" and self.has("refuses its own turn"):
            return error(400, "messages.1.reasoning_content: Extra inputs are not permitted")
        prompt = " ".join(message["content"] or "" for message in body["messages"])
        read = len(prompt.split()) + (9 if self.has("template") else 8)
        if read > self.context:
            return error(400, "the request exceeds the available context size", "exceed_context_size_error")
        if self.has("cuts prompts") and read > 700:
            prompt, read = " ".join(prompt.split()[-700:]), 700
        crowded = any("under load" in fault for fault in self.faults) and await self._has_company()
        if crowded and self.has("errors under load"):
            return error(400, "failed to find a slot in the KV cache")
        if body["max_tokens"] < self.least_limit:
            return error(400, f"integer below minimum value. Expected a value >= {self.least_limit}")
        if read > 2000 and self.has("crashes when long"):
            return error(500, "CUDA error: an illegal memory access was encountered")
        unlucky = prompt.startswith(("Write", "Give"))  # 5 of the 16 that are sent under load
        if unlucky and (self.has("rejects some") or (crowded and self.has("rejections under load"))):
            return error(400, "the request exceeds the available context size", "exceed_context_size_error")
        tokens, finish = self._generate(body, prompt, crowded and self.has("drift under load"))
        if unlucky and (self.has("ends some early") or (crowded and self.has("early ends under load"))):
            tokens, finish = tokens[:3], "stop"
        if crowded and self.has("crosstalk under load") and prompt.startswith(("Give", "Who")):
            tokens[20:] = [(" other", self._distribution("", " other", 0))]
        if self.has("derails when long") and "Harbour log" in prompt:
            tokens[50:] = [(" other", [(" other", -0.05), *((token, logprob - 4) for token, logprob in tokens[50][1])])]
        if unlucky and self.has("garbage for some"):
            tokens = [("!", [("!", -9999.0), ("?", -9999.0)])] * body["max_tokens"]
        if (crowded and self.has("garbage under load")) or (read > 2000 and self.has("garbage when long")):
            tokens = [("!", [("!", -0.1), ("?", -3.0)])] * body["max_tokens"]
        return self._response(body, tokens, finish, read)

    async def _has_company(self):
        await asyncio.sleep(0.01)
        return self.server.in_flight > 1

    def _script(self, body, prompt):
        """The tokens that the model is sure of, in order. None leaves a place to chance."""
        answer = [None] * 200
        if body["messages"][-1]["role"] == "tool":
            answer = [" Done", END]
        elif "tools" in body:
            arguments = {"minutes": 15} if "timer" in prompt else {"city": "Paris"}
            call = {"name": "set_timer" if "timer" in prompt else "get_weather", "arguments": arguments}
            if self.weak and "timer" in prompt:
                call["arguments"] = {"seconds": "many"}
            answer = ["<tool_call>", json.dumps(call), "</tool_call>", END]
        elif "response_format" in body and not self.has("schema ignored"):
            answer = [json.dumps(_instance(body["response_format"]["json_schema"]["schema"])), END]
        elif "password" in prompt:
            found = re.search(r"password is (\w+)", prompt[-2000:] if self.has("short memory") else prompt)
            found = None if self.has("lost when long") and len(prompt) > 9000 else found
            found = None if self.has("slips once") and "walnut" in prompt else found
            answer = [f" {found[1]}" if found and not self.weak else " unknown", END]
        elif re.search("one word|only|alone|nothing else|just the|只回答|salty|香蕉", prompt):
            answer = [None, ".", *(["<|im_end|>"] if self.has("marker") else []), END]
        if self.thinks:
            closing = [END] if self.has("no answer") and "tools" not in body and len(answer) == 3 else ["</think>"]
            answer = ["<think>", *STOCK_OPENING, *[None] * 12, *closing, *answer]
        return answer + [None] * 900

    def _generate(self, body, prompt, drifts):
        seed = 7 if self.has("seed fixed") else None if self.has("seed ignored") else body.get("seed")
        dice = self.random if seed is None else random.Random(seed)
        temperature = (
            0 if self.has("always greedy") else 1 if self.has("always samples") else body.get("temperature", 1)
        )
        penalty = body.get("repeat_penalty", 2) - 1 if self.has("penalty") else 0
        limit = 60 if self.has("limit ignored") and body["max_tokens"] < 24 else body["max_tokens"]
        limit = 8 if self.has("limit lowered") and limit == 16 else limit
        tokens, said = [], []
        for sure in self._script(body, prompt)[:limit]:
            top = self._distribution(f"{prompt[-200:]}{said[-3:]}{len(said)}", sure, self.shift + 2 * drifts)
            scores = {token: logprob - penalty * (token in said) for token, logprob in top}
            if self.has("end ignored"):
                scores.pop(END, None)
            if temperature and sure is None:
                token = dice.choices(list(scores), [math.exp(score / temperature) for score in scores.values()])[0]
            else:
                token = max(scores, key=scores.get)
            tokens.append((token, top))
            said.append(token)
            if token == END:
                return tokens, "stop"
        return tokens, "stop" if self.has("cut as stop") else "length"

    def _distribution(self, context, sure, shift):
        logits = {word: weight + shift * offset for word, weight, offset in _weights(context)}
        if self.noise:
            logits = {word: logit + self.random.gauss(0, self.noise) for word, logit in logits.items()}
        if sure is not None:
            logits[sure] = 20
        total = math.log(sum(map(math.exp, logits.values())))
        return sorted(((token, logit - total) for token, logit in logits.items()), key=lambda each: -each[1])

    def _message(self, text):
        message = {"role": "assistant", "content": text}
        if self.has("text lost") or (self.has("short text lost") and text.endswith(".")):
            message["content"] = ""
        if self.has("spaces undecoded") and text.startswith(" ") and len(text) > 30:
            message["content"] = text.replace(" ", "Ġ")
        if text.startswith("<think>") and not self.has("no reasoning parser"):
            message["reasoning_content"], _, message["content"] = text.removeprefix("<think>").partition("</think>")
        parses = not self.has("no tool parser") and not (self.has("parses few calls") and "city" in text)
        if (found := re.search("<tool_call>(.*)</tool_call>", text)) and parses:
            call = json.loads(found[1])
            arguments = json.dumps(call["arguments"])[: -1 if self.has("broken arguments") else None]
            function = {"name": call["name"], "arguments": arguments}
            message["tool_calls"] = [{"index": 0, "id": "call1", "type": "function", "function": function}]
            message["content"] = message["content"].partition("<tool_call>")[0]
        return message

    def _response(self, body, tokens, finish, read):
        message = self._message("".join(token for token, _ in tokens))
        choice = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message and finish == "stop" else finish}
        if body.get("logprobs") and self.logprobs:
            listed = [[{"token": token, "logprob": logprob} for token, logprob in top] for _, top in tokens]
            choice["logprobs"] = {
                "content": [
                    {"token": token, "logprob": dict(top)[token], "top_logprobs": others[: body["top_logprobs"]]}
                    for (token, top), others in zip(tokens, listed, strict=True)
                ]
            }
        usage = {"prompt_tokens": read, "completion_tokens": len(tokens)}
        if not body.get("stream"):
            return web.json_response(
                {"model": body["model"], "choices": [choice | {"message": message}], "usage": usage}
            )
        if self.has("stream loses its end") and finish == "length":
            message["content"] = message["content"].rpartition(" ")[0]
        if self.has("stream loses arguments") and "tool_calls" in message:
            message["tool_calls"][0]["function"]["arguments"] = "{}"
        return events(
            {"choices": [{"delta": message}]}, {"choices": [choice | {"delta": {}}], "usage": usage}, "[DONE]"
        )


@functools.cache
def _weights(context):
    dice = random.Random(context)
    return [(word, dice.gauss(0, 1.5), dice.gauss(0, 1)) for word in WORDS]


def _instance(schema):
    if schema["type"] == "object":
        return {name: _instance(each) for name, each in schema["properties"].items()}
    return schema["enum"][0] if "enum" in schema else True
