"""A thought is never graded, whatever its format; and an option may be chosen by its text."""

import json
import random

import pytest
from support.command import json_lines
from support.quiz import quiz

from ais_bench.benchmark.grading.json_values import extract_json
from ais_bench.benchmark.grading.options import extract_option
from ais_bench.benchmark.grading.reasoning import THOUGHT_FORMATS, thought_apart
from ais_bench.benchmark.grading.verdict import read_last_rating, read_verdict

THOUGHT = "We think. The answer is Z.\n\nGrade: B [[1]]"
SHAPES = [
    *(f"{form.start}{THOUGHT}{form.end}" + "{}".join(form.answer_tags or ("", "")) for form in THOUGHT_FORMATS),
    f"analysis{THOUGHT} More analysis.assistantfinal{{}}",
    f"{THOUGHT}[/THINK]{{}}",
    f"{THOUGHT}<channel|>{{}}",
    f"Here is my thought process: {THOUGHT} Here is my response: {{}}",
]


def test_every_format_is_stored_apart_before_stop_strings_and_any_evaluator(bench, serve):
    server = serve(lambda asked: SHAPES[asked.row].format(asked.gold))
    edit = "del eval_cfg['pred_postprocessor']; infer_cfg['inferencer']['stopping_criteria'] = ['.']"
    run = bench(quiz(bench, server, len(SHAPES), edit))
    assert run.row()["value"] == 100
    (stored,) = run.folder.glob("predictions/m/quiz.jsonl")
    assert all(THOUGHT in line["reasoning"] for line in json_lines(stored))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_judges_thought_is_no_verdict(shape):
    assert read_verdict(shape.format("A"), {"CORRECT": "A", "INCORRECT": "B"}) == "A"
    assert read_last_rating(shape.format("4"), 1, 5) == "4"


@pytest.mark.parametrize("text", ["<|channel>thought\nThe answer is A", "analysisThe answer is A"])
def test_a_thought_that_was_cut_off_is_no_answer(text):
    assert thought_apart(text, cut_off=True)[1] == ""


@pytest.mark.parametrize(
    "text",
    ["analysis shows that it is A", "Close it with `[/THINK]`.", "Here is my response: A", "Use <thought>x</thought>."],
)
def test_words_about_thoughts_are_an_answer(text):
    assert thought_apart(text, cut_off=True)[1] is text


def test_a_benchmark_reads_an_options_text(bench, serve, data):
    flags = ("--datasets", "mmlu", "--subsets", "anatomy", "--num-prompts", 8, "--data-dir", data)
    rows = []
    for reply in (lambda asked: "B", lambda asked: asked.prompt.rpartition("\nB")[2][1:].partition("\n")[0].strip()):
        rows.append(bench("--models", "vllm_api_general_chat", "--url", serve(reply).url, *flags).summary["rows"][0])
    assert rows[1]["unparsed"] == 0 and rows[1]["value"] == rows[0]["value"] > 0


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("Vitamin A", "B"),
        ("A. thaliana", "C"),
        ("It took some thought.\n" * 50 + "The answer is iron.", "A"),
        ("Iron is tempting. The answer is B.", "B"),
        ("Iron or vitamin A.", ""),
        ("aa", "D"),
        ("The answer is not iron.", ""),
    ],
)
def test_an_option_is_read_by_its_text(reply, letter):
    assert extract_option(reply, "ABCDE", ["iron", "Vitamin A", "A. thaliana", "aa", "Aa"]) == letter


def test_any_json_value_is_found_in_any_wrapping():
    draw = random.Random(16)

    def value(depth):
        if not depth:
            return draw.choice([1, 2.5, True, None, "a}", "```", '"[', "é\n"])
        items = [value(depth - 1) for _ in range(draw.randint(0, 3))]
        return draw.choice([items, {str(key): item for key, item in enumerate(items)}])

    for _ in range(300):
        text = json.dumps({"k": value(draw.randint(0, 3))}, indent=draw.choice([None, 2]))
        for wrapping in ("%s", "```json\n%s\n```", "As [1] says {it is} %s.", '<think>{"k": 0}</think>%s'):
            assert extract_json(wrapping % text) == text
