"""What a user's model class fills in for one request: AISBench's contract."""

from __future__ import annotations

from copy import deepcopy
from typing import Any, cast

from msgspec import structs

from ..core.messages import Message, Prompt, from_openai, images_of, openai_messages, stored_prompt
from ..core.replies import Reply, Usage


def saying(reply: Reply, content: Any) -> Reply:
    """The reply with the content that a user's code gave, which need not be text."""
    return reply.with_text(content) if isinstance(content, str) else reply.with_text("", answer=content)


def our_prompt(given: Any) -> Prompt:
    """AISBench's list of {role, prompt} as messages. Any other value is for the user's own model, and stays."""
    if isinstance(given, list) and all(isinstance(turn, dict) and {"role", "prompt"} <= turn.keys() for turn in given):
        return [_message(turn["role"], turn["prompt"]) for turn in given]
    return cast(Prompt, given)


def _message(role: str, said: Any) -> Message:
    """AISBench gives text and images as OpenAI's content parts."""
    if not isinstance(said, list):
        return Message.said_by(role, said)
    return structs.replace(Message.said_by(role, ""), content=from_openai({"role": "user", "content": said}).content)


def their_prompt(prompt: Prompt) -> Any:
    """The reverse of `our_prompt`, as a copy that a hook may change."""
    is_messages = isinstance(prompt, list) and all(isinstance(message, Message) for message in prompt)
    turns: Any = deepcopy(stored_prompt(prompt) if is_messages else prompt)
    for turn, sent in zip(turns, openai_messages(prompt), strict=True) if images_of(prompt) else ():
        turn["prompt"] = sent["content"]
    return turns


class Output:
    def __init__(self, perf_mode: bool = False) -> None:
        self.perf_mode = perf_mode
        self.input: Any = None
        self.content: Any = ""
        self.reasoning_content: str | None = ""
        self.finish_reason: str | None = None  # ours: "length" marks a reply that the limit cut
        self.input_tokens: int | None = 0
        self.output_tokens: int | None = 0
        self.success, self.error_info = False, ""
        self.uuid, self.turn_id = "", 0
        self.extra_perf_data: dict[str, Any] = {}
        self.extra_details_data: dict[str, Any] = {}

    def get_prediction(self) -> Any:
        return self.content

    async def record_time_point(self) -> None:
        """Accepted: the engine keeps the time."""

    def fill(self, reply: Reply) -> None:
        self.content, self.reasoning_content, self.finish_reason = (
            reply.prediction,
            reply.reasoning,
            reply.finish_reason,
        )
        self.input_tokens, self.output_tokens = reply.usage.input_tokens, reply.usage.output_tokens
        self.success, self.error_info = not reply.rejected, reply.error or ""

    def reply(self, max_out_len: int | None) -> Reply:
        used_up = max_out_len and (self.output_tokens or 0) >= max_out_len
        notes = {"extra_perf_data": self.extra_perf_data, "extra_details_data": self.extra_details_data}
        reply = Reply.of(
            "",
            self.reasoning_content or "",
            finish_reason=self.finish_reason or ("length" if used_up else "stop"),
            usage=Usage(self.input_tokens or None, self.output_tokens or None),
            notes={name: value for name, value in notes.items() if value} or None,
        )
        return saying(reply, self.content)


class RequestOutput(Output):
    pass
