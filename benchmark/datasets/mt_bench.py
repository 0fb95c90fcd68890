"""MT-Bench, with single-answer grading."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.messages import Json, Prompt, stored_prompt
from ..core.registry import ICL_EVALUATORS, ICL_INFERENCERS, ICL_PROMPT_TEMPLATES, LOAD_DATASET, TEXT_POSTPROCESSORS
from ..core.replies import Question, Send, Transcript, as_one_answer
from ..grading.verdict import read_rating
from ..models.base import Model
from ..openicl.icl_evaluator import SampleEvaluator
from ..openicl.icl_inferencer import BaseInferencer
from ..openicl.icl_prompt_template import BasePromptTemplate, TextTemplate
from ..openicl.prompter import Prompter
from ..utils.prompt import Dialogue, Turn
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, Web, count_rows
from .utils.files import first_file, typed_rows

_JUDGED_WITH_A_REFERENCE = ("math", "reasoning", "coding")
_RATING = re.compile(r"[1-9](?:\.\d+)?|10(?:\.0+)?")
_TURNS = (1, 2)


class _Line(Struct):
    """FastChat calls the questions `turns`; the hub's copy, which AISBench reads, calls them `prompt`."""

    category: str
    turns: tuple[str, str] | None = None
    prompt: tuple[str, str] | None = None
    question_id: int | None = None
    reference: list[str] | None = None


class _Choice(Struct):
    turns: tuple[str, str]


class _Reference(Struct):
    question_id: int
    choices: tuple[_Choice]


class _JudgePrompt(Struct):
    name: str
    system_prompt: str
    prompt_template: str


def _save(saving: Download) -> None:
    data = "fastchat/llm_judge/data"
    saving.file(f"{data}/judge_prompts.jsonl", "judge_prompts.jsonl")
    for name, size in (("question.jsonl", CARD.sizes["test"]), ("reference_answer/gpt-4.jsonl", 30)):
        saving.check(name, count_rows(saving.file(f"{data}/mt_bench/{name}", name)), size)


CARD = Card(
    folder="mt_bench",
    paper="Zheng et al. 2023, arXiv 2306.05685",
    licence="Apache-2.0",
    source=Web.github("lm-sys/FastChat"),
    sizes={"test": 80},
    save=_save,
    summary_rows=("mtbench-judge",),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class MTBenchDataset(Benchmark):
    """`question` and `answer` have a text for each turn. `judge_prompts` needs FastChat's other two files."""

    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        place = CARD.locate(path)
        file = place if place.is_file() else first_file(place, "question.jsonl", "mt_bench/question.jsonl")
        references: dict[int | None, tuple[str, str]] = {}
        prompts: dict[str, list[str]] = {}
        if (reference_file := file.parent / "reference_answer/gpt-4.jsonl").is_file():
            references = {line.question_id: line.choices[0].turns for line in typed_rows(reference_file, _Reference)}
        nearby = (folder / "judge_prompts.jsonl" for folder in (file.parent, file.parent.parent))
        if prompt_file := next(filter(Path.is_file, nearby), None):
            prompts = {p.name: [p.system_prompt, p.prompt_template] for p in typed_rows(prompt_file, _JudgePrompt)}
        for line in typed_rows(file, _Line):
            if not (turns := line.turns or line.prompt):
                raise ConfigError(f"{file} has a question with no `turns`. Use the benchmark's own file.")
            reference = references.get(line.question_id)
            needs_reference = line.category in _JUDGED_WITH_A_REFERENCE
            if references and needs_reference and not reference:
                raise ConfigError(f"{reference_file} has no answer to question {line.question_id}.")
            name = "single-math-v1" if needs_reference else "single-v1"
            judging = [prompts.get(name), prompts.get(f"{name}-multi-turn")]
            yield {
                "question_id": line.question_id,
                "category": line.category,
                "question": list(turns),
                "answer": [*(reference or line.reference or ()), "", ""][:2],
                "judge_prompts": judging if all(judging) and references else [],
            }


@ICL_PROMPT_TEMPLATES.register_module()
class MTBenchJudgeTemplate(BasePromptTemplate):
    """The authors' judge prompts, from the data. The label is the turn to be rated."""

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        if not row.get("judge_prompts"):
            raise ConfigError(
                "MT-Bench's judge needs FastChat's judge_prompts.jsonl and reference_answer/gpt-4.jsonl beside "
                "question.jsonl. --download gets all three."
            )
        system, template = row["judge_prompts"][label - 1]
        replies = [*row["model_turns"], ""]
        values = {"question": row["question"][0], "answer": replies[0]}
        for name, texts in (("question", row["question"]), ("answer", replies), ("ref_answer", row["answer"])):
            values |= {f"{name}_{turn}": texts[turn - 1] for turn in _TURNS}
        return [Turn("SYSTEM", system, "begin", "HUMAN"), Turn("HUMAN", TextTemplate(template).fill(values))]


class _Ratings(Question, frozen=True, kw_only=True):
    prompts: list[Prompt]  # one for each turn

    def origin_prompt(self) -> Json:
        return list(map(stored_prompt, self.prompts))


@ICL_INFERENCERS.register_module()
class MTBenchJudgeInferencer(BaseInferencer):
    """One request for each turn. The prediction is the list of the judge's replies."""

    def question(self, prompter: Prompter, model: Model, position: int) -> Question:
        row = prompter.row(position)
        prompts = [model.formatter.format(prompter.dialogue(position, row, turn)) for turn in _TURNS]
        return _Ratings(position, prompts[0], prompts=prompts)

    async def answer(self, send: Send, question: Question, repeat: int) -> Transcript:
        assert isinstance(question, _Ratings)
        return as_one_answer(*[await send(question.request(repeat, prompt)) for prompt in question.prompts])


@TEXT_POSTPROCESSORS.register_module()
def mt_bench_rating(text: str) -> str:
    return read_rating(text, 1, 10)


@ICL_EVALUATORS.register_module()
class MTBenchRatingEvaluator(SampleEvaluator):
    """Scores the judge's ratings of the two turns, from 1 to 10."""

    metrics = ("score", "turn_1", "turn_2")
    bounds = (1, 10)
    binary = False

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        """A judge's whole reply is read too, for a config without `mt_bench_rating`."""
        texts = [answer] if isinstance(answer, str) else answer
        found = [text if _RATING.fullmatch(text.strip()) else mt_bench_rating(text) for text in map(str, texts)]
        if not all(found):
            return Grade(failed=True, note="There is no rating. This evaluator scores a judge's replies.")
        ratings = list(map(float, found))
        return Grade(None, {"score": sum(ratings) / len(ratings), "turn_1": ratings[0], "turn_2": ratings[-1]})


@ICL_EVALUATORS.register_module()
class MTBenchEvaluator(SampleEvaluator):
    """AISBench's config names this, but it has no judge and is meant for load tests."""

    def prepare(self, options: Any) -> None:
        raise ConfigError("This MT-Bench config has no judge. Use --mode perf, or --datasets mt_bench for a score.")
