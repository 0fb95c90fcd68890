"""A file of questions as a whole dataset: its prompt and its grading follow from its columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from ...core.errors import ConfigError, check_keys, suggestion
from ...core.registry import LOAD_DATASET, check_arguments
from ...openicl.table import Table
from ..base import Benchmark
from ..utils.datasets import get_data_path
from ..utils.llm_judge import LLMJudgeCorrectEvaluator, get_a_or_b
from .answers import FORMATS
from .columns import NAMES, category_key, expected_columns
from .meta import read_meta
from .prompts import JUDGE_TEMPLATE, TEMPLATES
from .questions import QuestionReader
from .records import DataFile, column_key

_GRADING: dict[str, dict[str, Any]] = {
    "mcq": {"evaluator": "OptionSimAccEvaluator"},
    "qa": {"evaluator": "AnyOfEvaluator", "pred_postprocessor": "plain_answer_postprocess"},
    "number": {"evaluator": "NumberEvaluator", "pred_postprocessor": "gsm8k_postprocess"},
    "math": {"evaluator": "MATHEvaluator", "pred_postprocessor": "math_postprocess_v2"},
}
_JUDGED = {"evaluator": LLMJudgeCorrectEvaluator, "pred_postprocessor": get_a_or_b}
# OpenCompass lets the meta file hold these as well.
_META_KEYS = (
    *("data_type", "infer_method", "input_columns", "output_column", "options"),
    *("template", "human_prompt", "bot_prompt", "evaluator", "evaluator_kwargs", "test_range", "abbr"),
)


@LOAD_DATASET.register_module()
class QuestionFile(Benchmark):
    """The loader behind --custom-dataset-path, and behind a dataset entry that has a `path` but no `type`."""

    def __init__(self, abbr: str = "", reader_cfg: dict[str, Any] | None = None, **keys: Any) -> None:
        if not keys.get("path"):
            raise ConfigError("It needs a `type`, or the `path` of a file of questions.")
        self.path = Path(get_data_path(keys.pop("path")))
        self._sampling, from_meta = read_meta(self.path, keys.pop("meta_path", None), _META_KEYS)
        keys = from_meta | keys
        reader_cfg = {"test_range": keys.pop("test_range", None), **(reader_cfg or {})}
        keys.setdefault("output_column", reader_cfg.get("output_column"))
        keys.pop("abbr", None)
        check_arguments(self.read, keys, "its entry", also=("path", "meta_path", "test_range"))
        super().__init__(abbr, reader_cfg | {"output_column": "answer"}, **keys)
        own = ("question", "messages", *ascii_uppercase, "max_out_len", "timestamp")
        inputs = [*self.reader.input_columns, *self._inputs, *(c for c in own if c in self._questions.columns)]
        if self._sampling.output_config:
            inputs.append("max_out_len")
        self.reader.input_columns = list(dict.fromkeys(inputs))
        self.unscorable = self._questions.no_answers

    def _loader(self) -> Any:
        return self.read

    def read(
        self,
        data_type: str | None = None,
        columns: Mapping[str, str] | None = None,
        answer_format: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        subsets: Sequence[str] = (),
        infer_method: str = "gen",
        input_columns: Sequence[str] = (),
        output_column: str | None = None,
        options: Sequence[str] = (),
        template: Any = None,
        human_prompt: str | None = None,
        bot_prompt: str | None = None,
        evaluator: Any = None,
        evaluator_kwargs: Mapping[str, Any] | None = None,
    ) -> Table:
        _check_choice("data_type", data_type, tuple(TEMPLATES))
        _check_choice("answer_format", answer_format, FORMATS)
        _check_choice("infer_method", infer_method, ("gen",))
        mapping = dict(zip(ascii_uppercase, options, strict=False)) | (
            {"answer": output_column} if output_column else {}
        )
        mapping |= {_meaning(key): str(name) for key, name in (columns or {}).items()}
        check_keys(mapping, NAMES, "--custom-dataset-columns")
        turns = [{"role": "HUMAN", "prompt": human_prompt}, {"role": "BOT", "prompt": bot_prompt or ""}]
        self._template = template or (human_prompt and {"round": turns})
        self._evaluator = evaluator and {"type": evaluator, **(evaluator_kwargs or {})}
        self._inputs = input_columns.split() if isinstance(input_columns, str) else list(input_columns)
        expected = expected_columns(mapping) | {column_key(name) for name in self._inputs if len(name) > 1}
        file = DataFile(self.path, expected, encoding, sheet, decimals_as_text=True)
        self._questions = QuestionReader(file, mapping, data_type, answer_format, bool(self._template))
        table = Table(self._questions.rows(), json_only=True)
        return self._sampling.apply(_only(table, subsets) if subsets else table)

    def complete(self, cfg: dict[str, Any]) -> dict[str, Any]:
        """What the entry does say is kept."""
        kind, columns = self._questions.data_type or "qa", self._questions.columns
        choices = kind == "mcq" and "A" in columns
        default = TEMPLATES["qa" if kind == "mcq" and not choices else kind]
        prompt = {"type": "QuestionTemplate", "template": self._template or default, "choices": choices}
        eval_cfg = cfg.get("eval_cfg") or {}
        grading = {"evaluator": self._evaluator} if self._evaluator else _GRADING[kind]
        entry: dict[str, Any] = {key: cfg[key] for key in ("abbr", "type", "path", "n", "k") if key in cfg}
        if judging := cfg.get("judge_infer_cfg"):
            question = {"type": "QuestionJudgeTemplate", "template": JUDGE_TEMPLATE, "choices": choices}
            entry["judge_infer_cfg"], grading = {"prompt_template": question, **judging}, _JUDGED
        entry["infer_cfg"] = {"prompt_template": prompt, **(cfg.get("infer_cfg") or {})}
        entry["eval_cfg"] = ({} if "evaluator" in eval_cfg else grading) | eval_cfg
        if "category" in columns:
            entry["eval_cfg"].setdefault("group_by", "category")
        return entry


def _meaning(key: str) -> str:
    return next((meaning for meaning, names in NAMES.items() if column_key(key) in names), key)


def _check_choice(key: str, value: str | None, choices: Sequence[str]) -> None:
    if value and value not in choices:
        raise ConfigError(f"`{key}` cannot be `{value}`. Choose from: {', '.join(choices)}.")


def _only(table: Table, subsets: Sequence[str]) -> Table:
    categories = [category_key(category or "") for category in table["category"]]
    wanted = set(map(category_key, subsets))
    for subset in sorted(wanted.difference(categories)):
        raise ConfigError(f"No row has the subject or category `{subset}`.{suggestion(subset, set(categories))}")
    return table.select(position for position, category in enumerate(categories) if category in wanted)
