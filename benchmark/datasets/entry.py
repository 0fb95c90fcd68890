"""A dataset's config entry, built: its rows, its prompts and its way of grading."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ..config.describe import digest, revised
from ..core.errors import ConfigError, check_keys, user_code
from ..core.grades import Row
from ..core.introspection import is_ours
from ..core.redaction import log
from ..core.registry import ICL_EVALUATORS, ICL_INFERENCERS, LOAD_DATASET, TEXT_POSTPROCESSORS, Registry, parameters
from ..grading.extracted import SECOND_OPINIONS
from ..grading.reasoning import thought_apart
from ..openicl.icl_evaluator import BaseEvaluator, SampleEvaluator
from ..openicl.icl_inferencer import BaseInferencer, GenInferencer
from ..openicl.placeholders import check_any_filled, check_inputs
from ..openicl.prompter import Prompter
from .base import BaseDataset

Postprocess = Callable[[Any], Any]
_ENTRY_KEYS = ("type", "abbr", "reader_cfg", "infer_cfg", "eval_cfg", "judge_infer_cfg", "partners", "n", "k", "sample")
_INFER_KEYS = ("prompt_template", "ice_template", "retriever", "inferencer", "sampling", "system_prompt")
_EVAL_KEYS = (
    "evaluator",
    "pred_postprocessor",
    "dataset_postprocessor",
    "model_postprocessor",
    "second_opinion",
    "group_by",
    "sc_size",
    # Accepted, and without effect as in AISBench.
    "k",
    "num_gpus",
    "pred_role",
    "ds_column",
    "ds_split",
)
# They decide which rows run or where they are, not how a row is scored.
_NOT_IN_VERSION = (
    "abbr",
    "path",
    "partners",
    "n",
    "k",
    "test_range",
    "limit",
    "sample",
    "url",
    "host_ip",
    "host_port",
    "api_key",
)
_REGISTRY_OF_KEY: dict[str, Registry] = {
    "evaluator": ICL_EVALUATORS,
    "pred_postprocessor": TEXT_POSTPROCESSORS,
    "dataset_postprocessor": TEXT_POSTPROCESSORS,
}


@dataclass(frozen=True)
class Grading:
    """An `eval_cfg`, built."""

    evaluator: BaseEvaluator
    extract: Callable[[Any, Row], Any] | None = None  # from a reply and its row to the answer
    second_opinion: Postprocess | None = None  # our extractor, where `extract` is a published rule
    clean_reference: Postprocess | None = None


@dataclass(frozen=True)
class DatasetEntry:
    cfg: dict[str, Any]
    dataset: BaseDataset
    prompter: Prompter
    inferencer: BaseInferencer
    grading: Grading
    repeats: int | None
    k: list[int]

    @property
    def abbr(self) -> str:
        return self.dataset.abbr

    @property
    def eval_cfg(self) -> dict[str, Any]:
        return self.cfg.get("eval_cfg") or {}

    @property
    def version(self) -> str:
        """A hash of all that decides a score on the dataset's side."""
        cfg = {**self.cfg, "type": type(self.dataset), "eval_cfg": _with_types_resolved(self.eval_cfg)}
        for key in ("reader_cfg", "judge_infer_cfg"):
            cfg[key] = _without(cfg.get(key) or {}, (*_NOT_IN_VERSION, "judge_model"))
        rule_first = _with_types_resolved(cfg["judge_infer_cfg"].get("rule_first") or {})
        return digest([_without(cfg, _NOT_IN_VERSION), revised([cfg, rule_first, thought_apart])], 6)

    @property
    def prompt_version(self) -> str:
        return digest(self.cfg.get("infer_cfg"), 6)

    def gold(self, row: Row) -> Any:
        return row.get(self.dataset.reader.output_column or "")


def _without(cfg: dict[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in cfg.items() if key not in keys}


def loader_keys(cfg: dict[str, Any]) -> dict[str, Any]:
    return _without(cfg, _ENTRY_KEYS)


def _with_types_resolved(eval_cfg: dict[str, Any]) -> dict[str, Any]:
    """A component named by a string is the same component, and its revisions count."""
    return {
        key: _REGISTRY_OF_KEY[key].split(value) if value and key in _REGISTRY_OF_KEY else value
        for key, value in eval_cfg.items()
    }


def build_grading(eval_cfg: dict[str, Any]) -> Grading:
    check_keys(eval_cfg, _EVAL_KEYS, "`eval_cfg`")
    second_opinion, clean_reference = (
        TEXT_POSTPROCESSORS.bind(eval_cfg[key]) if eval_cfg.get(key) else None
        for key in ("second_opinion", "dataset_postprocessor")
    )
    evaluator = ICL_EVALUATORS.build(eval_cfg.get("evaluator") or "AccEvaluator")
    if not isinstance(evaluator, BaseEvaluator) or type(evaluator).score is BaseEvaluator.score:
        name = type(evaluator).__name__
        raise ConfigError(f"The evaluator {name} must define `score(predictions, references)`, as a BaseEvaluator.")
    extract = None
    if cfg := eval_cfg.get("pred_postprocessor"):
        extract = build_extractor(cfg)
        second_opinion = second_opinion or SECOND_OPINIONS.get(TEXT_POSTPROCESSORS.split(cfg)[0])
    elif isinstance(evaluator, SampleEvaluator) and evaluator.grades_samples and evaluator.reads_replies:
        extract = evaluator.find_answer
    return Grading(evaluator, extract, second_opinion, clean_reference)


def build_extractor(cfg: Any) -> Callable[[Any, Row], Any]:
    """A postprocessor that has a parameter `row` is given the reply's row."""
    postprocess: Any = TEXT_POSTPROCESSORS.bind(cfg, supplied=("row",))
    function = TEXT_POSTPROCESSORS.split(cfg)[0]
    if inspect.isfunction(function) and "row" in parameters(function)[0]:
        return lambda text, row: postprocess(text, row=row)
    return lambda text, row: postprocess(text)


def build_dataset(cfg: dict[str, Any]) -> DatasetEntry:
    try:
        with user_code("Loading it"):
            return _build(cfg)
    except ConfigError as error:
        raise type(error)(f"Dataset `{cfg['abbr']}`: {error}") from None


def _build(cfg: dict[str, Any]) -> DatasetEntry:
    kind = LOAD_DATASET.resolve(cfg.get("type"))
    if not (isinstance(kind, type) and issubclass(kind, BaseDataset)):
        raise ConfigError("Its `type` must be a subclass of BaseDataset.")
    dataset = kind(abbr=cfg["abbr"], reader_cfg=cfg.get("reader_cfg"), **loader_keys(cfg))
    cfg = dataset.complete(cfg)
    infer_cfg, eval_cfg = cfg.get("infer_cfg") or {}, cfg.get("eval_cfg") or {}
    check_keys(infer_cfg, _INFER_KEYS, "`infer_cfg`")
    repeats, k = cfg.get("n") or eval_cfg.get("sc_size"), cfg.get("k") or []
    ks = list(k) if isinstance(k, (list, tuple)) else [k]
    if not all(isinstance(number, int) and number >= 1 for number in (*ks, repeats or 1)):
        raise ConfigError("`n` and `k` must be whole numbers of at least 1.")
    if (sample := cfg.get("sample")) is not None and not (type(sample) is int and sample >= 1):
        raise ConfigError("`sample` must be a whole number of at least 1.")
    if (column := eval_cfg.get("group_by")) and not any(column in row for row in dataset.test):
        raise ConfigError(f"`group_by` names `{column}`, which is not one of its columns.")
    inferencer = ICL_INFERENCERS.build(infer_cfg.get("inferencer") or "GenInferencer", offered={"model_cfg": {}})
    prompter = Prompter(dataset, infer_cfg)
    _check_prompts(dataset, prompter, inferencer)
    grading = build_grading(eval_cfg)
    unlabelled = not (dataset.reader.output_column or cfg.get("judge_infer_cfg"))
    if unlabelled and is_ours(type(grading.evaluator)) and grading.evaluator.needs_reference:
        dataset.unscorable = (
            dataset.unscorable or "It has no right answers: name their column in `reader_cfg.output_column`."
        )
    return DatasetEntry(cfg, dataset, prompter, inferencer, grading, repeats, sorted(set(ks)))


def _check_prompts(dataset: BaseDataset, prompter: Prompter, inferencer: BaseInferencer) -> None:
    row, placeholders = prompter.row(0), prompter.template.columns
    prompter.check_placeholders(row)
    if type(inferencer) is GenInferencer and prompter.template.placeholders is not None:
        check_any_filled(placeholders, row, dataset.test.column_names, dataset.reader.available)
    check_inputs(placeholders.intersection(dataset.reader.input_columns), row)
    if leaked := len(prompter.given_away):
        cause = f"{leaked:,} of {len(dataset.test):,} questions are among their own examples, with the answer shown"
        log.warning("`%s`: %s. That inflates the score: take the examples from other rows.", dataset.abbr, cause)
