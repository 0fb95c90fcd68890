"""BIG-Bench Hard: 27 reasoning tasks."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..grading.choice import extract_choice
from ..grading.extracted import Extracted, is_stated
from ..grading.number import extract_number
from ..grading.numerals import number_value
from ..grading.short_answer import extract_short_answer, extract_word
from ..openicl.icl_evaluator import SampleEvaluator
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.download import Download, Web
from .utils.files import first_file, json_document, require_subset, text_lines
from .utils.short_answer import short_answer_postprocess

_YES_OR_NO = ("Yes", "No")
# task -> its rows, and its answers: option letters, a set of words, `int`, or None for free text
BBH_TASKS: dict[str, tuple[int, str | tuple[str, ...] | type[int] | None]] = {
    "boolean_expressions": (250, ("True", "False")),
    "causal_judgement": (187, _YES_OR_NO),
    "date_understanding": (250, "ABCDEF"),
    "disambiguation_qa": (250, "ABC"),
    "dyck_languages": (250, None),
    "formal_fallacies": (250, ("valid", "invalid")),
    "geometric_shapes": (250, "ABCDEFGHIJK"),
    "hyperbaton": (250, "AB"),
    "logical_deduction_five_objects": (250, "ABCDE"),
    "logical_deduction_seven_objects": (250, "ABCDEFG"),
    "logical_deduction_three_objects": (250, "ABC"),
    "movie_recommendation": (250, "ABCDEF"),
    "multistep_arithmetic_two": (250, int),
    "navigate": (250, _YES_OR_NO),
    "object_counting": (250, int),
    "penguins_in_a_table": (146, "ABCDE"),
    "reasoning_about_colored_objects": (250, "ABCDEFGHIJKLMNOPQR"),
    "ruin_names": (250, "ABCDEFGHIJK"),
    "salient_translation_error_detection": (250, "ABCDEF"),
    "snarks": (178, "AB"),
    "sports_understanding": (250, ("yes", "no")),
    "temporal_sequences": (250, "ABCD"),
    "tracking_shuffled_objects_five_objects": (250, "ABCDE"),
    "tracking_shuffled_objects_seven_objects": (250, "ABCDEFG"),
    "tracking_shuffled_objects_three_objects": (250, "ABC"),
    "web_of_lies": (250, _YES_OR_NO),
    "word_sorting": (250, None),
}
_FILES = ("bbh/{}.json", "data/{}.json", "{}.json")
_CUE = "\nA: Let's think step by step."
_OPTION = re.compile(r"^\(([A-Z])\) (.*)$", re.MULTILINE)
_TOKEN = re.compile(r"[\w&']+|[^\w\s,.;\"`\\]")  # a word or a bracket
_NUMBERING = re.compile(r"(?<!\S)\d{1,2}[.)] (?=\w)")


class _Example(Struct):
    input: str
    target: str


class _Task(Struct):
    examples: list[_Example]


def _official_prompt(folders: Sequence[Path], task: str) -> tuple[str, list[Row]] | None:
    """The task's description and its three worked examples. The canary stands above the rule."""
    files = (folder / place / f"{task}.txt" for folder in folders for place in ("cot-prompts", "lib_prompt"))
    if not (file := next(filter(Path.is_file, files), None)):
        return None
    text = "".join(text_lines(file)).split("-----\n", 1)[-1]
    description, *shots = text.strip().split("\n\nQ: ")
    parts = (shot.partition(_CUE) for shot in shots)
    return description, [{"input": q, "rationale": why, "target": _after_answer_is(why)} for q, _, why in parts]


def _after_answer_is(text: str) -> str:
    return text.rpartition("answer is ")[2].strip().removesuffix(".")


def _questions(folder: Path, task: str) -> Rows:
    require_subset(folder, task, BBH_TASKS, *_FILES)
    file = first_file(folder, *(name.format(task) for name in _FILES))
    prompt = _official_prompt([folder, folder.parent], task)
    description = {"description": prompt[0]} if prompt else {}
    return ({"input": row.input, "target": row.target, **description} for row in json_document(file, _Task).examples)


def _examples(folder: Path, task: str) -> Rows:
    if not (prompt := _official_prompt([folder, folder.parent], task)):
        raise ConfigError(f"{folder} has no cot-prompts/{task}.txt. --download gets the authors' files.")
    return prompt[1]


def _save(saving: Download) -> None:
    for task, (size, _) in BBH_TASKS.items():
        saving.file(f"cot-prompts/{task}.txt")
        saving.check(task, len(json_document(saving.file(f"bbh/{task}.json"), _Task).examples), size)


CARD = Card(
    folder="bbh",
    paper="Suzgun et al. 2022, arXiv 2210.09261",
    licence="MIT",
    source=Web.github("suzgunmirac/BIG-Bench-Hard"),
    sizes={"test": sum(size for size, _ in BBH_TASKS.values())},
    save=_save,
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class BBHDataset(Benchmark):
    """`description` and the train split, with its `rationale`, come from the authors' prompt files."""

    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Splits:
        folder = CARD.locate(path)
        return {"train": partial(_examples, folder, name), "test": partial(_questions, folder, name)}

    def full_size(self) -> int | None:
        task = BBH_TASKS.get(self.keys["name"])
        return task[0] if task and self.reader.test_split == "test" else None


@TEXT_POSTPROCESSORS.register_module(["bbh-mcq", "bbh_mcq_postprocess"])
def bbh_mcq_postprocess(text: str, options: str = "ABCDEFGHIJKLMNOPQR") -> str:
    """The letter, or else the answer's text: three golds are texts, and a reply may name an option by its own."""
    return extract_choice(text, options) or extract_short_answer(text)


bbh_freeform_postprocess = short_answer_postprocess


@TEXT_POSTPROCESSORS.register_module()
def bbh_postprocess(text: str, task: str) -> str:
    """Our best reading, for the kind of answer that the task has."""
    answers = BBH_TASKS[task][1]
    if isinstance(answers, str):
        return bbh_mcq_postprocess(text, answers)
    if isinstance(answers, tuple):
        return extract_word(text, answers)
    return extract_number(text) if answers else extract_short_answer(text)


@TEXT_POSTPROCESSORS.register_module()
def bbh_second_opinion(text: str, task: str) -> str:
    """Our reading, written as the golds are, so that it differs from the authors' only where the answer does."""
    answer = bbh_postprocess(text, task)
    lettered = isinstance(BBH_TASKS[task][1], str) and len(answer) == 1
    return Extracted(f"({answer})", stated=is_stated(answer)) if lettered else answer


@TEXT_POSTPROCESSORS.register_module()
def bbh_official_postprocess(text: str, direct: bool = False) -> str:
    """The rule that gives the paper's figures: what follows the last "answer is ", or the whole direct reply."""
    if direct:
        return Extracted(text.strip(), "whole reply")
    return Extracted(_after_answer_is(text) if "answer is " in text else "", "text after 'answer is'")


def _tokens(text: Any) -> list[str]:
    """Words may be quoted, numbered, or written as a Python list."""
    tokens = _TOKEN.findall(_NUMBERING.sub("", str(text).strip()).lower())
    return [token.strip("'") for token in tokens if token[-1].isalnum() or len(token) > 1] or tokens


@ICL_EVALUATORS.register_module(["BBHEvaluator", "BBHEvaluator_mcq"])
class BBHEvaluator(SampleEvaluator):
    """The same words or brackets in the same order, whatever the case and the commas; with `exact`, the same text."""

    metrics = ("score",)

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if self.exact:
            return Grade(answer == reference)
        if not isinstance(answer, Extracted):  # AISBench's free-form tasks have no postprocessor
            answer = _like(answer, reference)
        if (expected := number_value(reference)) is not None:
            return Grade(number_value(answer) == expected)
        given, gold = _tokens(answer), _tokens(reference)
        options = _OPTION.findall(row.get("input", "")) if len(answer) > 1 else []
        named = [[letter.lower()] for letter, text in options if _tokens(text) == given]
        return Grade(bool(gold) and (given == gold or named == [gold]))

    def vote_key(self, answer: Any) -> Hashable:
        return tuple(_tokens(answer))


def _like(text: str, reference: str) -> str:
    """The answer in a whole reply, read as the kind that the reference is."""
    for _, words in BBH_TASKS.values():
        if isinstance(words, tuple) and reference in words:
            return extract_word(text, words)
    if _OPTION.match(f"{reference} "):
        return bbh_mcq_postprocess(text)
    return extract_number(text) if number_value(reference) is not None else extract_short_answer(text) or text


BBHEvaluator_mcq = BBHEvaluator
