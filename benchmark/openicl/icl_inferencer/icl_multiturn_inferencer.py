"""A conversation: one request for each of the user's turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.records import Message, Question, Reply, Request
from ...core.registry import ICL_INFERENCERS
from ...models.base import Model
from ..prompter import Prompter
from .icl_base_inferencer import Send
from .icl_gen_inferencer import GenInferencer, cut_at_stop

_MODES = ("every", "every_with_gt", "last")
_REPLYING = ("BOT", "assistant")


def usage_of(replies: Sequence[Reply]) -> dict[str, Any]:
    """The token counts of several requests together, as a reply's fields."""
    usage = {}
    for field in ("input_tokens", "output_tokens", "cached_tokens"):
        counts = [count for reply in replies if (count := getattr(reply, field)) is not None]
        usage[field] = sum(counts) if counts else None
    return usage


@ICL_INFERENCERS.register_module()
class MultiTurnGenInferencer(GenInferencer):
    """The history is the model's own replies (`every`) or the references; `last` asks only the final turn.

    The prediction is the last reply. The line's `turns` field has them all.
    """

    takes_turns = True

    def __init__(self, infer_mode: str = "every", **keys: Any) -> None:
        super().__init__(**keys)
        if infer_mode not in _MODES:
            raise ConfigError(f"`infer_mode` must be one of {', '.join(_MODES)}, not `{infer_mode}`.")
        self.infer_mode = infer_mode

    def check(self, model: Model) -> None:
        if not model.chat:
            raise ConfigError("A conversation needs a chat model, such as vllm_api_general_chat.")

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        """`extra` is the mode, and the length of the history at each request."""
        row = prompter.row(position)
        dialogue = prompter.dialogue(position, row)
        messages = model.formatter.format(dialogue)
        if isinstance(dialogue, str) or isinstance(messages, str):
            raise ConfigError("MultiTurnGenInferencer needs a dialogue template.")
        examples = sum(turn.role == "BOT" and turn.section in ("begin", "example") for turn in dialogue)
        replies = [place for place, message in enumerate(messages) if message["role"] in _REPLYING][examples:]
        asked_again = replies if self.infer_mode != "last" else []
        for place in asked_again if self.infer_mode == "every" else ():
            messages[place]["prompt"] = ""  # the model's own reply goes here
        extra = {"mode": self.infer_mode, "ends": [*asked_again, len(messages)]}
        return Question(position, messages, self.row_limit(prompter, row), self.stop, extra)

    def first_request(self, question: Question, repeat: int = 0) -> Request:
        return Request(question.prompt[: question.extra["ends"][0]], question.max_out_len, question.stop, repeat)

    async def answer(self, send: Send, question: Question, repeat: int) -> Reply:
        history: list[Message] = list(question.prompt)
        replies: list[Reply] = []
        for end in question.extra["ends"]:
            reply = await send(Request(history[:end], question.max_out_len, question.stop, repeat))
            replies.append(cut_at_stop(reply, question.stop))
            if reply.rejected:
                break
            if self.infer_mode == "every" and end < len(history):
                history[end] = history[end] | {"prompt": replies[-1].text}
        turns = [{"prediction": r.text, "reasoning": r.reasoning, "finish_reason": r.finish_reason} for r in replies]
        unopened = any(reply.unopened_thought for reply in replies)
        return structs.replace(replies[-1], unopened_thought=unopened, extra={"turns": turns}, **usage_of(replies))
