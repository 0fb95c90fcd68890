"""A line of `predictions/<model>/<dataset>.jsonl`: a transcript, laid out flat as AISBench has it."""

from __future__ import annotations

import os
from typing import Any

from msgspec import Struct, structs

from ..core.messages import Json, Message, ToolCall
from ..core.replies import Reply, TokenLogprob, Transcript, Usage


class StoredReply(Struct, frozen=True, omit_defaults=True, kw_only=True):
    prediction: Json
    reasoning: str = ""
    finish_reason: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    raw: dict[str, Any] | None = None
    logprobs: tuple[TokenLogprob, ...] = ()

    def reply(self) -> Reply:
        text, answer = (self.prediction, None) if isinstance(self.prediction, str) else ("", self.prediction)
        message = Message("assistant", text, self.reasoning, self.tool_calls, raw=self.raw)
        return Reply(message, self.finish_reason, logprobs=self.logprobs, answer=answer)


def _reply_fields(reply: Reply) -> dict[str, Any]:
    return {
        "prediction": reply.prediction,
        "reasoning": reply.message.reasoning,
        "finish_reason": reply.finish_reason,
        "tool_calls": reply.message.tool_calls,
        "raw": reply.message.raw,
        "logprobs": reply.logprobs,
    }


class Prediction(StoredReply, frozen=True, omit_defaults=True, kw_only=True):
    """The inherited fields are those of the last reply. The token counts are those of all replies together."""

    data_abbr: str
    id: int
    success: bool
    uuid: str
    origin_prompt: Json
    prompt_file: str | None = None  # in `blobs/`, where `origin_prompt` has only the two ends of a large prompt
    tools: Json = None  # those that the first request offered
    gold: Json = None
    repeat: int | None = None
    fingerprint: str | None = None  # None in a line that another tool wrote
    model: str | None = None
    system_fingerprint: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int | None = None
    seconds: float | None = None
    rejected: str | None = None
    error_info: str | None = None
    unopened_thought: bool = False
    prompt_shortened: bool = False  # by us, as a protocol or the user asked; one of a reply's notes
    prompt_cut: bool = False  # by the server; one of a reply's notes
    limit_lowered: bool = False  # so is this
    turns: list[StoredReply] = []  # every reply, where there were several
    messages: list[Message] = []
    state: Json = None
    ended_by: str | None = None

    @classmethod
    def of(cls, transcript: Transcript, **sample: Any) -> Prediction:
        """`sample` has the fields that say which question was asked."""
        replies, last, usage = transcript.replies, transcript.last, transcript.usage
        return cls(
            **sample,
            **_reply_fields(last),
            success=not last.rejected,
            uuid=os.urandom(16).hex(),
            model=last.model,
            system_fingerprint=last.system_fingerprint,
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cached_tokens=usage.cached_tokens,
            rejected=last.rejected,
            error_info=last.error,
            unopened_thought=any(reply.unopened_thought for reply in replies),
            turns=[StoredReply(**_reply_fields(reply)) for reply in replies]
            if len(replies) > 1 or transcript.conversation
            else [],
            messages=transcript.messages,
            state=transcript.state,
            ended_by=transcript.ended_by,
        )

    @property
    def usage(self) -> Usage:
        return Usage(self.input_tokens, self.output_tokens, self.cached_tokens)

    def transcript(self) -> Transcript:
        *earlier, last = (turn.reply() for turn in self.turns or [self])
        last = structs.replace(last, usage=self.usage, model=self.model, rejected=self.rejected, error=self.error_info)
        return Transcript([*earlier, last], self.messages, self.state, ended_by=self.ended_by)
