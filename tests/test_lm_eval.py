"""lm-eval's tasks on our engine, held against lm-eval itself on the same server or model."""

import json
import random
import re
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import pytest
from aiohttp import web
from support import tiny
from support.command import json_lines, require
from support.lm_eval_tasks import CHOICE, GENERATION, LIKELIHOOD, write_group
from support.server import Say, error

pytestmark = pytest.mark.xdist_group("lm_eval")
BASE = ("--models", "vllm_api_general")
OWN_TASK = """
task: sums
dataset_path: json
dataset_kwargs: {data_files: {test: sums.jsonl}}
test_split: test
doc_to_text: "question {{n}}"
doc_to_target: "{{n}}"
generation_kwargs: {until: ["."], temperature: 0.5}
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
"""


@pytest.fixture(scope="module", autouse=True)
def installed():
    require(find_spec("lm_eval"), "it needs the lm-eval extra")


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("tiny"), max_position_embeddings=2048)


def their_scores(group, **keywords):
    """By dataset and metric, under our names. Only the folders of these tasks are indexed, which saves seconds."""
    import lm_eval.tasks

    names = (
        "gsm8k",
        "triviaqa",
        "mmlu/default",
        "mmlu/generative",
        "arc",
        "piqa",
        "winogrande",
        "siqa",
        "lambada",
        "wikitext",
    )
    folders = [Path(lm_eval.tasks.__file__).parent / name for name in names]
    manager = lm_eval.tasks.TaskManager(include_defaults=False, include_path=[*folders, group.parent])
    found = lm_eval.simple_evaluate(
        tasks=[group.stem], task_manager=manager, bootstrap_iters=0, log_samples=False, **keywords
    )
    return {
        (f"lm_eval_{task.removeprefix('local::')}", metric.removesuffix(",none")): value
        for task, figures in found["results"].items()
        for metric, value in figures.items()
        if "," in metric and "_stderr" not in metric
    }


def assert_same_scores(run, theirs, tasks):
    assert {dataset for dataset, _ in theirs} >= {f"lm_eval_{task}" for task in tasks}
    for (dataset, metric), value in theirs.items():
        row = run.row(dataset, metric)
        assert row["value"] == pytest.approx(value * 100 if row["ci95"] else value, rel=1e-4, abs=0.006), (
            dataset,
            metric,
        )


def mock_model(golds):
    """It is right at random, the same for the same text. Its tokens are bytes, as are those of `tiny.tokenizer`."""

    def reply(asked):
        if not asked.body.get("echo"):
            generator = random.Random(asked.prompt[-200:] + str(asked.attempt % 16 // 6))
            gold = next((gold for question, gold in golds.items() if question in asked.prompt[-900:]), "B")
            forms = [f" It is 7. The answer is {gold}.\n#### {gold}\n\nQuestion: 9", f"{gold}\nQ: 3", f"\n{gold}", " 5"]
            return re.split("|".join(map(re.escape, asked.body.get("stop") or ["\0"])), generator.choice(forms))[0]
        tokens = asked.prompt if isinstance(asked.prompt, list) else tiny.tokenizer()(asked.prompt)["input_ids"]
        tokens = [*(tokens[0] if isinstance(tokens[0], list) else tokens), 0]
        logprobs = [
            None,
            *(-((before * 31 + own * 17) % 101) / 40 for before, own in pairwise(tokens)),
        ]
        tops = [None, *({"top": value if value > -2.2 else 0} for value in logprobs[1:])]
        choice = {"index": 0, "text": "", "logprobs": dict(tokens=tokens, token_logprobs=logprobs, top_logprobs=tops)}
        return web.json_response(
            {"choices": [choice], "usage": {"prompt_tokens": len(tokens) - 1, "completion_tokens": 1}}
        )

    return reply


def golds_of(data):
    golds = {row["question"]: row["answer"].rpartition("#### ")[2] for row in json_lines(data / "gsm8k/test.jsonl")[:8]}
    return golds | {
        row["context"][10:-8]: row["answer"] for row in json_lines(data / "triviaqa/triviaqa_sm_sub.jsonl")[:8]
    }


def generations(server, *left_out):
    bodies = ({k: v for k, v in body.items() if k not in ("seed", "stream", *left_out)} for body in server.bodies)
    return sorted(json.dumps(body | {"temperature": float(body["temperature"])}, sort_keys=True) for body in bodies)


def test_generation_sends_and_scores_as_the_library_does(bench, serve, data):
    group = write_group(bench.folder, data, GENERATION, 8)
    ours, theirs = serve(mock_model(golds_of(data))), serve(mock_model(golds_of(data)))
    arguments = dict(
        base_url=f"{theirs.url}/v1/completions", model="served-model", tokenizer_backend=None, tokenized_requests=False
    )
    scores = their_scores(group, model="local-completions", model_args=arguments)
    run = bench(*BASE, "--url", ours.url, "--datasets", f"lm_eval:{group}")
    assert generations(ours) == generations(theirs)
    assert_same_scores(run, scores, GENERATION)
    assert 0 < run.row("lm_eval_gsm8k", "exact_match,strict-match")["value"] < 100


def test_examples_and_the_chat_template_are_options(bench, serve, data):
    group = write_group(bench.folder, data, tasks := ["gsm8k", "triviaqa"], 8)
    ours, theirs = serve(mock_model(golds_of(data))), serve(mock_model(golds_of(data)))
    arguments = dict(base_url=f"{theirs.url}/v1/chat/completions", model="served-model")
    scores = their_scores(
        group, model="local-chat-completions", model_args=arguments, num_fewshot=2, apply_chat_template=True
    )
    run = bench("--url", ours.url, "--datasets", f"lm_eval:{group}", "--num-fewshot", 2, "--apply-chat-template")
    assert generations(ours) == generations(theirs, "stop") and len(ours.bodies[0]["messages"]) == 5
    assert_same_scores(run, scores, tasks)


def test_likelihoods_on_a_server_are_the_librarys(bench, serve, data, checkpoint):
    group = write_group(bench.folder, data, tasks := CHOICE + LIKELIHOOD, 4)
    ours, theirs = serve(mock_model({})), serve(mock_model({}))
    arguments = dict(base_url=f"{theirs.url}/v1/completions", model="m", tokenizer=str(checkpoint), max_length=1000)
    scores = their_scores(group, model="local-completions", model_args=arguments | {"tokenizer_backend": "huggingface"})
    words = ("--path", checkpoint, "--cfg-options", "models.context_size=1000")
    run = bench(*BASE, "--url", ours.url, "--datasets", f"lm_eval:{group}", *words)
    texts = {tiny.tokenizer().decode(asked.prompt[0]) for asked in theirs.asked}
    assert texts <= {asked.prompt for asked in ours.asked}
    assert_same_scores(run, scores, tasks)


def test_a_local_model_scores_as_under_the_library(bench, data, checkpoint):
    group = write_group(bench.folder, data, tasks := ["arc_easy", "winogrande", *LIKELIHOOD], 3)
    arguments = dict(pretrained=str(checkpoint), dtype="float32", max_length=600)
    scores = their_scores(group, model="hf", model_args=arguments, device="cpu", apply_chat_template=True)
    words = ("--path", checkpoint, "--cfg-options", "models.max_seq_len=600", "--apply-chat-template")
    assert_same_scores(bench("--models", "hf_base_model", "--datasets", f"lm_eval:{group}", *words), scores, tasks)


def test_a_task_that_forbids_sampling_is_greedy_at_any_temperature(bench, serve):
    settings = "temperature: 1, do_sample: false, max_completion_tokens: 9"
    bench.write("sums.yaml", OWN_TASK.replace("temperature: 0.5", settings))
    bench.write("sums.jsonl", '{"n": 0}\n')
    server = serve(lambda asked: "0")
    bench(*BASE, "--url", server.url, "--datasets", "lm_eval:sums.yaml")
    (body,) = server.bodies
    assert (body["temperature"], body["max_tokens"], body.get("max_completion_tokens")) == (0, 9, None)


def test_a_users_task_resumes_and_keeps_failures_apart_from_wrong_answers(bench, serve):
    bench.write("sums.yaml", OWN_TASK)
    bench.write("sums.jsonl", "".join(f'{{"n": {n}}}\n' for n in range(5)))
    faults = {0: error(400, "maximum context length is 8 tokens"), 1: Say("", "length", "Hm, 1"), 2: error(400, "No.")}
    server = serve(lambda asked: faults.pop(asked.row) if asked.row in faults else f"{asked.row}. Bye")
    words = ("--url", server.url, "--datasets", "lm_eval:sums.yaml", "--retry", 0)
    assert bench(*words, status=1).row()["failed"] == 1
    row = bench(*words, "--reuse").row("lm_eval_sums", "exact_match")
    assert (row["value"], row["rejected"], row["truncated"], len(server.asked)) == (60, 1, 1, 6) and row["ci95"]
    assert {(body["temperature"], body["max_tokens"]) for body in server.bodies} == {(0.5, 256)}
    bench.write("sums.yaml", OWN_TASK.replace("true}", "true, ignore_case: true}"))
    assert bench(*words, "--reuse").row()["version"] != row["version"] and len(server.asked) == 6


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["lm_eval:humaneval"], "--no-sandbox"),
        (["lm_eval:gsm8kk"], "`gsm8k`"),
        (["lm_eval:none.yaml"], "no lm-eval task file"),
        (["demo", "--num-fewshot", 2], "only for lm_eval:TASK"),
    ],
)
def test_what_cannot_run_is_refused_before_any_request(bench, serve, words, message):
    server = serve()
    assert message in bench("--url", server.url, "--datasets", *words, status=2).stderr and not server.asked
