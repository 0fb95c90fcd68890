"""The conversation between the agent, the simulated customer and their tools."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct, structs

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.messages import Json, Message, Role, ToolCall
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Reply, Request, Send, Transcript
from ...core.tools import arguments_of, result_of
from ...models.base import Model
from ...models.engine.faults import Cause, Fault
from ...openicl.icl_inferencer import BaseInferencer
from ...openicl.icl_inferencer.episode import Episode
from ...openicl.prompter import Prompter
from ...store.journal import Steps
from . import prompts
from .domain import Tau2Domain, Tau2World


class Tau2Question(Question, frozen=True, kw_only=True):
    task: Row
    customer: Question
    limits: tuple[int, int]

    def details(self) -> Json:
        return [self.task, self.customer.origin_prompt(), self.limits]


@ICL_INFERENCERS.register_module()
class Tau2Inferencer(BaseInferencer):
    """A step is a message, or the results of one message's calls. `domain` is set by the dataset."""

    def __init__(
        self, domain: Tau2Domain, max_steps: int = 200, max_errors: int = 10, max_episodes: int = 32, **keys: Any
    ) -> None:
        super().__init__(**keys)
        if not all(isinstance(limit, int) and limit >= 2 for limit in (max_steps, max_errors + 1, max_episodes + 1)):
            raise ConfigError("`max_steps` must be at least 2, and `max_errors` and `max_episodes` at least 1.")
        self.domain, self.limits, self.max_episodes = domain, (max_steps, max_errors), max_episodes
        self._places = asyncio.Semaphore(max_episodes)  # each episode holds a copy of the database

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        task, domain = prompter.reader.test[position], self.domain
        scenario = prompts.CUSTOMER.format(guidelines=domain.guidelines, instructions=task["instructions"])
        customer = Question(
            position,
            [Message("system", scenario), Message("user", prompts.GREETING)],
            parameters={"tools": task["user_tools"]} if task.get("user_tools") else None,
        )
        system = "\n\n".join(filter(None, (prompter.system_prompt, prompts.AGENT.format(policy=domain.policy))))
        prompt = [Message("system", system), Message("assistant", prompts.GREETING)]
        tools = {"tools": domain.tools}
        return Tau2Question(position, prompt, parameters=tools, task=task, customer=customer, limits=self.limits)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, Tau2Question) and isinstance(send, Steps)
        async with self._places:
            world = await asyncio.to_thread(self.domain.start, question.task)
            talk = _Conversation(send, question, repeat, world)
            ending = await talk.play()
        state: dict[str, Any] = {"ending": ending}
        if ending == "user_stop" and (assertions := question.task.get("assertions")):
            state["assertions_met"] = await _judged(send, talk.messages, assertions)
        # The customer may leave before the agent has said anything but the greeting.
        replies = talk.agent.replies or [Reply.of(prompts.GREETING, finish_reason="stop")]
        return Transcript(replies, talk.messages, state, ended_by=ending if ending.startswith("max_") else None)


class _Conversation:
    """Each side is the assistant of its own history, and sees none of the other's calls."""

    def __init__(self, send: Steps, question: Tau2Question, repeat: int, world: Tau2World) -> None:
        self.agent = Episode(send, question, repeat)
        self._customer = Episode(_demanding(send, _says_something), question.customer, repeat, to="user")
        self._world, self._limits = world, question.limits
        self.messages: list[Message] = []

    async def play(self) -> str:
        """Returns how it ended."""
        (max_steps, max_errors), steps, errors = self._limits, 0, 0
        speaker, listener = self._customer, self.agent
        while steps < max_steps and errors < max_errors:
            by: Role = "assistant" if speaker is self.agent else "user"
            reply = await speaker.ask()
            if not _says_something(reply):
                return "empty_reply"
            self.messages.append(structs.replace(reply.message, role=by))
            if results := [self._result(call, by) for call in reply.message.tool_calls]:
                speaker.add(*results)
                self.messages += results
                steps, errors = steps + 2, errors + sum(result.is_error for result in results)
            elif by == "user" and any(marker in reply.text for marker in prompts.STOP_MARKERS):
                return "user_stop"
            else:
                listener.add(Message("user", reply.text))
                speaker, listener, steps = listener, speaker, steps + 1
        return "max_errors" if errors >= max_errors else "max_steps"

    def _result(self, call: ToolCall, by: Role) -> Message:
        if (arguments := arguments_of(call)) is None:
            return result_of(call, "Error: The arguments are not a JSON object.", True)
        try:
            return result_of(call, self._world.call(call.name, arguments, by))
        except Exception as error:  # the tools refuse by raising
            return result_of(call, f"Error: {error}", True)


def _says_something(reply: Reply) -> bool:
    return not reply.rejected and bool(reply.text.strip() or reply.message.tool_calls)


def _demanding(steps: Steps, usable: Callable[[Reply], bool]) -> Send:
    """A customer or judge that fails is no fault of the agent's: the sample stays unfinished, at that step."""

    async def send(request: Request) -> Reply:
        reply = await steps(request)
        if usable(reply) and reply.finish_reason != "length":
            return reply
        steps.retract()
        why = reply.error or ("it hit its output limit" if reply.finish_reason == "length" else repr(reply.text[:200]))
        raise Fault(Cause.TRANSIENT, f"The {request.to} model's reply is unusable: {why}", "Try a stronger model.")

    return send


class _Verdict(Struct):
    metExpectation: bool


def _verdicts(text: str) -> list[bool]:
    try:
        found = msgspec.json.decode(text[text.find("{") : text.rfind("}") + 1], type=dict)
        return [verdict.metExpectation for verdict in msgspec.convert(found.get("results"), list[_Verdict])]
    except msgspec.MsgspecError:
        return []


async def _judged(steps: Steps, messages: list[Message], assertions: list[str]) -> list[bool]:
    everything = (Message("assistant", prompts.GREETING), *messages)
    conversation = "\n".join(f"{message.role}: {message.text or None}" for message in everything)
    asked = prompts.JUDGED.format(conversation=conversation, assertions=assertions)
    send = _demanding(steps, lambda reply: len(_verdicts(reply.text)) == len(assertions))
    return _verdicts((await send(Request([Message("system", prompts.JUDGE), Message("user", asked)], to="judge"))).text)
