"""One prompt, one generated reply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.registry import ICL_INFERENCERS
from ...core.replies import STOP_BEFORE_LIMIT, Question, Reply, Send, Transcript
from ...grading.stops import first_stop
from ...models.base import Model
from ..prompter import Prompter
from .icl_base_inferencer import BaseInferencer


@ICL_INFERENCERS.register_module()
class GenInferencer(BaseInferencer):
    def __init__(self, gen_field_replace_token: str = "", stopping_criteria: Sequence[str] = (), **keys: Any) -> None:
        super().__init__(**keys)
        self.gen_field_replace_token = gen_field_replace_token
        stops = [stopping_criteria] if isinstance(stopping_criteria, str) else stopping_criteria or ()
        self.stop = tuple(filter(None, stops))

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        row = prompter.row(position)
        if (gold := prompter.reader.output_column) and prompter.hides_gold and prompter.template.hides_gold:
            row[gold] = self.gen_field_replace_token
        prompt = model.formatter.format(prompter.dialogue(position, row))
        return Question(
            position, prompt, self.row_limit(prompter, row), self.stop, prompter.template.request_fields(row)
        )

    def row_limit(self, prompter: Prompter, row: Row) -> int | None:
        if "max_out_len" not in prompter.reader.input_columns or row.get("max_out_len") in (None, ""):
            return None
        try:
            return int(row["max_out_len"])
        except ValueError:
            raise ConfigError(f"Row {row['idx']} of {prompter.abbr}: `max_out_len` is not a number.") from None

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        return Transcript([cut_at_stop(await send(question.request(repeat)), question.stop)])


def cut_at_stop(reply: Reply, stop: Sequence[str]) -> Reply:
    """The reasoning is already apart, so a stop string inside it has no effect."""
    place = first_stop(reply.text, stop) if stop else None
    return reply if place is None else cut_at(reply, place)


def cut_at(reply: Reply, place: int) -> Reply:
    ending = STOP_BEFORE_LIMIT if reply.finish_reason in ("length", STOP_BEFORE_LIMIT) else "stop"
    return reply.with_text(reply.text[:place], finish_reason=ending)
