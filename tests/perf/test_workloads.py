"""What is sent, and when it is due."""

import json
import random
from itertools import pairwise
from statistics import mean, pstdev

import pytest
from aiohttp import web
from support.loads import details, notes, perf, row, streaming, word_tokenizer
from support.quiz import quiz
from support.server import error

from ais_bench.benchmark.core.replies import Question
from ais_bench.benchmark.datasets import ShareGPTDataset, SyntheticDataset
from ais_bench.benchmark.models.entry import RequestPolicy
from ais_bench.benchmark.perf.send.drive import split
from ais_bench.benchmark.perf.send.shard import Item, Shard
from ais_bench.benchmark.tasks.schedule import arrivals


def prompts(server):
    return [asked.prompt for asked in server.asked]


def test_synthetic_prompts_are_fresh_for_each_step_and_share_only_their_prefix(bench, serve):
    server = serve()
    lengths = ("--input-len", 30, "--output-len", 7, "--prefix-len", 10)
    run = perf(bench, server, "--num-prompts", 5, *lengths, "--sweep-concurrency", 1, 2)
    words = [prompt.split() for prompt in prompts(server)]
    assert {len(each) for each in words} == {30} and {body["max_tokens"] for body in server.bodies} == {7}
    assert len({tuple(each[:10]) for each in words}) == 2 and len({tuple(each[10:]) for each in words}) == 10
    assert [step["name"] for step in run.summary["rows"]] == ["synthetic_concurrency_1", "synthetic_concurrency_2"]
    assert "more than once" not in notes(run) and "ignore_eos" in notes(run)


def test_only_a_seed_repeats_prompts_and_arrivals(bench, serve):
    def sent(*words):
        run = perf(bench, serve(), "--num-prompts", 4, "--request-rate", 500, *words)
        return [line["input"] for line in details(run)], [line["start"] for line in details(run)]

    assert sent("--seed", 0) == sent("--seed", 0)
    assert all(first != second for first, second in zip(sent(), sent(), strict=True))


def test_a_tokenizer_makes_lengths_exact(bench, serve):
    tokenizer = word_tokenizer(bench.folder / "tokens", [a + b for a in "qxz" for b in "abcdefgh"])
    server = serve()
    perf(bench, server, "--num-prompts", 3, "--path", "tokens", datasets="synthetic_gen_tokenid")
    assert [len(tokenizer.encode(prompt)) for prompt in prompts(server)] == [512] * 3


@pytest.mark.parametrize(
    ("method", "more", "expected"),
    [("uniform", {}, 55), ("gaussian", {"Mean": 40, "Var": 25}, 39.5), ("zipf", {"Alpha": 10}, 10)],
)
def test_lengths_follow_their_distribution_within_its_bounds(method, more, expected):
    lengths = {"Method": method, "Params": {"MinValue": 10, "MaxValue": 100, **more}}
    config = {"Type": "string", "RequestCount": 3000, "StringConfig": {"Input": lengths, "Output": lengths}}
    rows = list(SyntheticDataset.read(config, random_seed=1))
    for values in ([len(each["question"].split()) for each in rows], [each["max_out_len"] for each in rows]):
        assert min(values) >= 10 and max(values) <= 100 and mean(values) == pytest.approx(expected, rel=0.04)


def test_pressure_opens_lanes_at_the_rate_and_renews_prompts_on_each_lap(bench, serve):
    server = serve(streaming(first=0.02))
    pressure = ("--pressure", "--pressure-time", 1.5, "--batch-size", 3, "--request-rate", 0.01)
    run = perf(bench, server, "--num-prompts", 1, "--prefix-len", 5, *pressure, "--seed", 1)
    assert server.peak == 1  # the second lane was not due within the time
    sent = [prompt.split() for prompt in prompts(server)]
    assert 1 < len(sent) <= 80 and len(set(prompts(server))) == len(sent) == row(run)["samples"]
    assert all(words[:5] == sent[0][:5] and sorted(words) == sorted(sent[0]) for words in sent)
    assert all(line["ready"] < 1.5 for line in details(run))


def test_a_users_file_keeps_its_limits_and_is_cycled_for_the_duration(bench, serve):
    bench.write("own.jsonl", "".join(json.dumps({"question": f"q{n}", "max_tokens": n}) + "\n" for n in (11, 22)))
    server = serve()
    words = ("--custom-dataset-path", "own.jsonl", "--request-rate", 50, "--duration", 0.1)
    run = perf(bench, server, *words, datasets=None)
    assert sorted(body["max_tokens"] for body in server.bodies) == [11, 11, 11, 22, 22]
    assert "more than once" in notes(run) and not row(run)["accuracy"]


def test_a_trace_is_replayed_at_its_timestamps_with_its_shared_blocks(bench, serve):
    trace = [
        {"timestamp": 5200, "input_length": 600, "output_length": 3, "hash_ids": [1, 3]},
        {"timestamp": 5000, "input_length": 1030, "output_length": 9, "hash_ids": [1, 2, 7]},
        {"timestamp": 5050, "input_length": 20, "output_length": 5},
    ]
    bench.write("trace.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, trace)))
    words = ("--use-timestamp", "--request-rate", 0.01, "--cfg-options", "datasets.path=trace.jsonl")
    server = serve()
    lines = details(perf(bench, server, *words, datasets="mooncake_trace_gen"))
    assert [(line["id"], line["start"]) for line in lines] == [(1, 0), (2, 0.05), (0, 0.2)]
    assert all(line["sent"] >= line["start"] for line in lines)
    assert {len(asked.prompt.split()): asked.body["max_tokens"] for asked in server.asked} == {1030: 9, 20: 5, 600: 3}
    first, _, last = (line["input"].split() for line in lines)
    assert first[:512] == last[:512] and first[512:600] != last[512:]


def chat(*turns):
    return {"conversations": [{"from": speaker, "value": text} for speaker, text in turns]}


def test_each_turn_of_a_conversation_is_a_request_with_the_models_own_history(bench, serve):
    chats = [
        chat(("human", "a1"), ("gpt", "x"), ("human", "a2"), ("gpt", "x")),
        chat(("human", "fails"), ("gpt", "x"), ("human", "never sent")),
    ]
    bench.write("chats.json", json.dumps(chats))
    server = serve(lambda asked: error(500, "no") if asked.prompt == "fails" else f"<think>hm</think>re {asked.prompt}")
    words = ("--batch-size", 1, "--cfg-options", "datasets.path=chats.json")
    run = perf(bench, server, *words, datasets="sharegpt_gen", status=1)
    assert [(line["id"], line["turn_id"], line["success"]) for line in details(run)] == [
        (0, 0, True),
        (0, 1, True),
        (1, 0, False),
    ]
    assert [message["content"] for message in server.bodies[1]["messages"]] == ["a1", "re a1", "a2"]


def test_split_and_uneven_conversations_are_mended(tmp_path):
    chats = [
        chat(("gpt", "left over"), ("system", "s"), ("human", "a"), ("user", "b"), ("gpt", "c"), ("bing", "\ud83d")),
        chat(("gpt", "nobody asked")),
        chat(),
    ]
    (tmp_path / "chats.json").write_text(json.dumps(chats))
    assert list(ShareGPTDataset.read(str(tmp_path / "chats.json"))) == [{"question": ["a\nb"], "answer": ["c\n?"]}]


def test_the_sharegpt_sample_is_found_in_the_data_folder(bench, serve, data):
    run = perf(bench, serve(), "--data-dir", data, "--num-prompts", 5, datasets="sharegpt_gen")
    chats = json.loads((data / "sharegpt/dummy_conversation.json").read_text())[:5]
    assert row(run)["samples"] == sum(turn["from"] == "human" for each in chats for turn in each["conversations"])


@pytest.mark.parametrize("name", ["ShareGPTEvaluator", "MooncakeTraceEvaluator"])
def test_a_load_may_name_the_evaluator_of_aisbenchs_config(bench, serve, data, name):
    evaluator = f"datasets.eval_cfg.evaluator.type={name}"
    run = perf(
        bench, serve(), "--data-dir", data, "--num-prompts", 2, "--cfg-options", evaluator, datasets="sharegpt_gen"
    )
    assert run.summary["complete"] and row(run)["samples"] >= 2


def gaps(count, **settings):
    times = arrivals(RequestPolicy("m", **settings), count, seed=3)
    return [later - earlier for earlier, later in pairwise(times)]


@pytest.mark.parametrize(("burstiness", "spread"), [(0, 0), (0.25, 2), (1, 1), (4, 0.5)])
def test_burstiness_spreads_the_gaps_and_keeps_the_rate(burstiness, spread):
    found = gaps(20_001, request_rate=50, traffic_cfg={"burstiness": burstiness})
    assert mean(found) == pytest.approx(0.02) and pstdev(found) / 0.02 == pytest.approx(spread, rel=0.05, abs=1e-6)


@pytest.mark.parametrize(("strategy", "halfway"), [("linear", 50.5), ("exponential", 10)])
def test_a_ramp_interpolates_the_rate(strategy, halfway):
    ramp = {"burstiness": 0, "ramp_up_strategy": strategy, "ramp_up_start_rps": 1, "ramp_up_end_rps": 100}
    found = gaps(101, traffic_cfg=ramp)
    assert [1 / found[49], 1 / found[-1]] == pytest.approx([halfway, 100])


def test_shares_hold_every_item_once_and_no_more_lanes_than_the_whole():
    generator = random.Random(0)
    for _ in range(200):
        count, lanes, workers = (generator.randint(1, most) for most in (40, 20, 6))
        shares = split(Shard({}, [], [Item(0, Question(n, "")) for n in range(count)], [0.0] * lanes), workers)
        assert sorted(item.question.id for share in shares for item in share.items) == list(range(count))
        assert sum(len(share.lanes) for share in shares) <= lanes and len(shares) <= workers
        assert sum(min(len(share.lanes), len(share.items)) for share in shares) == min(lanes, count)


@pytest.mark.parametrize(
    ("words", "choices", "message"),
    [
        ((), {"datasets": "synthetic_gen_tokenid"}, "--path"),
        (("--path", "nowhere"), {}, "no tokenizer at nowhere"),
        (("--slo", "ttft:p99>5ms"), {}, "--slo cannot read"),
        (("--slo", "ttft<1s"), {"models": "vllm_api_general_chat"}, "needs a stream"),
        (("--slo-search", "rate"), {}, "needs objectives"),
        (("--sweep-rate", 1, "--sweep-concurrency", 1), {}, "only one of"),
        (("--use-timestamp",), {}, "has no `timestamp`"),
        (("--cfg-options", "datasets.path=''"), {"datasets": "mooncake_trace_gen"}, "Name your trace"),
        (("--prefix-len", 600), {}, "counts within a prompt"),
        (("--input-len", 5), {"datasets": "demo"}, "is for synthetic prompts"),
        (("--cfg-options", "models.traffic_cfg.burstyness=1"), {}, "Did you mean `burstiness`"),
        (("--cfg-options", "models.traffic_cfg.ramp_up_strategy=linear"), {}, "ramp_up_start_rps"),
        (("--cfg-options", "datasets.config.StringConfig.Input.Method=zipf"), {}, "needs `Alpha`"),
        (("--summarizer", "stable_stage", "--num-prompts", 64), {}, "stable stage"),
        (("--request-rate", 64000, "--duration", 86400), {}, "Shorten --duration"),
    ],
)
def test_a_mistake_is_named_before_any_request(bench, serve, words, choices, message):
    server = serve()
    run = perf(bench, server, *words, **choices, warmups=1, status=2)
    assert message in run.stderr and not server.asked


def test_an_accuracy_run_refuses_a_dataset_without_answers(bench, serve):
    server = serve()
    run = bench("--models", "vllm_api_stream_chat", "--datasets", "synthetic_gen", "--url", server.url, status=2)
    assert "--mode perf" in run.stderr and not server.asked


def test_a_dry_run_sends_nothing(bench, serve):
    server = serve()
    run = perf(bench, server, "--dry-run", "--sweep-concurrency", 2, 8, warmups=1)
    assert "2 8" in run.stdout and '"max_tokens": 128' in run.stdout and not server.asked


def test_what_a_load_will_not_use_or_measure_is_said_before_it_starts(bench, serve):
    server = serve(lambda _: web.json_response({"generated_text": "a b", "details": {"generated_tokens": 2}}))
    run = perf(bench, server, "--num-prompts", 2, "--max-out-len", 9, models="tgi_api_general", warmups=1)
    before = run.stderr[: run.stderr.index("2 prompts")]
    assert "does not stream" in before and "does not count input tokens" in before and "--output-len" in before
    assert row(run)["common"]["Total Generated Tokens"] == 4 and "did not count input tokens" in notes(run)

    assert "nothing is sent" in perf(bench, server, "--reuse", models="tgi_api_general").stderr
    assert (
        "does not use --duration" in bench("-m", "perf_viz", "--reuse", "--duration", 1, "--slo", "e2el:max<99s").stderr
    )
    assert len(server.asked) == 3


def test_workers_get_the_entra_token_of_the_warm_up(bench, serve):
    then = """
        def credential():
            with open("asked.txt", "a") as file:
                print("once", file=file)
            return "entra-token"

        model.update(type="AzureAIInferenceChat", credential=credential, stream=True)
    """
    server = serve()
    bench(quiz(bench, server, 4, then), "-m", "perf", "--load-workers", 2)
    assert [asked.headers["Authorization"] for asked in server.asked] == ["Bearer entra-token"] * 5
    assert (bench.folder / "asked.txt").read_text() == "once\n"


def test_load_flags_are_refused_in_an_accuracy_run(bench, serve):
    server = serve()
    run = bench(quiz(bench, server, 2), "--slo", "ttft<1s", status=2)
    assert "Add --mode perf" in run.stderr and not server.asked
