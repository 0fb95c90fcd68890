"""AISBench's contract for an inferencer of the user's own, on top of our engine."""

from __future__ import annotations

import asyncio
import contextvars
import copy
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any

from ..config.describe import source_digest
from ..core.errors import ConfigError, user_code
from ..core.messages import Json
from ..core.redaction import log
from ..core.replies import Question, Send, Transcript
from ..models.base import Model
from ..openicl.icl_inferencer.icl_gen_inferencer import GenInferencer, cut_at_stop
from ..openicl.prompter import Prompter
from .exchange import Exchange, GenInferencerOutputHandler, ModelView, RetrieverView, current
from .output import RequestOutput, our_prompt

_HOOKS = ("get_data_list", "do_request", "batch_inference")
_MOST_THREADS = 256
_model: contextvars.ContextVar[ModelView] = contextvars.ContextVar("model")


class _StatusCounter:
    async def _counted(self) -> None:
        """The engine counts requests itself."""

    post = rev = failed = finish = case_finish = _counted


class _Listed(Question, frozen=True, kw_only=True):
    """One of the dicts that `get_data_list` returned."""

    data: dict[str, Any]
    model: Model
    code: str  # a hash of the user's class

    def origin_prompt(self) -> Any:
        return self.data["prompt"]

    def details(self) -> Json:
        own = {key: value for key, value in self.data.items() if key not in ("prompt", "index", "gold", "data_abbr")}
        return own | {"inferencer": self.code}


class ListingInferencer(GenInferencer):
    """`get_data_list` lists the samples; `do_request` or `batch_inference` answers one, and reports it."""

    logger, perf_mode, status_counter = log, False, _StatusCounter()

    def __init__(
        self,
        model_cfg: Any = None,
        batch_size: int | None = 1,
        mode: str = "infer",
        output_json_filepath: str | None = None,
        save_every: int | None = 1,
        **keys: Any,
    ) -> None:
        """Requests, batches and files are the engine's business, so the first five have no effect."""
        super().__init__(**keys)
        self.model_cfg, self.batch_size, self.save_every = model_cfg, batch_size, save_every
        self.output_handler = GenInferencerOutputHandler()
        self._lists: dict[tuple[Prompter, Model], list[dict[str, Any]]] = {}

    @property
    def model(self) -> ModelView:
        """One inferencer serves every model."""
        return _model.get()

    def get_data_list(self, retriever: Any) -> list[dict[str, Any]]:
        prompter, model = retriever._prompter, self.model._model
        golds = retriever.get_gold_ans()
        questions = (GenInferencer.question(self, prompter, model, n) for n in range(len(prompter.reader.test)))
        return [
            {
                "prompt": each.origin_prompt(),
                "data_abbr": prompter.abbr,
                "index": each.id,
                "max_out_len": each.max_out_len,
            }
            | ({"gold": golds[each.id]} if golds else {})
            for each in questions
        ]

    async def do_request(self, data: dict[str, Any], token_bucket: Any, session: Any) -> None:
        output = RequestOutput()
        await self.model.generate(data["prompt"], data["max_out_len"], output)
        await self.output_handler.report_cache_info(data["index"], data["prompt"], output)

    def batch_inference(self, datum: dict[str, Any]) -> None:
        for text in self.model.generate(datum["prompt"], datum["max_out_len"][0]):
            self.output_handler.report_cache_info_sync(datum["index"][0], datum["prompt"][0], text)

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        if (prompter, model) not in self._lists:
            context = contextvars.Context()  # apart from any sample under way
            context.run(_model.set, ModelView(model))
            with user_code("Listing the samples"):
                listed = list(context.run(self.get_data_list, RetrieverView(prompter)))
            listed.sort(key=lambda data: data.get("index", 0))
            if len(listed) != len(prompter.reader.test) or not all("prompt" in data for data in listed):
                raise ConfigError("`get_data_list` must return one dict with a `prompt` for each row.")
            self._lists[prompter, model] = listed
        data = self._lists[prompter, model][position] | {"index": position}
        prompt, limit = our_prompt(data["prompt"]), data.get("max_out_len")
        return _Listed(position, prompt, limit, self.stop, data=data, model=model, code=self._source)

    @cached_property
    def _source(self) -> str:
        return source_digest(type(self))

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="inferencer")

    def _defines(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(ListingInferencer, hook)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, _Listed)
        data, model = copy.deepcopy(question.data) | {"max_out_len": question.max_out_len}, question.model
        exchange = Exchange(send, repeat, question.max_out_len, asyncio.get_running_loop())
        _model.set(ModelView(model))
        current.set(exchange)
        if self._defines("batch_inference") and not (model.is_service and self._defines("do_request")):
            # Each sample is a batch of its own here; a local model batches the requests that reach it together.
            datum = {key: [value] for key, value in data.items()}
            await exchange.loop.run_in_executor(
                self._threads, contextvars.copy_context().run, self.batch_inference, datum
            )
        else:
            await self.do_request(data, None, None)
        return Transcript([cut_at_stop(exchange.result(), question.stop)])


class BaseApiInferencer(ListingInferencer):
    """For services. A subclass defines `get_data_list`, async `do_request`, or both."""


class BaseLocalInferencer(ListingInferencer):
    """For local models. A subclass defines `get_data_list`, `batch_inference`, or both."""


def with_hooks(kind: type) -> type:
    """A subclass of `GenInferencer` that defines a hook means it to be called."""
    if issubclass(kind, ListingInferencer) or not any(hasattr(kind, name) for name in _HOOKS):
        return kind
    return type(kind.__name__, (kind, ListingInferencer), {"__module__": kind.__module__})
