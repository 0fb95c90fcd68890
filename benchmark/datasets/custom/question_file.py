"""A file of questions as a whole dataset: its prompt and its grading follow from its columns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from ...core.errors import ConfigError, check_keys, suggestion
from ...core.filenames import shell_word
from ...core.redaction import log
from ...core.registry import ICL_EVALUATORS, LOAD_DATASET, check_arguments
from ...openicl.icl_evaluator import BaseEvaluator, TranscriptEvaluator
from ...openicl.table import Table
from ..base import Benchmark
from ..utils.datasets import get_data_path
from ..utils.files import text_lines
from ..utils.llm_judge import LLMJudgeCorrectEvaluator, get_a_or_b
from .cells import RowError, json_schema
from .columns import COLUMNS, Column, category_key, expected_columns
from .data_types import DATA_TYPES
from .data_types.base import Settings
from .data_types.choice import FORMATS
from .formats import holds_only_text, pads_objects
from .meta import read_meta
from .prompts import BACKGROUND, JUDGE_TEMPLATE
from .questions import QuestionReader
from .records import DataFile, column_key

if TYPE_CHECKING:
    from .rubric import Rubric

_JUDGED = {"evaluator": LLMJudgeCorrectEvaluator, "pred_postprocessor": get_a_or_b}
# OpenCompass lets the meta file hold these as well.
_META_KEYS = (
    *("data_type", "infer_method", "input_columns", "output_column", "options"),
    *("template", "human_prompt", "bot_prompt", "evaluator", "evaluator_kwargs", "test_range", "abbr"),
    "schema",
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
        own += tuple(name for name, column in self._columns.items() if column.use != "other")
        inputs = [*self.reader.input_columns, *self._inputs, *(c for c in own if c in self._questions.columns)]
        if self._sampling.output_config:
            inputs.append("max_out_len")
        self.reader.input_columns = list(dict.fromkeys(inputs))
        needs_answers = not self._rubric or "reference" in self._rubric.placed(self._questions.meanings).values()
        self.unscorable = self._questions.no_answers if needs_answers else None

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
        schema: str | dict[str, Any] | None = None,
        judge_rubric: str | None = None,
        judge_scale: str | None = None,
    ) -> Table:
        _check_choice("data_type", data_type, tuple(DATA_TYPES))
        _check_choice("answer_format", answer_format, FORMATS)
        _check_choice("infer_method", infer_method, ("gen",))
        named_type = DATA_TYPES.get(data_type or "")
        self._rubric = _rubric(judge_rubric, judge_scale)
        self._columns = COLUMNS | (named_type.columns if named_type else {})
        self._columns |= self._rubric.columns if self._rubric else {}
        mapping = dict(zip(ascii_uppercase, options, strict=False)) | (
            {"answer": output_column} if output_column else {}
        )
        mapping |= {_meaning(key, self._columns): str(name) for key, name in (columns or {}).items()}
        check_keys(mapping, self._columns, "--custom-dataset-columns")
        turns = [{"role": "HUMAN", "prompt": human_prompt}, {"role": "BOT", "prompt": bot_prompt or ""}]
        self._template = template or (human_prompt and {"round": turns})
        self._evaluator = evaluator and {"type": evaluator, **(evaluator_kwargs or {})}
        self._inputs = input_columns.split() if isinstance(input_columns, str) else list(input_columns)
        expected = expected_columns(self._columns, mapping) | {column_key(n) for n in self._inputs if len(n) > 1}
        file = DataFile(self.path, expected, encoding, sheet, decimals_as_text=data_type != "json")
        settings = Settings(answer_format, _schema(schema), holds_only_text(file), pads_objects(file))
        self._questions = QuestionReader(file, self._columns, mapping, named_type, settings, bool(self._template))
        table = Table(self._questions.rows(), json_only=True)
        return self._sampling.apply(_only(table, subsets) if subsets else table)

    def complete(self, cfg: dict[str, Any]) -> dict[str, Any]:
        """What the entry does say is kept."""
        data_type, columns = self._questions.data_type, self._questions.columns
        prompt, grading = {"type": "QuestionTemplate", **data_type.prompt()}, data_type.grading()
        if self._template:
            prompt |= {"template": self._template, "own": True}
        if "images" in columns:
            prompt["images"] = True
        if fields := [name for name, column in self._columns.items() if column.use == "request" and name in columns]:
            prompt["fields"] = fields
        kept = ("abbr", "type", "path", "partners", "n", "k", "sample")
        entry: dict[str, Any] = {key: cfg[key] for key in kept if key in cfg}
        if judging := self._wanted_judge(cfg):
            our_judging, grading = self._judging(prompt.get("choices", False))
            entry["judge_infer_cfg"] = judging | our_judging if self._rubric else our_judging | judging
        if self._evaluator:
            grading = {"evaluator": self._evaluator}
        eval_cfg = cfg.get("eval_cfg") or {}
        entry["infer_cfg"] = {"prompt_template": prompt, **(cfg.get("infer_cfg") or {})}
        entry["eval_cfg"] = ({} if "evaluator" in eval_cfg else grading) | eval_cfg
        if "evaluator" in eval_cfg and issubclass(ICL_EVALUATORS.split(eval_cfg["evaluator"])[0], TranscriptEvaluator):
            self.unscorable = None  # it may need no reference
        if "category" in columns:
            entry["eval_cfg"].setdefault("group_by", "category")
        ours = entry["infer_cfg"]["prompt_template"] is prompt
        if ours and self._questions.lost_options:
            raise self._questions.lost_options
        unsent = self._unsent(entry, ours)
        if ours and "images" not in columns:
            self._refuse_stray_images(unsent)
        if unsent:
            log.warning("%s: these columns are not sent to the model: %s.", self.path, ", ".join(unsent)[:400])
        return entry

    def _refuse_stray_images(self, unsent: list[str]) -> None:
        """They are not sent on a guess, since they may as well show the solution."""
        for name, number in self._questions.stray_images.items():
            if name in unsent:
                raise ConfigError(
                    f"{self.path}, row {number}: the column `{name}` holds images, which would not be sent. Send them "
                    f"with --custom-dataset-columns {shell_word(f'images={name}')}, or remove the column."
                )

    def _wanted_judge(self, cfg: dict[str, Any]) -> dict[str, Any] | None:
        """An evaluator that compares answers must never be given a verdict, which it would mark wrong every time."""
        judging: dict[str, Any] | None = cfg.get("judge_infer_cfg")
        in_eval_cfg = (cfg.get("eval_cfg") or {}).get("evaluator")
        if not judging or not (evaluator := in_eval_cfg or self._evaluator):
            return judging
        kind = ICL_EVALUATORS.split(evaluator)[0]
        reads_verdicts = isinstance(kind, type) and issubclass(kind, BaseEvaluator) and kind.right_verdict
        has_own_prompt = judging.get("prompt_template") or judging.get("ice_template")
        if not self._rubric and (reads_verdicts or (in_eval_cfg and has_own_prompt)):
            return judging
        if self._rubric or in_eval_cfg:
            fix = 'Remove one of them, or give an evaluator that reads verdicts the attribute `right_verdict = "A"`.'
            raise ConfigError(f"It has both its own evaluator and a judge. {'Remove one.' if self._rubric else fix}")
        log.warning("%s: its own `evaluator` grades the model's replies, so the judge is not asked.", self.path)
        return None

    def _judging(self, choices: bool) -> tuple[dict[str, Any], dict[str, Any]]:
        if self._rubric:
            return self._rubric.entry(self._questions.meanings, choices)
        template = {"type": "QuestionJudgeTemplate", "template": JUDGE_TEMPLATE, "choices": choices}
        return {"prompt_template": template}, _JUDGED

    def _unsent(self, entry: dict[str, Any], ours: bool) -> list[str]:
        """The file's names of the columns that are neither sent nor used in grading."""
        templates, columns = str(entry["infer_cfg"]), self._questions.columns
        used = {name for name, column in self._columns.items() if column.use == "other" or (ours and name == "system")}
        if ours:
            used |= {"messages", "images", *entry["infer_cfg"]["prompt_template"].get("fields", ())}
            if not self._template or "messages" in columns:
                used |= {"question", *BACKGROUND} if not self._template else set(BACKGROUND)
        if "{options}" in templates or "messages" in columns:
            used |= set(ascii_uppercase)
        if not (self._questions.data_type.has_options and "A" in columns):
            used.discard("choices")
        if not isinstance(self._questions.data_type, DATA_TYPES["json"]):
            used.discard("schema")
        if "human_grade" not in columns:
            used.discard("response")
        return [
            name
            for name, meaning in self._questions.meanings.items()
            if meaning not in used
            and name not in ("timestamp", entry["eval_cfg"].get("group_by"))
            and f"{{{name}}}" not in templates
            and f"{{{meaning}}}" not in templates
        ]


def _rubric(path: str | None, scale: str | None) -> Rubric | None:
    if not path:
        if scale:
            raise ConfigError("--judge-scale is the scale of a rubric, so it needs --judge-rubric.")
        return None
    from .rubric import Rubric

    return Rubric(Path(get_data_path(path)), scale)


def _schema(given: str | dict[str, Any] | None) -> dict[str, Any] | None:
    """A schema for every row, or the path of its file."""
    try:
        return json_schema("".join(text_lines(Path(get_data_path(given)))) if isinstance(given, str) else given)
    except RowError as error:
        raise ConfigError(f"--custom-dataset-schema: {error}") from None


def _meaning(key: str, columns: Mapping[str, Column]) -> str:
    return next((meaning for meaning, column in columns.items() if column_key(key) in column.names), key)


def _check_choice(key: str, value: str | None, choices: Sequence[str]) -> None:
    if value and value not in choices:
        raise ConfigError(f"`{key}` cannot be `{value}`. Choose from: {', '.join(choices)}.")


def _only(table: Table, subsets: Sequence[str]) -> Table:
    categories = [category_key(category or "") for category in table["category"]]
    wanted = set(map(category_key, subsets))
    for subset in sorted(wanted.difference(categories)):
        raise ConfigError(f"No row has the subject or category `{subset}`.{suggestion(subset, set(categories))}")
    return table.select(position for position, category in enumerate(categories) if category in wanted)
