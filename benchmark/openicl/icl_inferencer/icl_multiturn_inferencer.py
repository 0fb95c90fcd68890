"""A conversation: one request for each of the user's turns."""

from __future__ import annotations

from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.messages import Json, Prompt, as_messages
from ...core.registry import ICL_INFERENCERS
from ...core.replies import Question, Reply, Request, Send, Transcript
from ...models.base import Model
from ..prompter import Prompter
from .icl_gen_inferencer import GenInferencer, cut_at_stop

_MODES = ("every", "every_with_gt", "last")


class Conversation(Question, frozen=True, kw_only=True):
    """`prompt` has every turn, with those that the model is to fill left empty."""

    mode: str
    ends: list[int]  # the length of the history at each request

    def request(self, repeat: int = 0, prompt: Prompt | None = None) -> Request:
        return super().request(repeat, self.prompt[: self.ends[0]] if prompt is None else prompt)

    def details(self) -> Json:
        return {"mode": self.mode, "ends": self.ends}


@ICL_INFERENCERS.register_module()
class MultiTurnGenInferencer(GenInferencer):
    """The history is the model's own replies (`every`) or the references; `last` asks only the final turn.

    The prediction is the last reply. The line's `turns` field has them all.
    """

    def __init__(self, infer_mode: str = "every", **keys: Any) -> None:
        super().__init__(**keys)
        if infer_mode not in _MODES:
            raise ConfigError(f"`infer_mode` must be one of {', '.join(_MODES)}, not `{infer_mode}`.")
        self.infer_mode = infer_mode

    def check(self, model: Model) -> None:
        if not model.chat:
            raise ConfigError("A conversation needs a chat model, such as vllm_api_general_chat.")

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        row = prompter.row(position)
        dialogue = prompter.dialogue(position, row)
        messages = model.formatter.format(dialogue)
        if isinstance(dialogue, str) or isinstance(messages, str):
            raise ConfigError("MultiTurnGenInferencer needs a dialogue template.")
        examples = sum(turn.role == "BOT" and turn.section in ("begin", "example") for turn in dialogue)
        replies = [place for place, message in enumerate(messages) if message.role == "assistant"][examples:]
        asked_again = replies if self.infer_mode != "last" else []
        for place in asked_again if self.infer_mode == "every" else ():
            messages[place] = structs.replace(messages[place], content="")  # the model's own reply goes here
        limit, ends = self.row_limit(prompter, row), [*asked_again, len(messages)]
        return Conversation(position, messages, limit, self.stop, mode=self.infer_mode, ends=ends)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, Conversation)
        history = list(as_messages(question.prompt))
        replies: list[Reply] = []
        for end in question.ends:
            replies.append(cut_at_stop(await send(question.request(repeat, history[:end])), question.stop))
            if replies[-1].rejected:
                break
            if self.infer_mode == "every" and end < len(history):
                history[end] = structs.replace(history[end], content=replies[-1].text)
        return Transcript(replies, conversation=True)
