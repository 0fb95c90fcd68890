"""An agent: the model calls tools, and gets their results, until it answers without a call."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Annotated, Any

from msgspec import Meta, Struct, structs

from ...config.values import checked
from ...core.errors import ConfigError, suggestion
from ...core.grades import Row
from ...core.messages import Json, Message, ToolCall
from ...core.redaction import log
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Reply, Request, Send, Transcript
from ...core.tools import arguments_of, result_of
from ...models.base import Model
from ...models.engine.faults import Fault
from ...store.journal import Steps
from ..prompter import Prompter
from ..tools import Toolbox, ToolError, ToolSession, toolbox_of
from .episode import Episode
from .icl_gen_inferencer import GenInferencer

_Count = Annotated[int, Meta(ge=1)]


class Limits(Struct, frozen=True):
    max_steps: _Count
    max_tokens: _Count | None
    tool_timeout: Annotated[float, Meta(gt=0)] | None
    max_episodes: _Count | None


class AgentQuestion(Question, frozen=True, kw_only=True):
    setup: Json  # the limits, and the tools' code
    row: Row | None  # where a class of tools is built from it

    def details(self) -> Json:
        return [self.setup, self.row]


@ICL_INFERENCERS.register_module()
class AgentInferencer(GenInferencer):
    """`tools` holds functions, classes whose public methods are tools, and MCP servers as dicts.

    `max_steps` counts the model's replies, and `max_tokens` the input and output of them all. `tool_timeout` is in
    seconds for each call. `max_episodes` is how many samples may be under way at once.
    """

    def __init__(
        self,
        tools: Sequence[Any],
        max_steps: int = 20,
        max_tokens: int | None = None,
        tool_timeout: float | None = 60,
        max_episodes: int | None = None,
        **keys: Any,
    ) -> None:
        super().__init__(**keys)
        limits = dict(max_steps=max_steps, max_tokens=max_tokens, tool_timeout=tool_timeout, max_episodes=max_episodes)
        self.limits = checked(limits, Limits, "AgentInferencer")
        self.toolboxes = list(map(toolbox_of, tools if isinstance(tools, (list, tuple)) else [tools]))
        self.specs = [spec for toolbox in self.toolboxes for spec in toolbox.specs]
        names = [spec["function"]["name"] for spec in self.specs]
        if not names:
            raise ConfigError("AgentInferencer has no `tools`. Give functions, a class or an MCP server.")
        if repeated := [name for name in names if names.count(name) > 1]:
            raise ConfigError(f"Two tools are called `{repeated[0]}`. Rename one of them.")
        self.max_episodes = max_episodes or min(toolbox.max_episodes for toolbox in self.toolboxes)
        self._places = asyncio.Semaphore(self.max_episodes)

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        asked = super().question(prompter, model, position)
        setup = [self.limits.max_steps, self.limits.max_tokens, self.limits.tool_timeout]
        row = prompter.reader.test[position] if any(toolbox.takes_row for toolbox in self.toolboxes) else None
        fields: dict[str, Any] = structs.asdict(asked) | {
            "parameters": (asked.parameters or {}) | {"tools": self.specs}
        }
        return AgentQuestion(**fields, setup=[*setup, *(toolbox.version for toolbox in self.toolboxes)], row=row)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, AgentQuestion)
        try:
            return await self._episode(send, question, repeat)
        except Fault:
            if isinstance(send, Steps):
                send.interrupted = True  # also when it was an MCP server that failed, the steps so far stand
            raise

    async def _episode(self, send: Send, question: AgentQuestion, repeat: int) -> Transcript:
        async with self._places, AsyncExitStack() as stack:
            sessions = [(box, await stack.enter_async_context(box.open(question.row))) for box in self.toolboxes]
            episode, tools = Episode(send, question, repeat), _Tools(sessions, send, self.limits.tool_timeout)
            ended_by = await self._play(episode, tools)
            state = {name: value for _, session in sessions for name, value in session.state().items()}
        return episode.transcript(state or None, ended_by)

    async def _play(self, episode: Episode, tools: _Tools) -> str | None:
        """Returns the limit that ended the episode, if one did."""
        for _ in range(self.limits.max_steps):
            reply = await episode.ask()
            if not reply.message.tool_calls or reply.finish_reason == "length":
                return None
            for call in reply.message.tool_calls:
                episode.add(await tools.result(call, len(episode.messages)))
            if self.limits.max_tokens and episode.tokens >= self.limits.max_tokens:
                return "max_tokens"
        return "max_steps"


class _Tools:
    """The tools of one episode. Results go to the journal, so a resumed episode makes the same requests."""

    def __init__(self, sessions: list[tuple[Toolbox, ToolSession]], send: Send, timeout: float | None) -> None:
        self._owners = {spec["function"]["name"]: (box, session) for box, session in sessions for spec in box.specs}
        self._send, self._timeout = send, timeout

    async def result(self, call: ToolCall, place: int) -> Message:
        if call.name not in self._owners:
            return result_of(call, f"Error: There is no tool `{call.name}`.{suggestion(call.name, self._owners)}", True)
        if (arguments := arguments_of(call)) is None:
            return result_of(call, f"Error: The arguments are not a JSON object: {call.arguments[:200]}", True)
        toolbox, session = self._owners[call.name]
        if not isinstance(self._send, Steps):
            return await self._run(session, call, arguments)
        # A tool with state is run again even if its result is known, since that is how the state comes back.
        fresh = await self._run(session, call, arguments) if toolbox.has_state else None

        async def run(_: Request) -> Reply:
            return Reply(fresh or await self._run(session, call, arguments))

        result = (await self._send(Request(f"{place} {call.name} {call.arguments}", to="tools"), run)).message
        if fresh and fresh != result:
            log.warning("`%s` gave another result when its episode was resumed. The model gets the first.", call.name)
        return result

    async def _run(self, session: ToolSession, call: ToolCall, arguments: dict[str, Any]) -> Message:
        try:
            return result_of(call, await asyncio.wait_for(session.call(call.name, arguments), self._timeout))
        except ToolError as error:
            return result_of(call, f"Error: {error}", True)
        except asyncio.TimeoutError:
            return result_of(call, f"Error: The tool timed out after {self._timeout:g} seconds.", True)
