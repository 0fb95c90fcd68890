"""Builds a task with the library, and has it render every document."""

from __future__ import annotations

import functools
import inspect
import os
import random
from collections.abc import Iterator
from typing import Any

from ...config.describe import digest
from ...core.errors import ConfigError
from ...core.grades import Row
from ...core.registry import LOAD_DATASET
from ..base import BaseDataset
from .asking import LMEvalInferencer
from .catalog import Entry, Expansion, read_yaml, refusal
from .scoring import LMEvalEvaluator

_SEED, _OTHER_SEED = 0, 1234  # the library's defaults: for `random`; for NumPy and the choice of examples
_DEFAULT_LIMIT = 256
_LIMITS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")  # in the library's order
_NOT_SAMPLING = (*_LIMITS, "until", "do_sample")
_WHERE_THE_DATA_IS = ("dataset_path", "dataset_name", "dataset_kwargs", "metadata")


@functools.cache
def _prepare_library() -> None:
    from lm_eval import utils

    # It compiles a template again for every field of every document, which is most of its time.
    utils.env.from_string = functools.cache(utils.env.from_string)


def _build(config: Entry) -> Any:
    import numpy
    from lm_eval.api.task import ConfigurableTask

    _prepare_library()
    random.seed(_SEED)  # some tasks shuffle their options
    numpy.random.seed(_OTHER_SEED)
    config = {key: value for key, value in config.items() if key not in ("tag", "group", "task_list")}
    kind = config.get("class", ConfigurableTask)
    return kind(config=config) if "config" in inspect.signature(kind.__init__).parameters else kind()


def _as_messages(messages: list[Row], add_generation_prompt: bool = True) -> list[Row]:
    """Stands in for a chat template, which is the model's to apply."""
    return messages


def _rows(task: Any, as_chat: bool) -> Iterator[Row]:
    """In order, since one generator draws the examples of all documents."""
    task.set_fewshot_seed(_OTHER_SEED)
    chat = {"apply_chat_template": as_chat, "chat_template": _as_messages if as_chat else None}
    for number, doc in enumerate(task.eval_docs):
        prefix = task.doc_to_prefix(doc)
        context = task.fewshot_context(
            doc, num_fewshot=task.config.num_fewshot or 0, fewshot_as_multiturn=as_chat, gen_prefix=prefix, **chat
        )
        built = task.construct_requests(doc=doc, ctx=context, metadata=(task.config.task, number, 1), **chat)
        instances = built if isinstance(built, list) else [built]
        requests = [(each.request_type, *each.args) for each in instances]
        yield {"requests": requests, "doc": doc, "target": task.doc_to_target(doc)}


@LOAD_DATASET.register_module()
class LMEvalDataset(BaseDataset):
    """A config gives `task`, a name or a YAML file. `expand` turns that into an entry for each task."""

    @staticmethod
    def expand(entry: Entry, may_run_code: bool) -> tuple[list[Entry], list[Entry]]:
        """The entries, and their summary groups."""
        entries, groups = [entry], []
        if "task" in entry:
            expansion = Expansion(str(entry["task"]))
            shared = {key: value for key, value in entry.items() if key != "task"}
            entries, groups = [own | shared for own in expansion.entries], expansion.groups
        for each in entries:
            config = read_yaml(each["path"], with_functions=False) if each.get("path") else {}
            if why := refusal(config | each.get("overrides", {}), may_run_code):
                raise ConfigError(f"The lm-eval task `{each.get('name')}` is refused: {why}.")
        if may_run_code:
            os.environ["HF_ALLOW_CODE_EVAL"] = "1"  # the `evaluate` library asks for this consent too
        return entries, groups

    def __init__(self, abbr: str = "", reader_cfg: Entry | None = None, **keys: Any) -> None:
        reading = {"input_columns": ["doc"], "output_column": "target"}
        super().__init__(abbr, reading | (reader_cfg or {}), **keys)

    def load(
        self,
        name: str,
        path: str | None,
        overrides: Entry,
        num_fewshot: int | None = None,
        apply_chat_template: bool = False,
        keeps_limit: bool = False,
    ) -> list[Row]:
        """With `keeps_limit`, the task's output limit outranks the model's."""
        config = (read_yaml(path, with_functions=True) if path else {"task": name}) | overrides
        state = random.getstate()
        try:
            self.task = _build(config)
            if num_fewshot is not None and self.task.config.num_fewshot != 0:  # a task that says 0 has no examples
                self.task.set_config("num_fewshot", num_fewshot)
            rows = list(_rows(self.task, apply_chat_template))
        except Exception as error:  # a task's own code and `datasets` raise errors of many families
            reason = " ".join(str(error).split())[:400]
            raise ConfigError(f"lm-eval could not build it: {type(error).__name__}: {reason}") from None
        finally:
            random.setstate(state)
        if num_fewshot and not self.task.config.num_fewshot:
            raise ConfigError("The task allows no examples (`num_fewshot: 0`). Run it without --num-fewshot.")
        return rows

    def complete(self, cfg: Entry) -> Entry:
        config = self.task.config
        generation = config.generation_kwargs or {}
        limit = next(filter(None, map(generation.get, _LIMITS)), _DEFAULT_LIMIT)
        inferencer = {"type": LMEvalInferencer, "output_type": self.task.OUTPUT_TYPE, "samples": config.repeats or 1}
        infer_cfg = {"prompt_template": {"type": "PromptTemplate", "template": "{requests}"}, "inferencer": inferencer}
        if self.task.OUTPUT_TYPE == "generate_until":
            inferencer |= {"max_out_len": limit, "dataset": self}
            sampling = {key: value for key, value in generation.items() if key not in _NOT_SAMPLING}
            # `do_sample: false` outranks a temperature, and the LongBench tasks give both.
            if generation.get("do_sample") is False and sampling.get("temperature"):
                sampling["temperature"] = 0
            infer_cfg["sampling"] = {"temperature": 0} | sampling
        else:
            judged_by_rank = "acc" if self.task.OUTPUT_TYPE == "loglikelihood" else "exact_match"
            inferencer["needs_greedy"] = judged_by_rank in self.task.aggregation()
        rules = {key: value for key, value in config.to_dict().items() if key not in _WHERE_THE_DATA_IS}
        evaluator = {"type": LMEvalEvaluator, "task": self.task, "rules": digest([rules, self.task.VERSION], 8)}
        # Where the data is decides no score, and the other overrides are among the rules. Limits are the model's side.
        return cfg | {
            "overrides": None,
            "keeps_limit": None,
            "infer_cfg": infer_cfg,
            "eval_cfg": {"evaluator": evaluator},
        }
