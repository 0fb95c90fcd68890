"""The model and the retriever, as an inferencer that follows AISBench's contract sees them."""

from __future__ import annotations

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from msgspec import structs

from ..core.errors import RunError
from ..core.messages import stored_prompt
from ..core.replies import Reply, Request, Send
from ..models.base import Model
from ..models.engine.faults import Cause, Fault
from ..openicl.prompter import Prompter
from ..utils.prompt import Dialogue
from .output import Output, our_prompt, saying


@dataclass
class Exchange:
    """One sample's requests, and what the user's code reported as its answer."""

    send: Send
    repeat: int
    max_out_len: int | None
    loop: asyncio.AbstractEventLoop
    replies: list[Reply] = field(default_factory=list)
    reported: list[Any] = field(default_factory=list)

    async def ask(self, prompt: Any, max_out_len: int | None) -> Reply:
        self.replies.append(
            await self.send(Request(our_prompt(prompt), max_out_len or self.max_out_len, repeat=self.repeat))
        )
        return self.replies[-1]

    def result(self) -> Reply:
        last = self.replies[-1] if self.replies else Reply(finish_reason="stop")
        if last.rejected:
            return last
        if not self.reported:
            raise RunError("The inferencer reported no answer: call `output_handler.report_cache_info`.")
        output = self.reported[-1]
        if not isinstance(output, Output):
            return saying(last, output)
        if output.error_info:
            raise Fault(Cause.REFUSED, str(output.error_info))
        return structs.replace(output.reply(None), unopened_thought=last.unopened_thought)


current: ContextVar[Exchange] = ContextVar("exchange")


class ModelView:
    def __init__(self, model: Model) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    @property
    def max_out_len(self) -> int | None:
        """While the prompts are listed it is None, which stands for the model's limit."""
        return exchange.max_out_len if (exchange := current.get(None)) else None

    def parse_template(self, prompt: Dialogue, mode: str = "gen") -> Any:
        return stored_prompt(self._model.formatter.format(prompt, generate=mode == "gen"))

    def generate(self, input: Any, max_out_len: int | None, output: Output | None = None, **unused: Any) -> Any:
        """With an `output`, a coroutine that fills it in. Without, the texts for a list of inputs."""
        exchange = current.get()
        if output is None:
            asked = [asyncio.run_coroutine_threadsafe(exchange.ask(one, max_out_len), exchange.loop) for one in input]
            return [reply.result().prediction for reply in asked]

        async def fill() -> None:
            output.input = input
            output.fill(await exchange.ask(input, max_out_len))

        return fill()


class RetrieverView:
    def __init__(self, prompter: Prompter) -> None:
        self._prompter = prompter

    def __getattr__(self, name: str) -> Any:
        return getattr(self._prompter.retriever, name)

    def retrieve(self) -> list[list[int]]:
        return list(map(list, self._prompter.example_ids))

    def generate_ice(self, ids: list[int]) -> Dialogue:
        return self._prompter.render_examples(ids)

    def generate_prompt_for_generate_task(self, idx: int, ice: Dialogue, gen_field_replace_token: str = "") -> Dialogue:
        row, template = self._prompter.row(idx), self._prompter.template
        if (gold := self._prompter.reader.output_column) and template.hides_gold:
            row[gold] = gen_field_replace_token
        return self._prompter.with_system_prompt(template.render(row, ice))

    def get_gold_ans(self) -> list[Any] | None:
        reader = self._prompter.reader
        return reader.test[reader.output_column] if reader.output_column else None


class GenInferencerOutputHandler:
    """Hands the answer of the sample under way back to the engine, which stores it."""

    def __init__(self, perf_mode: bool = False, save_every: int = 1) -> None:
        """Both are accepted and unused: every answer is saved at once."""

    def report_cache_info_sync(self, id: int, input: Any, output: Any, data_abbr: str = "", gold: Any = None) -> bool:
        current.get().reported.append(output)
        return True

    async def report_cache_info(self, id: int, input: Any, output: Any, data_abbr: str = "", gold: Any = None) -> bool:
        return self.report_cache_info_sync(id, input, output)
