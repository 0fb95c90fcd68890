"""Settings, arguments, keys and money: nothing is ignored, misfiled or spent unasked."""

import json
import os
import shlex
import shutil

import pytest
from aiohttp import web
from support.loads import notes, perf, row, streaming
from support.quiz import quiz
from support.server import delta, error, events, right

from ais_bench.benchmark.datasets import mmlu_pro_official_postprocess
from ais_bench.benchmark.models.entry import build_model

JUDGED = """
from ais_bench.benchmark.configs.datasets._judge import judged
datasets = [judged(dataset, rule_first=False)]
del datasets[0]["judge_infer_cfg"]["judge_model"]
"""
CSV = "question,A,B,answer\nquestion 1 <<A>>,x,y,{}\n"


@pytest.mark.parametrize(
    ("name", "given", "sent"),
    [
        ("gpqa_simple_evals", {}, 0.5),
        ("gpqa_simple_evals", {"temperature": 0.9}, 0.9),
        ("gpqa_simple_evals", {"temperature": None}, "none"),
        ("mt_bench", {}, 0.7),
        ("gpqa", {}, "none"),
    ],
)
def test_a_protocols_temperature_is_sent(bench, data, name, given, sent):
    flags = ["--generation-kwargs", json.dumps(given), "--mode", "infer", "--dry-run", "--data-dir", data]
    shown = bench("--models", "vllm_api_general_chat", "--datasets", name, *flags).stdout
    assert json.loads(shown[shown.index("\n{") :]).get("temperature", "none") == sent


def test_hosted_defaults_suit_current_models(bench):
    assert '"model": "deepseek-flash"' in bench("--models", "deepseek_chat", "--datasets", "demo", "--dry-run").stdout
    shown = bench("--models", "anthropic_chat", "--datasets", "demo", "--dry-run").stdout
    assert '"max_tokens": 32000' in shown and '"stream": true' in shown


def test_a_resumed_run_keeps_its_sampling(bench, serve):
    bench(quiz(bench, server := serve(), 2))
    run = bench(quiz(bench, server, 4, "infer_cfg['sampling'] = dict(temperature=0)"), "--reuse")
    assert ["temperature" in body for body in server.bodies] == [False] * 4 and "keeps the sampling" in run.stderr
    bench("quiz.py")
    assert server.bodies[-1]["temperature"] == 0 and bench("--mode", "eval", "--reuse").row()["value"] == 100


@pytest.mark.parametrize(
    ("given", "samples"), [({"temperature": 0.7}, True), ({"temperature": 0.7, "do_sample": False}, False), ({}, False)]
)
def test_a_local_models_temperature_samples(given, samples):
    entry = build_model(dict(abbr="m", type="HuggingFacewithChatTemplate", path="m", generation_kwargs=given))
    assert entry.model.settings.sampling.do_sample == samples == entry.settings().get("do_sample", False)


def test_a_judge_is_greedy_and_gets_no_key_of_anothers(bench, serve):
    server, judge = serve(lambda asked: f"{right(asked)} {asked.headers['Authorization']}"), serve(lambda _: "A")
    run = bench(quiz(bench, server, 2, JUDGED), "--judge-url", judge.url, env={"AIS_BENCH_API_KEY": "token-abc123"})
    assert [(asked.body["temperature"], asked.headers.get("Authorization")) for asked in judge.asked] == [(0, None)] * 2
    assert not any(b"token-abc123" in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


def test_a_judge_that_refuses_a_temperature_gets_advice_that_works(bench, serve):
    judge = serve(lambda asked: error(400, "Unsupported value: 'temperature'") if "temperature" in asked.body else "A")
    run = bench(quiz(bench, serve(), 2, JUDGED), "--judge-url", judge.url, status=1)
    assert bench("--reuse", *shlex.split(run.stderr.rpartition("remove it: ")[2])).row()["value"] == 100


def test_max_cost_covers_the_judge_and_reuse_goes_on(bench, serve):
    server, judge = serve(), serve(lambda _: "A")
    config = quiz(bench, server, 20, JUDGED + "model.update(max_out_len=5, prices=dict(output=200_000))")
    words = (config, "--judge-url", judge.url, "--max-cost", 12)
    assert "needs the `prices` of `judge`" in bench(*words, status=2).stderr
    prices = 'datasets.judge_infer_cfg.judge_model.prices={"output": 200000}'
    run = bench(*words, "--cfg-options", prices, prices.partition(".prices")[0] + ".max_out_len=5", status=1)
    assert len(server.asked) + len(judge.asked) == 12 and "--max-cost 12 is reached" in run.stderr  # each costs 1
    bench("--reuse", "--max-cost", 15, status=1)
    assert len(server.asked) + len(judge.asked) == 15
    run = bench("--reuse")
    assert run.row()["value"] == 100 and len(server.asked) + len(judge.asked) == 40 and "no limit" in run.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--compare a b c", "two runs"),
        ("--compare a b --datasets gpqa", "does not use --datasets"),
        ("--max-out-len 1 --max-out-len 2", "given twice"),
        ("--cfg-options models.retry=1 models.retry=2", "twice"),
        ("--url http://127.0.0.1:1 --host-port 2", "would be ignored"),
        ("--datasets demo --api-key Bearer sk-secret-1", "the key alone"),
        ("--datasets demo --judge-api-key my sk-secret-1", "left over"),
        ("--repeats 1000000000", "from 1 to 100000"),
    ],
)
def test_no_argument_is_ignored(bench, words, message):
    run = bench(*words.split(), status=2)
    assert message in run.stderr and "secret" not in run.output


def test_a_score_is_not_filed_under_a_replaced_model(bench):
    assert (
        " Other-1B " in bench("--models", "hf_demo", "--path", "a/Other-1B/", "--datasets", "demo", "--dry-run").stdout
    )


@pytest.mark.parametrize("name", ["quiz.csv", os.fsdecode("测试.csv".encode("gbk"))], ids=["plain", "gbk"])
def test_a_copied_or_moved_project_uses_its_own_files(bench, serve, name):
    top, bench.folder = bench.folder, bench.folder / "first"
    bench.write(name, CSV.format("B"))
    assert bench("--url", serve().url, "--custom-dataset-path", name).row()["value"] == 0
    bench.folder = shutil.copytree(top / "first", top / "copy")
    bench.write(name, CSV.format("A"))
    assert bench("--mode", "eval", "--reuse").row()["value"] == 100
    bench.folder = bench.folder.rename(top / "moved")
    assert bench("--reuse").row()["value"] == 100


def test_a_partial_score_is_marked_in_the_files(bench, serve):
    run = bench(quiz(bench, serve(), 4), "--num-prompts", 2)
    assert run.csv[1][1].endswith(" (partial)") and "(partial)" in run.summary_file(".md").read_text()


def test_ratings_need_no_postprocessor(bench, serve):
    server = serve(lambda asked: "No idea." if asked.row else "Good. Rating: [[8]]")
    config = quiz(bench, server, 2, "dataset['eval_cfg'] = dict(evaluator=dict(type='MTBenchRatingEvaluator'))")
    found = bench(config, status=1).row()
    assert (found["provisional"], found["failed"]) == (8, 1)


def test_mmlu_pros_second_pattern():
    texts = ["So.\nAnswer: B", "Answer: B, so the answer is (C)", "I give up."]
    assert list(map(mmlu_pro_official_postprocess, texts)) == ["B", "C", ""]


def test_a_load_claims_only_what_it_measured(bench, serve):
    usage = {"prompt_tokens": 7, "completion_tokens": 100, "completion_tokens_details": {"reasoning_tokens": 97}}
    run = perf(bench, serve(streaming(gap=0.02, usage=usage)), "--num-prompts", 2, "--slo", "ttft:p99<99s", status=3)
    measured = {name: row(run)["metrics"][name]["Average"] for name in ("TPOT", "E2EL", "TTFT")}
    assert measured["TPOT"] == pytest.approx((measured["E2EL"] - measured["TTFT"]) / 2)
    assert row(run)["slo_met"] is None and "at least 100 requests, not 2" in notes(run)
    assert "is a load test" in bench("--reuse", status=2).stderr

    (saved,) = run.folder.glob("performances/*/loads/*.json")
    saved.write_text(json.dumps(json.loads(saved.read_text()) | {"client_delay": 0.006, "client_cpu": 0.1}))
    (details,) = run.folder.glob("performances/*/*_details.jsonl")
    slow = [line | {"first": 8, "end": 9} for line in map(json.loads, details.read_text().splitlines())]
    details.write_text("".join(json.dumps(line) + "\n" for line in slow))
    assert not row(bench("--mode", "perf_viz", "--reuse", status=3))["client_limited"]


def test_a_load_neither_lowers_a_limit_nor_counts_an_empty_stream(bench, serve):
    words = "This model's maximum context length is 1024 tokens (600 in the messages, 512 in the completion)."
    empty, refusal = (delta("", "stop"), "[DONE]"), {"error": {"message": words}}
    server = serve(lambda asked: events(*empty) if asked.number else web.json_response(refusal, status=400))
    run = perf(bench, server, "--num-prompts", 2, status=1)
    assert row(run)["failures"] == {"output_limit": 1, "transient": 1} and len(server.asked) == 2


@pytest.mark.parametrize("command", ["--list", "--history", "--compare a b"])
@pytest.mark.parametrize("flag", ["--repeats 2", "--num-warmups 1", "--duration 5", "--mode check"])
def test_a_command_that_asks_nothing_refuses_the_flags_of_a_run(bench, command, flag):
    assert f"does not use {flag.split()[0]}." in bench(*command.split(), *flag.split(), status=2).stderr


def test_a_command_that_is_added_to_a_runs_own_names_what_it_does_not_use(bench, serve):
    server = serve()
    words = (quiz(bench, server, 2), "--url", server.url, "--repeats", 2)
    bench(*words)
    assert "does not use --url or --repeats." in bench(*words, "--mode", "viz", "--reuse").stderr
    assert "does not use" not in bench("--mode", "viz", "--reuse").stderr
    named = ("--models", "vllm_api_general_chat", "--datasets", "demo")
    assert "does not use --models." in bench(*named, "--download", "--data-dir", "data").stderr
    assert "does not use --retry." in bench(*named, "--search", "--retry", 1).stderr


def test_a_load_test_refuses_the_config_key_sample(bench, serve):
    config = quiz(bench, server := serve(), 4, "sample = 2")
    assert "`sample`" in bench(config, "--mode", "perf", status=2).stderr and not server.asked


def test_the_estimated_cost_counts_the_tools(bench, serve):
    tool = dict(type="function", function=dict(name="f", description="x" * 40_000, parameters=dict(type="object")))
    path = bench.write("rows.jsonl", json.dumps(dict(question="Q?", tools=[tool], answer="A")))
    words = ("--url", serve().url, "--custom-dataset-path", path, "--cfg-options", "models.prices={'input': 100}")
    assert "estimated cost 1.0" in bench(*words, "--dry-run").stdout
