"""What a load records of a real socket. Times are checked only against bounds that a slow machine cannot break."""

import asyncio
import io
import json
import signal
import sqlite3
import time

import numpy as np
import pytest
from support.loads import MODEL, details, notes, perf, perf_words, row, saved, streaming, table, word_tokenizer
from support.quiz import quiz
from support.server import delta, error, events, right

from ais_bench.benchmark import run as run_from_python


def test_a_load_writes_aisbenchs_files_and_does_not_time_the_role_chunk(bench, serve):
    usage = {"prompt_tokens": 7, "completion_tokens": 6, "prompt_tokens_details": {"cached_tokens": 4}}
    server = serve(streaming(first=0.2, gap=0.02, usage=usage))
    run = perf(bench, server, "--num-prompts", 8, "--batch-size", 4, "--api-key", "sk-secret-value", warmups=1)

    assert len(server.asked) == 9 and server.peak <= 4
    assert server.asked[0].prompt[:40] != server.asked[1].prompt[:40]  # the warm-up primes no cache
    rows = table(run)
    assert list(rows) == ["E2EL", "TTFT", "TPOT", "ITL", "InputTokens", "OutputTokens", "OutputTokenThroughput"]
    assert list(rows["TTFT"])[1:] == ["Stage", "Average", "Min", "Max", "Median", "P75", "P90", "P99", "N"]
    assert float(rows["TTFT"]["Min"].removesuffix(" ms")) >= 199
    assert (rows["OutputTokens"]["Average"], rows["OutputTokens"]["N"]) == ("6.0", "8")
    common = json.loads(saved(run, ".json", "synthetic").read_text())
    assert common["Total Requests"] == {"total": 8} and common["Max Concurrency"] == {"total": 4}
    assert common["Total Generated Tokens"] == {"total": 48} and common["Total Cached Tokens"] == {"total": 32}
    assert common["Request Throughput"]["total"].endswith(" req/s")
    assert "A chunk held 2.0 tokens" in notes(run)

    lines = details(run)
    tpot = np.mean([(line["end"] - line["first"]) / 5 for line in lines])  # by usage, not by the 3 chunks
    assert row(run)["metrics"]["TPOT"]["Average"] == pytest.approx(tpot * 1000)
    line = lines[0]
    assert (line["data_abbr"], line["prediction"], line["turn_id"]) == ("synthetic", "one two three", 0)
    database = sqlite3.connect(run.folder / "performances" / MODEL / "db_data" / line["db_name"])
    (blob,) = database.execute("SELECT arr_blob FROM numpy_store WHERE id = ?", [line["time_points"]["__db_ref__"]])
    assert np.load(io.BytesIO(blob[0]))[[0, 1, 4]].tolist() == [line["start"], line["first"], line["end"]]
    assert saved(run, "_plot.html").exists()
    assert not [path for path in run.folder.rglob("*.*") if b"sk-secret-value" in path.read_bytes()]


@pytest.mark.parametrize("part", [{"reasoning_content": "hm"}, {"tool_calls": [{"index": 0, "function": {}}]}])
def test_reasoning_and_tool_calls_are_content(bench, serve, part):
    run = perf(bench, serve(streaming(words=["done"], opening=[part])), "--num-prompts", 1)
    assert details(run)[0]["chunks"] == 2


def test_auto_is_a_fixed_concurrency_that_is_printed(bench, serve):
    full = asyncio.Event()

    async def reply(asked):
        if server.in_flight == 64:
            full.set()
        await full.wait()
        return "done"

    server = serve(reply)
    run = perf(bench, server, "--num-prompts", 150)
    assert server.peak == 64 and "concurrency 64 (fixed" in run.stderr


def test_what_was_not_measured_is_not_zero(bench, serve):
    run = perf(bench, serve(), "--num-prompts", 3, models="vllm_api_general_chat")
    assert [table(run)[name]["Average"] for name in ("TTFT", "TPOT", "ITL")] == ["-"] * 3
    assert row(run)["common"]["Prefill Token Throughput"] is None and "no reply was streamed" in notes(run)


def test_a_server_without_usage_is_reported_before_the_load(bench, serve):
    server = serve(streaming(usage={}))
    run = perf(bench, server, "--num-prompts", 3, warmups=1)
    assert run.stderr.index("sends no usage") < run.stderr.index("3 prompts")
    assert row(run)["common"]["Output Token Throughput"] is None and table(run)["TPOT"]["Average"] == "-"
    assert table(run)["TTFT"]["N"] == "3"

    refused = perf(bench, server, "--slo", "tpot<40ms", warmups=1, status=1)
    assert "the SLO needs TPOT" in refused.stderr and len(server.asked) == 5

    word_tokenizer(bench.folder / "tokens", ["one", "two", *(f"w{letter}" for letter in "abcdefghijklmnop")])
    counted = perf(bench, server, "--num-prompts", 3, "--input-len", 9, "--path", "tokens", warmups=1)
    assert {(line["input_tokens"], line["output_tokens"]) for line in details(counted)} == {(9, 1 + 1 + 5)}


def test_failures_are_counted_by_cause_and_never_retried(bench, serve):
    faults = {
        1: lambda: error(500, "broken"),
        2: lambda: error(429, "slow down", headers={"Retry-After": "1"}),
        3: lambda: error(400, "This model's maximum context length is 8 tokens", "context_length_exceeded"),
        4: lambda: events(delta("cut")),
    }
    server = serve(lambda asked: faults.get(asked.number, lambda: "fine")())
    run = perf(bench, server, "--num-prompts", 10, "--retry", 5, status=1)
    assert len(server.asked) == 10 and "4 of 10 requests failed" in run.stderr
    assert row(run)["failures"] == {"transient": 2, "overloaded": 1, "context_length": 1}
    assert table(run)["E2EL"]["N"] == "6" and row(run)["common"]["Total Generated Tokens"] == 30


def test_a_hung_request_fails_at_its_deadline(bench, serve):
    run = perf(
        bench, serve(lambda _: asyncio.sleep(600)), "--num-prompts", 2, "--cfg-options", "models.timeout=0.2", status=1
    )
    assert row(run)["failures"] == {"stalled": 2} and row(run)["metrics"]["E2EL"]["Average"] is None


@pytest.mark.parametrize(("warmups", "most"), [(1, 1), (0, 100)])
def test_a_wrong_key_ends_the_load(bench, serve, warmups, most):
    server = serve(lambda _: error(401, "The key is wrong."))
    run = perf(bench, server, "--batch-size", 2, "--pressure", "--pressure-time", 500, warmups=warmups, status=1)
    assert "The key is wrong" in run.stderr and len(server.asked) <= most


def test_time_counts_from_when_a_request_was_due(bench, serve):
    server = serve(streaming(first=0.1))
    even = ("--cfg-options", "models.traffic_cfg.burstiness=0")
    run = perf(bench, server, "--num-prompts", 6, "--batch-size", 1, "--request-rate", 100, *even)
    lines, common = details(run), row(run)["common"]
    assert [line["start"] for line in lines] == pytest.approx([0, 0.01, 0.02, 0.03, 0.04, 0.05])
    assert all(line["sent"] >= line["start"] for line in lines)
    assert row(run)["metrics"]["TTFT"]["Max"] >= 6 * 99 - 50  # the last waited for the five before it
    assert common["Request Rate Asked"] == 100 and common["Request Rate Achieved"] <= 10.1
    assert "5 requests were due while all 1 lanes were busy" in notes(run)
    for ending in (".json", ".html", "_with_actual_rps.html"):
        assert saved(run, f"_rps_distribution_plot{ending}").exists()


def test_a_client_that_falls_behind_says_so(bench, serve):
    stall = """
        import time
        class Slow(VLLMCustomAPIChat):
            def body(self, request):
                time.sleep(0.05)
                return super().body(request)
        model.update(type=Slow, request_rate=200, batch_size=50)
    """
    run = bench(quiz(bench, serve(), 12, stall), "-m", "perf")
    assert row(run)["client_limited"] and "The client was the limit" in run.stdout


def test_workers_share_one_schedule_and_one_concurrency(bench, serve):
    own_class = """
        import os
        class Marked(VLLMCustomAPIChat):
            def body(self, request):
                return super().body(request) | {"user": os.getpid()}
        model.update(type=Marked, stream=True, batch_size=5, request_rate=100, traffic_cfg=dict(burstiness=0))
    """

    async def reply(asked):
        await asyncio.sleep(0.06)
        return right(asked)

    server = serve(reply)
    run = bench(quiz(bench, server, 30, own_class), "-m", "perf", "--load-workers", 2, "--num-warmups", 0)
    assert len({body["user"] for body in server.bodies}) == 2 and server.peak <= 5
    lines = details(run)
    assert [line["id"] for line in lines] == list(range(30))
    assert [line["start"] for line in lines] == pytest.approx([n / 100 for n in range(30)])
    assert all(line["start"] <= line["sent"] <= line["first"] - 0.059 for line in lines)
    assert row(run)["accuracy"][0]["value"] == 100


@pytest.mark.parametrize("workers", [1, 2])
def test_an_interrupted_load_keeps_what_had_ended(bench, serve, workers):
    server = serve(lambda asked: "done" if asked.number < 6 else asyncio.sleep(600))
    process = bench.start(*perf_words(server, "--batch-size", 2, "--load-workers", workers))
    while len(server.asked) < 8 and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "--mode perf_viz" in bench.finish(process, 130).stderr
    run = bench("-m", "perf_viz", "--reuse", status=1)
    assert row(run)["samples"] == 6 and "It was interrupted" in run.stderr


def test_the_answers_of_a_load_are_scored(bench, serve):
    server = serve(lambda asked: error(500, "broken") if asked.row == 0 else right(asked) if asked.row > 3 else "E")
    run = bench(quiz(bench, server, 13), "-m", "perf", "--num-warmups", 0, status=1)
    assert row(run)["accuracy"] == [dict(dataset="quiz", metric="accuracy", value=75, answered=12, samples=13)]
    assert all(line["seconds"] > 0 for line in run.predictions())
    assert len(run.predictions()) == 12 and "over the 12 of 13 answered" in run.stdout


def test_datasets_of_one_loader_are_one_load(bench, serve):
    run = bench(quiz(bench, serve(), 4, "datasets.append({**dataset, 'abbr': 'second'})"), "-m", "perf")
    assert sorted(line["data_abbr"] for line in details(run, "quiz")) == ["quiz"] * 4 + ["second"] * 4
    assert row(run)["accuracy"] == [dict(dataset="quiz", metric="accuracy", value=100, answered=8, samples=8)]


def test_a_load_runs_from_python_inside_an_event_loop(serve, tmp_path):
    async def notebook():
        chosen = dict(models="vllm_api_stream_chat", datasets="synthetic_gen", num_prompts=4)
        return run_from_python(mode="perf", url=serve().url, work_dir=tmp_path, slo="e2el:max<500s", **chosen)

    summary = asyncio.run(notebook())
    assert summary.complete and summary.rows[0].slo_met and summary.rows[0].common["Total Requests"] == 4
