"""MBPP, full and sanitized: short Python tasks."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec import Struct, structs

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.code import extract_function
from ..grading.sandbox import Program
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.code_evaluator import CodeEvaluator, grade_of, refuse_num_repeats
from .utils.download import Download, Hub, ModelScope
from .utils.files import first_file, json_document, typed_rows

# The authors split by task id.
_SPLITS = {"prompt": range(1, 11), "test": range(11, 511), "validation": range(511, 601), "train": range(601, 975)}


class _Task(Struct):
    task_id: int
    code: str
    test_list: list[str]
    text: str = ""
    prompt: str = ""  # the sanitized file's name for `text`
    test_setup_code: str = ""
    test_imports: list[str] = []


def _save(saving: Download) -> None:
    for config, name, size in (("full", "mbpp.jsonl", 974), ("sanitized", "sanitized-mbpp.jsonl", 427)):
        rows = (row for split in _SPLITS for row in saving.rows(split, config))
        saving.write_lines(name, sorted(rows, key=lambda row: row["task_id"]), size)


CARD = Card(
    folder="mbpp",
    paper="Austin et al. 2021, arXiv 2108.07732",
    licence="CC BY 4.0",
    source=Hub("google-research-datasets/mbpp"),
    sizes={split: len(ids) for split, ids in _SPLITS.items()},
    save=_save,
    summary_rows=("mbpp_passk",),
    modelscope=ModelScope("google-research-datasets/mbpp"),
    proof="golds",
)
SANITIZED = structs.replace(
    CARD,
    sizes={"test": 257, "validation": 43, "train": 120},
    configs=("mbpp_sanitized",),
    summary_rows=("sanitized_mbpp_passk",),
    proof="recorded run",
)


def _splits(path: str, *names: str) -> Splits:
    place = CARD.locate(path)
    file = place if place.is_file() else first_file(place, *names)
    tasks = json_document(file, list[_Task]) if file.suffix == ".json" else list(typed_rows(file, _Task))
    if empty := [task.task_id for task in tasks if not (task.test_list and (task.text or task.prompt))]:
        raise ConfigError(f"{file}: task {empty[0]} has no text or no tests. Use the benchmark's own file.")
    return {split: partial(_rows, tasks, ids) for split, ids in _SPLITS.items()}


def _rows(tasks: Iterable[_Task], ids: range) -> Rows:
    for task in (task for task in tasks if task.task_id in ids):
        tests = "\n".join(task.test_list)
        yield {
            "task_id": task.task_id,
            "text": task.text or task.prompt,
            "code": task.code,
            "test_list": tests,
            "test_imports": "\n".join(task.test_imports),
            "test_setup_code": task.test_setup_code,
            "test_list_2": tests,  # AISBench's configs name these two as the output column
            "test_column": {"test_list_2": tests, "task_id": task.task_id},
        }


@LOAD_DATASET.register_module(["MBPPDataset", "MBPPDatasetV2"])
class MBPPDatasetV2(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, num_repeats: int = 1, local_mode: bool = True) -> Splits:
        refuse_num_repeats(num_repeats)
        return _splits(path, "mbpp.jsonl")


MBPPDataset = MBPPDatasetV2


@LOAD_DATASET.register_module()
class SanitizedMBPPDataset(Benchmark):
    card = SANITIZED

    @staticmethod
    def read(path: str, num_repeats: int = 1, local_mode: bool = True) -> Splits:
        refuse_num_repeats(num_repeats)
        return _splits(path, "sanitized-mbpp.json", "sanitized-mbpp.jsonl")


@TEXT_POSTPROCESSORS.register_module()
def mbpp_postprocess(text: str) -> str:
    return extract_function(text)


@ICL_EVALUATORS.register_module()
class MBPPPassKEvaluator(CodeEvaluator):
    """A task's setup code uses the solution's classes, so it runs with the tests."""

    def check(self, code: str, reference: Any, row: Row) -> Grade:
        tests = "\n".join((row["test_imports"], row["test_setup_code"], row["test_list"]))
        return grade_of(self.run(Program((code,), prelude=row["test_imports"], tests=tests.replace("\r\n", "\n"))))


@ICL_EVALUATORS.register_module()
class MBPPEvaluator(MBPPPassKEvaluator):
    metrics = ("score",)
