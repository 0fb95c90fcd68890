"""Asks a model what the library's requests for one document ask."""

from __future__ import annotations

import math
from itertools import groupby
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.messages import Json, Prompt, from_openai, prompt_text
from ...core.replies import Question, Reply, Request, Send, Transcript, Usage
from ...models.base import Model
from ...models.engine.faults import Cause, Fault
from ...models.protocols.service import ServiceModel
from ...openicl.icl_inferencer import BaseInferencer, LLInferencer
from ...openicl.icl_inferencer.icl_gen_inferencer import cut_at, cut_at_stop
from ...openicl.prompter import Prompter
from ..base import BaseDataset
from .tokens import chat_text, opening_token, windows


class _Scoring(Question, frozen=True, kw_only=True):
    """`prompt` is the first context, or the text whose perplexity is wanted."""

    asked: list[Request]

    def request(self, repeat: int = 0, prompt: Prompt | None = None) -> Request:
        return self.asked[0]

    def details(self) -> Json:
        return [(request.prompt, request.continuations) for request in self.asked]


class _Generation(Question, frozen=True, kw_only=True):
    samples: int

    def details(self) -> Json:
        return self.samples


class LMEvalInferencer(BaseInferencer):
    """`samples` replies go to the task's filters together, as for a majority vote."""

    def __init__(
        self,
        output_type: str,
        samples: int = 1,
        needs_greedy: bool = False,
        dataset: BaseDataset | None = None,
        **keys: Any,
    ) -> None:
        super().__init__(**keys)
        self.output_type, self.samples, self.needs_greedy = output_type, samples, needs_greedy
        self._own_limit = self.max_out_len if dataset and dataset.keys.get("keeps_limit") else None
        self.mode = "gen" if output_type == "generate_until" else "ppl"

    def check(self, model: Model) -> None:
        if self.mode == "ppl":
            LLInferencer().check(model)

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        requests = prompter.row(position)["requests"]
        kinds = {kind for kind, *_ in requests}
        if kinds == {"loglikelihood"}:
            by_context = groupby(requests, lambda request: request[1])
            asked = [_scoring(model, context, [str(each[2]) for each in own]) for context, own in by_context]
            return _Scoring(position, asked[0].prompt, asked=asked)
        if len(requests) > 1:
            raise ConfigError("The task asks for several generations, or kinds of request, for one document.")
        if kinds == {"loglikelihood_rolling"}:
            text = requests[0][1]
            return _Scoring(position, text, asked=[Request("", continuations=each) for each in windows(model, text)])
        _, context, settings = requests[0]
        until = settings.get("until") or ()
        stop = tuple(filter(None, [until] if isinstance(until, str) else until))
        # A chat model's thought may hold a stop string, so its replies are cut here alone.
        at_server = stop and not model.chat and isinstance(model, ServiceModel) and model.takes_stop
        parameters = {"stop": list(stop)} if at_server else None
        return _Generation(position, _prompt(model, context), self._own_limit, stop, parameters, samples=self.samples)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        if isinstance(question, _Scoring):
            return Transcript([await self._score(send, question)])
        replies: list[Reply] = []
        for number in range(repeat * self.samples, (repeat + 1) * self.samples):
            replies.append(_cut(await send(question.request(number)), question.stop))
            if replies[-1].rejected:
                break
        return Transcript(replies)

    async def _score(self, send: Send, question: _Scoring) -> Reply:
        """The prediction is what the library calls `resps`: one value for each of its requests."""
        replies = []
        for request in question.asked:
            replies.append(await send(request))
            if replies[-1].rejected:
                return replies[-1]
        answer: list[Any]
        if self.output_type == "loglikelihood_rolling":
            scores = (reply.likelihoods for reply in replies)
            answer = [math.fsum(whole.logprob - sum(part.logprob for part in seen) for whole, *seen in scores)]
        else:
            answer = [[each.logprob, each.greedy] for reply in replies for each in reply.likelihoods]
            if self.needs_greedy and any(greedy is None for _, greedy in answer):
                cause = "The server did not say which token was likeliest at each place, which the task's metric needs"
                raise Fault(Cause.FATAL, cause, "Use vLLM, SGLang or a local model.")
        usage = Usage(sum(reply.usage.input_tokens or 0 for reply in replies) or None, 0)
        return structs.replace(replies[-1], answer=answer, usage=usage, likelihoods=())


def _scoring(model: Model, context: Any, continuations: list[str]) -> Request:
    text = context if isinstance(context, str) else chat_text(model, context)
    return Request(text or opening_token(model), continuations=tuple(continuations))


def _prompt(model: Model, context: Any) -> Prompt:
    if isinstance(context, str):
        return context
    messages = list(map(from_openai, context))
    if not model.chat:
        return chat_text(model, context)
    if messages[-1].role == "assistant" and not model.is_service:
        raise ConfigError(f"The task begins the reply with {prompt_text(messages[-1:])!r}. Use hf_base_model for that.")
    return messages


def _cut(reply: Reply, stop: tuple[str, ...]) -> Reply:
    """For the library a stop string counts in leading white space too. After a thought, it cannot."""
    places = [place for text in stop if (place := reply.text.find(text)) >= 0]
    if reply.reasoning or not places:
        return cut_at_stop(reply, stop)
    return cut_at(reply, min(places))
