"""What holds for every reply: the shared hard cases, no crash, true spans, linear time."""

import random
import time

import pytest
from support.command import SHARED, json_lines, require

from ais_bench.benchmark.datasets import Gsm8kEvaluator, MATHEvaluator, gsm8k_postprocess, math_postprocess_v2
from ais_bench.benchmark.grading.maths_exact import comparable_forms, exact_verdict, ordered_parts
from ais_bench.benchmark.grading.number import number_value
from ais_bench.benchmark.openicl.icl_evaluator import AccEvaluator
from ais_bench.benchmark.utils.postprocess.text_postprocessors import first_option_postprocess

EXTRACTORS = {
    "choice": lambda reply: first_option_postprocess(reply, "ABCDEFGHIJ"),
    "number": gsm8k_postprocess,
    "math": math_postprocess_v2,
}
PIECES = [
    *(
        "Answer: ",
        "The answer is ",
        "answer",
        "答案是",
        "选",
        "\\boxed{",
        "\\boxed{}",
        "\\boxed{1}, ",
        "\\frac",
        "\\text{",
    ),
    *(
        "<think>",
        "~~",
        "万",
        "\\pm ",
        "</think>",
        "\nQuestion:",
        "A",
        "A or ",
        "(B) ",
        "\nA. x",
        "I ",
        "1",
        "1,",
        "000",
        "1 ",
        "1.",
        "1/",
        "= ",
    ),
    *(
        " ",
        "\n",
        "*",
        "**",
        "$",
        "\\",
        "\\(",
        "\\[",
        "{",
        "}",
        "(",
        ")",
        "-",
        "^",
        "wait ",
        "if ",
        "one ",
        "１",
        "²",
        "ß",
    ),
    *(
        "if the answer is 1 ",
        "Answer: x 1 ",
        "not 1 ",
        "sqrt(",
        "\\overline{3}",
        "%",
        "<|begin_of_box|>",
        "C is correct ",
        " _a",
        "<b>",
        "is $1$ for ",
        "\n\nWhy?",
        "(if ",
        "答案不是",
        "the 1 ",
    ),
]


@pytest.mark.parametrize("name", ["grading_cases.jsonl", "real_reply_cases.jsonl"])
def test_every_hard_case(name):
    cases = SHARED / "reference" / name
    require(cases.is_file(), "the hard cases are not in ../shared/reference")
    evaluators = {"choice": AccEvaluator(), "number": Gsm8kEvaluator(), "math": MATHEvaluator(timeout=1)}
    missed = []
    for case in json_lines(cases):
        kind, reply = case["kind"], case["response"]
        answer = first_option_postprocess(reply, case["options"]) if kind == "choice" else EXTRACTORS[kind](reply)
        if evaluators[kind].score([answer], [case["reference"]])["accuracy"] != 100 * case["correct"]:
            missed.append(case["id"])
    evaluators["math"].close()
    assert missed == []


def test_random_replies_are_read_without_error():
    generator = random.Random(0)
    for _ in range(4000):
        reply = "".join(generator.choices(PIECES, k=generator.randint(1, 12)))
        for kind, extract in EXTRACTORS.items():
            found = extract(reply)
            assert not found.span or 0 <= found.span[0] <= found.span[1] <= len(reply), reply
            assert kind != "choice" or not (found and found.span) or reply[slice(*found.span)].upper() == found, reply
        number_value(reply)
        forms = comparable_forms(reply, reply)
        ordered_parts(forms[0])
        assert exact_verdict(*forms), reply


@pytest.mark.parametrize("kind", EXTRACTORS)
def test_a_reply_that_repeats_itself_is_read_in_linear_time(kind):
    """CPU time, with a wide margin: at 16 times the length, a quadratic rule takes 256 times as long."""

    def seconds(reply):
        start = time.thread_time()
        EXTRACTORS[kind](reply)
        return time.thread_time() - start

    for piece in PIECES:
        for opening in ("", "Answer: "):
            short, long = (opening + piece * (size // len(piece)) for size in (1_500, 24_000))
            tries = range(5)  # a garbage collection may fall into one
            assert any(seconds(long) < 80 * seconds(short) + 0.1 for _ in tries), (opening, piece)
