"""BFCL gives the makers' verdict on every row of real models' recorded runs."""

import gzip
import json
import random
from importlib import metadata

import pytest
from support.command import ROOT, require
from support.server import Say, error
from support.tool_replies import CHAT, calling, grades

from ais_bench.benchmark.core.messages import Message
from ais_bench.benchmark.datasets.bfcl import BFCL_CATEGORIES, BFCL_V3_CATEGORIES, BFCLDataset, BFCLV4Dataset
from ais_bench.benchmark.datasets.bfcl.calls import Call, calls_in
from ais_bench.benchmark.datasets.bfcl.checker import mismatch
from ais_bench.benchmark.datasets.bfcl.functions import language_of, system_prompt
from ais_bench.benchmark.datasets.bfcl.services import RELEASES, Services


@pytest.fixture
def package():
    installed = [each.version for each in metadata.distributions(name="bfcl-eval")]
    require(installed == [RELEASES[4]], f"pip install --no-deps bfcl-eval=={RELEASES[4]}")


def lines(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines() if line.strip()]


def reply_of(result):
    if all(isinstance(part, str) for part in result):  # a text, a list of texts, or no call
        return "".join(result)
    return calling(*(pair for call in result for pair in call.items()))


def replies_of(row, result):
    """A recorded turn has no closing reply, so one is added."""
    if "involved_classes" not in row:
        return [result]
    turns = [[step for step in turn if step] for turn in result]
    return [step for turn in turns for step in (turn[:21] if len(turn) > 20 else [*turn, "Done."])]


def replay(bench, serve, data, words, abbr, rows, results, seen=lambda row, body: None):
    """One sample at a time, each known by its question. Returns the run, and each row's verdict."""
    waiting, due = [row for own in rows.values() for row in own], []

    def answer(asked):
        if not due:
            asks = (asked.prompt.endswith(row["question"][0][-1]["content"]) for row in waiting)
            row = waiting.pop(next(place for place, same in enumerate(asks) if same))
            due.extend((row, reply) for reply in replies_of(row, results[row["id"]]))
        row, result = due.pop(0)
        seen(row, asked.body)
        server.asked.clear()
        return reply_of(result)

    server = serve(answer)
    run = bench(*words, "--url", server.url, "--data-dir", data, "--batch-size", 1, "--subsets", *rows)
    verdicts = [
        (row["id"], grade["outcome"] == "correct")
        for category, own in rows.items()
        for row, grade in zip(own, grades(run, abbr + category), strict=True)
    ]
    return run, verdicts


def recorded(data, model):
    folder = data / "recorded/bfcl/v4" / model
    labels = {label["id"]: label for label in lines(folder / "labels.jsonl.gz")}
    results = {line["id"]: line["result"] for path in folder.glob("result/**/*.gz") for line in lines(path)}
    ran = [name for name in BFCL_CATEGORIES if name in {label["category"] for label in labels.values()}]
    return labels, results, {name: list(BFCLV4Dataset.read(str(data / "bfcl"), name)) for name in ran}


def check(verdicts, labels, right):
    assert [id for id, passed in verdicts if passed != labels[id]["recomputed"]] == []
    assert (sum(passed for _, passed in verdicts), len(verdicts)) == right


def test_qwen3_in_prompting_mode(bench, serve, data):
    labels, results, rows = recorded(data, "Qwen_Qwen3-4B-Instruct-2507")
    run, verdicts = replay(bench, serve, data, [*CHAT, "--datasets", "bfcl_prompt"], "bfcl_prompt_", rows, results)
    check(verdicts, labels, (2832, 3641))
    parts = [run.row(f"bfcl_prompt_{part}")["value"] for part in ("non_live", "live", "irrelevance_detection")]
    assert parts == [86.79, 74.69, 75.87]


def test_glyphh_with_the_multi_turn_rows_and_the_tools_that_are_sent(bench, serve, data, package):
    labels, results, rows = recorded(data, "glyphh-ada-1.1")
    expected = {line["id"]: line["tools"] for line in lines(data / "derived/bfcl/openai_tools.jsonl.gz")}
    differing = []

    def seen(row, body):
        if body.get("tools", []) != expected.get(row["id"], body.get("tools")) or body["temperature"] != 0.001:
            differing.append(row["id"])

    run, verdicts = replay(bench, serve, data, [*CHAT, "--datasets", "bfcl"], "bfcl_", rows, results, seen)
    check(verdicts, labels, (3470, 4425))
    parts = [run.row(f"bfcl_{part}")["value"] for part in ("non_live", "live", "irrelevance_detection", "multi_turn")]
    assert parts == [88.71, 74.32, 87.56, 53.75] and not differing
    assert "bfcl" not in {row["dataset"] for row in run.summary["rows"]}


@pytest.mark.parametrize(
    ("model", "right"), [("DeepSeek-V3.1-Terminus-FC", 241), ("claude-sonnet-4-5-20250929-FC", 392)]
)
def test_native_runs(bench, serve, data, model, right):
    labels, results, rows = recorded(data, model)
    check(replay(bench, serve, data, [*CHAT, "--datasets", "bfcl"], "bfcl_", rows, results)[1], labels, (right, 400))


def test_llama_on_version_3_by_aisbenchs_configs(bench, serve, data):
    labels = lines(data / "recorded/bfcl/v3/meta-llama_Llama-3.1-8B-Instruct-FC/labels.jsonl.gz")
    names = [name for name in BFCL_V3_CATEGORIES if "multi_turn" not in name]
    rows = {name: list(BFCLDataset.read(str(data / "bfcl_v3"), name)) for name in names}
    by_id = {label["id"]: label for label in labels}
    rows["live_relevance"][4]["id"] = "live_relevance_17-17-0"  # the older data has the id before it twice
    results = {id: [{c["name"]: c["arguments"]} for c in label["calls"] or ()] or "No." for id, label in by_id.items()}
    words = ["--models", "vllm_api_function_call_chat", "--datasets", "BFCL_gen_single_turn"]
    check(replay(bench, serve, data, words, "BFCL-v3-", rows, results)[1], by_id, (1401, 3641))
    assert len(list(ROOT.glob("configs/datasets/BFCL/BFCL_gen_*.py"))) == 23


def test_the_system_prompts_are_the_protocols(data):
    protocol, functions = json.loads((data / "derived/bfcl/protocol.json").read_bytes()), [{"name": "é"}]
    assert system_prompt(functions, 3) == protocol["v3_system_prompt"].replace("{functions}", str(functions))
    listed = json.dumps(functions, indent=4)
    assert system_prompt(functions, 4) == protocol["v4_system_prompt"].replace("{functions}", listed)


def test_each_row_has_fresh_services(data, package):
    expected = {
        line["id"]: line["outputs"] for line in lines(data / "derived/bfcl/multi_turn_ground_truth_outputs.jsonl.gz")
    }
    for category in ("multi_turn_base", "multi_turn_long_context"):
        for row in BFCLV4Dataset.read(str(data / "bfcl"), category):
            services = Services(row)
            assert [list(map(services.run_answer, turn)) for turn in row["ground_truth"]] == expected[row["id"]]
    maths = Services({"involved_classes": ["MathAPI"]})
    assert "too large" in maths.run(Call("power", {"base": 9, "exponent": 9**9}))
    assert "is not defined" in maths.run(Call("__init__", {}))


def test_multi_turn_rows_in_prompting_mode(bench, serve, data, package):
    (row,) = BFCLV4Dataset.read(str(data / "bfcl"), "multi_turn_miss_func").select([0])
    turns = [[f"[{', '.join(turn)}]"] * bool(turn) for turn in row["ground_truth"]]
    due = iter(step.replace("sort('", "sort(file_name='") for turn in turns for step in (*turn, "Done."))
    server = serve(lambda asked: next(due))
    words = ("--datasets", "bfcl_prompt", "--subsets", "multi_turn_miss_func", "--num-prompts", 1)
    assert bench(*CHAT, "--url", server.url, "--data-dir", data, *words).row()["value"] == 100
    said = [message["content"] for message in server.bodies[-1]["messages"]]
    assert said[3].startswith("[{'role': 'tool', 'name': \"cd(folder='document')\", 'content': ")
    assert any(text.startswith("[{'name': 'sort'") and text.endswith("What about now?") for text in said)


def test_nothing_but_a_finished_reply_passes_as_abstaining(bench, serve, data):
    replies = [calling(("f", '{"a": ')), Say("Let me", "length"), error(400, "maximum context length is 9"), "No."]
    server = serve(lambda asked: replies[asked.number])
    words = ("--datasets", "bfcl", "--subsets", "irrelevance", "--num-prompts", 4, "--batch-size", 1)
    run = bench(*CHAT, "--url", server.url, "--data-dir", data, *words)
    assert [grade["outcome"] for grade in grades(run)] == ["unparsed", "truncated", "rejected", "correct"]


def test_model_text_is_never_run_and_never_breaks_the_checker(data, tmp_path):
    def read(text, language="Python"):
        return calls_in(Message("assistant", text), True, language)

    assert read("[f(a=2*3+1, b=-1.5, c=x)]") == [Call("f", {"a": 7, "b": -1.5, "c": "x"})]
    for hostile in (f"1+open({str(tmp_path / 'x')!r},'w').write('')", "9**9**9", "'a'*10**10", "(" * 5000):
        assert read(f"[f(a={hostile})]") is None
    assert not list(tmp_path.iterdir())
    draw = random.Random(0)
    values = [
        "1",
        "-2.5",
        "'x'",
        '"y"',
        "None",
        "[]",
        "[[1], [2]]",
        "[{'a': 1}]",
        "{'a': [1]}",
        "(1, 2)",
        "new int[]{1}",
    ]
    for category in ("simple_python", "simple_java", "simple_javascript", "live_simple"):
        for row in BFCLV4Dataset.read(str(data / "bfcl"), category):
            function, language = row["function"][0], language_of(category)
            given = ", ".join(f"{name}={draw.choice(values)}" for name in function["parameters"]["properties"])
            calls = read(f"[{function['name']}({given})]", language) or []
            assert isinstance(mismatch(calls, row["ground_truth"], row["function"], language, False), str | None)


def test_a_config_in_aisbenchs_own_form(bench, serve, data):
    """Without `returns_tool_calls`, the functions go in the prompt."""
    config = """
from ais_bench.benchmark.datasets import BFCLDataset, BFCLSingleTurnEvaluator
from ais_bench.benchmark.openicl.icl_inferencer import BFCLV3FunctionCallInferencer

template = dict(type="PromptTemplate", template="{question}")
datasets = [dict(
    abbr="simple", type=BFCLDataset, category="simple", path="", test_ids=["simple_1"],
    reader_cfg=dict(input_columns=["id", "question", "function"], output_column="ground_truth"),
    infer_cfg=dict(prompt_template=template, inferencer=dict(type=BFCLV3FunctionCallInferencer)),
    eval_cfg=dict(evaluator=dict(type=BFCLSingleTurnEvaluator, category="simple")),
)]
"""
    server = serve(lambda asked: "[math.factorial(number=5)]")
    assert bench(bench.write("c.py", config), *CHAT, "--url", server.url, "--data-dir", data).row()["value"] == 100
    assert "tools" not in server.bodies[0] and "'math.factorial'" in server.bodies[0]["messages"][0]["content"]
