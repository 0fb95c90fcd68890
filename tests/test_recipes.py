"""The recipes, their verdicts, and the guides' commands."""

import csv
import os
import re
import subprocess
from pathlib import Path

import pytest
from support.command import COMMAND, ROOT
from support.quiz import quiz
from support.server import Say, right

PHI = ("Llama3-8b", "Phi3-mini", "Phi3-small")
SYSTEM = "\n    You are an expert in {}. You answer multiple choice questions on this topic.\n    "
USER = (
    "\n    Question: {}\n\n    Which of the following answers is correct?\n\n    A. {}\n    B. {}\n    C. {}\n    D. {}"
    "\n\n    State ONLY the letter corresponding to the correct answer without any additional text.\n    "
)
RECIPE = """
    recipe = dict(source="a paper", published={"Big": {"quiz": {"pass@1": 75.0}}, "Big-Mini": {"quiz": {"pass@1": 20}}},
                  settings=dict(temperature=0.6, max_out_len=99), unstated=["the seed"])
    model.update(model="org/big", max_out_len=99, generation_kwargs=dict(temperature=0.6))
"""


def three_in_four(asked):
    return f"Try {asked.attempt}. " + (
        right(asked) if (asked.row + asked.attempt) % 4 else "Answer: " + "BA"[asked.gold != "A"]
    )


def test_deepseek_r1_gpqa_sends_the_papers_settings(bench, serve, data):
    server = serve(model="deepseek-ai/DeepSeek-R1-Distill-Qwen-7B")
    run = bench("--recipe", "deepseek_r1_gpqa", "--url", server.url, "--data-dir", data)
    body = server.bodies[0]
    assert (body["max_tokens"], body["temperature"], body["top_p"], len(body["messages"])) == (32768, 0.6, 0.95, 1)
    assert len(server.asked) == 792
    assert [row[2] for row in run.csv[1:]] == ["accuracy (4 runs average)", "avg@4", "pass@4", "cons@4"]
    (verdict,) = run.summary["verdicts"]
    assert (verdict["published"], verdict["measured"], verdict["verdict"]) == (49.1, 24.75, "lower")
    assert "identical" in verdict["causes"][0] and "leaves unstated" in run.stdout


def test_other_models_and_datasets_are_overrides_of_the_recipe(bench, serve, data):
    flags = ["--models", "vllm_api_general", "--datasets", "gpqa", "--num-prompts", 40, "--data-dir", data]
    run = bench("--recipe", "deepseek_r1_gpqa", "--url", serve(model="deepseek-r1:7b").url, *flags)
    assert run.summary["verdicts"][0]["causes"][:2] == [
        "overridden from the recipe: the endpoint kind, to VLLMCustomAPI",
        "overridden from the recipe: the answer rule",
    ]
    assert "deepseek-r1:7b is held against DeepSeek-R1, but may be another" in run.stdout


def test_the_simple_evals_rule_takes_the_first_match(bench, serve, data):
    replies = ["Answer: $D$", "answer:C\nNo, wait. Answer: A", "**Answer:** B", "Answer: a"]  # the golds run D, C, B, A
    server = serve(lambda asked: replies[asked.number % 4])
    words = ["--models", "vllm_api_general_chat", "--url", server.url, "--data-dir", data, "--batch-size", 1]
    row = bench(*words, "--datasets", "gpqa_gen_0_shot_cot_chat_prompt", "--num-prompts", 4).row()
    assert (row["value"], row["unparsed"], row["misread"]) == (50, 1, 3)


def test_phi3_mmlu_val_is_the_sample(bench, serve, data):
    golds = {}
    for subject in (
        "college_computer_science",
        "astronomy",
        "college_biology",
        "college_chemistry",
        "elementary_mathematics",
    ):
        with open(data / f"mmlu/val/{subject}_val.csv", encoding="utf-8", newline="") as file:
            for *cells, gold in csv.reader(file):
                golds[SYSTEM.format(subject), USER.format(*cells)] = len(golds), gold
    solved = dict(zip(PHI, (47, 51, 61), strict=True))

    def reply(asked):
        number, gold = golds[tuple(message["content"] for message in asked.body["messages"])]
        return f" {gold}\n" if number < solved[asked.body["model"]] else (f"{gold}.", gold.lower())[number % 2]

    server = serve(reply)
    run = bench(
        "--recipe", "phi3_mmlu_val", "--url", server.url, "--api-key", "key", "--data-dir", data, "--model-name", *PHI
    )
    assert {frozenset(body) for body in server.bodies} == {frozenset(["messages", "model"])}
    assert len(run.csv) == 7 and run.csv[-1] == [
        "mmlu-weighted",
        "partial",
        "accuracy",
        "gen",
        "51.09",
        "55.43",
        "66.30",
    ]
    assert [verdict["verdict"] for verdict in run.summary["verdicts"]] == ["consistent"] * 3
    assert run.stdout.count("binomial bound") == run.stdout.count("The published rule misread") == 1
    assert "Expected: Phi3-small > Phi3-mini > Llama3-8b" in run.stdout
    assert "cannot tell Phi3-mini from Llama3-8b" in run.stdout and "cannot tell Phi3-small" not in run.stdout


def test_a_match_is_judged_by_sampling_noise(bench, serve):
    config = quiz(bench, serve(three_in_four), 100, RECIPE)
    one, sixteen = (bench(config, "--repeats", n).summary["verdicts"][0] for n in (1, 16))
    assert (one["verdict"], sixteen["verdict"], sixteen["measured"]) == ("consistent", "consistent", 75)
    assert "binomial bound" in one["basis"] and "taken as 4" in one["basis"]
    assert sixteen["margin"] < 0.6 * one["margin"]
    other = bench(config, "--reuse", "--mode", "eval", "--reference", "big-mini").summary["verdicts"][0]
    assert (other["published"], other["verdict"]) == (20, "higher")
    assert "`Big-Mini`" in bench(config, "--reference", "Big-Mni", status=2).stderr


def test_a_gap_lists_what_the_run_shows(bench, serve):
    server = serve(lambda asked: [Say(None, "length", "Hmm"), "No idea.", right(asked)][asked.row % 3])
    flags = ["--max-out-len", 8, "--generation-kwargs", '{"temperature": 0}', "--num-prompts", 60, "--repeats", 2]
    run = bench(quiz(bench, server, 100, RECIPE), *flags)
    (verdict,) = run.summary["verdicts"]
    assert verdict["verdict"] == "lower" and "ais_bench --mode check" in run.stdout
    for cause in ("temperature changed from 0.6 to 0", "max_out_len changed from 99 to 8", "40 replies were truncated",
                  "40 replies were unparsed", "60 of 100 questions", "identical", "the seed"):  # fmt: skip
        assert cause in run.stdout


@pytest.mark.parametrize("guide", ["guide-deepseek-r1.md", "guide-azure-mmlu.md"])
def test_a_guides_commands_work_as_written(tmp_path, serve, data, guide):
    server = serve(lambda _: "\\boxed{1}\nAnswer: A")
    text = (ROOT / "docs" / guide).read_text(encoding="utf-8")
    text = re.sub(r"http://localhost:8000|https://[\w.]+\.azure\.com", server.url, text)
    env = os.environ | dict.fromkeys(re.findall(r"\w+_KEY", text), "a-key")
    env |= {"AIS_BENCH_DATASETS_CACHE": str(data), "PATH": f"{Path(COMMAND).parent}:{env['PATH']}"}
    blocks = re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL)
    for kind, block in blocks:
        if kind == "python":
            (tmp_path / block.split()[1]).write_text(block)
        else:
            done = subprocess.run(["bash", "-ec", block], cwd=tmp_path, env=env, capture_output=True, text=True)
            assert done.returncode == 0, block + done.stdout + done.stderr
    assert len(blocks) >= 5 and server.asked
