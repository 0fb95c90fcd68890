"""One side of a conversation that grows: what a model has seen and said so far."""

from __future__ import annotations

from msgspec import structs

from ...core.messages import Json, Message, as_messages
from ...core.replies import Question, Reply, Send, Transcript
from ...core.tools import ToolSpec, arguments_of


class Episode:
    def __init__(self, send: Send, question: Question, repeat: int, to: str | None = None) -> None:
        """`to` is the role of the model that is asked, if that is not the one under test."""
        self._send, self._question, self._repeat, self._to = send, question, repeat, to
        self._history = list(as_messages(question.prompt))
        self.messages: list[Message] = []  # all that followed the prompt
        self.replies: list[Reply] = []

    def add(self, *messages: Message) -> None:
        self.messages += messages
        self._history += map(_sendable, messages)

    def offer(self, tools: list[ToolSpec]) -> None:
        """Further tools, from the next request on."""
        if tools:
            given = self._question.parameters or {}
            parameters = given | {"tools": [*given.get("tools", ()), *tools]}
            self._question = structs.replace(self._question, parameters=parameters)

    async def ask(self) -> Reply:
        """The model's next reply, which joins the conversation."""
        request = self._question.request(self._repeat, list(self._history))
        reply = await self._send(structs.replace(request, to=self._to) if self._to else request)
        if not all(call.id for call in reply.message.tool_calls):
            reply = structs.replace(reply, message=_with_ids(reply.message, len(self.replies)))
        self.replies.append(reply)
        if not reply.rejected:
            self.add(reply.message)
        return reply

    @property
    def tokens(self) -> float:
        """Input and output, over all requests."""
        return sum((reply.usage.input_tokens or 0) + reply.estimated_tokens for reply in self.replies)

    def transcript(self, state: Json = None, ended_by: str | None = None) -> Transcript:
        return Transcript(self.replies, self.messages, state, ended_by=ended_by)


def _with_ids(message: Message, step: int) -> Message:
    """Some services give a call no id, yet want one on its result. These are the same in a resumed episode."""
    calls = (structs.replace(call, id=call.id or f"call_{step}_{n}") for n, call in enumerate(message.tool_calls))
    return structs.replace(message, tool_calls=tuple(calls))


def _sendable(message: Message) -> Message:
    """Servers parse the calls in a history, so one malformed call would fail every later request."""
    if all(call.arguments.strip() and arguments_of(call) is not None for call in message.tool_calls):
        return message
    calls = (call if arguments_of(call) else structs.replace(call, arguments="{}") for call in message.tool_calls)
    return structs.replace(message, tool_calls=tuple(calls))
