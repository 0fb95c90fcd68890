"""HLE, on made-up questions: its authors ask that the real ones are never published."""

import json
import random

import numpy
import pytest
from support.sources import jsonl

from ais_bench.benchmark.datasets import hle_verdict


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("extracted_final_answer: 4\n\nreasoning: They match.\n\ncorrect: yes\n\nconfidence: 85", "yes, 85%"),
        ("**Correct:** No\n**Confidence**: 99.5%", "no, 99.5%"),
        ('{"reasoning": "It says \\"correct\\": yes.", "correct": "no", "confidence": 70}', "no, 70%"),
        ("extracted_final_answer: 4\ncorrect: yes\nreasoning: That line is the response's.\ncorrect: no", "no, 100%"),
        ("[correct_answer]: yes\nreasoning: the response is correct: yes and no", ""),
        ("correct: yes/no", ""),
    ],
)
def test_a_verdict_is_read_from_its_own_field(reply, verdict):
    assert hle_verdict(reply) == verdict


def test_the_text_only_part_is_scored_with_its_calibration_and_names_its_judge(bench, serve, data):
    generator = random.Random(0)
    confidence = numpy.array(generator.sample(range(10000), 350)) / 100
    right = numpy.array([generator.random() < 0.3 for _ in confidence])
    rows = [dict(id=str(n), question=f"question {n}", answer="x", image="") for n in range(350)]
    rows.append(dict(rows[0], question="pictured", image="data:image/png;base64,AAAA"))
    bench.write("data/hle/test.jsonl", jsonl(rows).decode())
    model = serve(lambda asked: "Answer: x")
    judge = serve(
        lambda asked: f"correct: {'yes' if right[asked.row] else 'no'}\nconfidence: {confidence[asked.row]}",
        model="the-judge",
    )
    words = ("--url", model.url, "--judge-url", judge.url, "--datasets", "hle", "--data-dir", "data")
    run = bench("--models", "vllm_api_general_chat", *words)

    bins = numpy.split(numpy.argsort(confidence), [100, 200])
    squares = [len(own) / 350 * (confidence[own].mean() - 100 * right[own].mean()) ** 2 for own in bins]
    expected = [100 * right.mean(), sum(squares[:2]) ** 0.5, sum(squares) ** 0.5]
    names = ("accuracy", "calibration_error", "calibration_error_all_bins")
    assert [run.row("hle_text_only-judge", name)["value"] for name in names] == pytest.approx(expected, abs=0.006)
    assert "hle_text_only-judge was judged by the-judge" in run.stdout and "350 of 2,158" in run.stdout
    prompts = json.loads((data / "hle/prompts.json").read_bytes())
    assert model.bodies[0]["messages"][0] == {"role": "system", "content": prompts["SYSTEM_PROMPT"]}
    sent = judge.asked[0]
    filled = dict(question=f"question {sent.row}", response="Answer: x", correct_answer="x")
    assert sent.prompt == prompts["JUDGE_PROMPT"].format(**filled)
