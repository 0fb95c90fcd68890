"""The recipes of today's models against a replay, and the suites."""

import gzip
import json

import pytest
from support import sources
from support.entries import entries
from support.server import Say

ON, EFFORT = dict(temperature=1.0, top_p=0.95), dict(max_tokens=131072, temperature=1.0, top_p=1.0)


def switch(**switches):
    return {"chat_template_kwargs": switches}


# recipe -> a served name, what it must send, the samples of one question of each benchmark, and its published GPQA
RECIPES = {
    "qwen3_thinking": (
        "Qwen/Qwen3-32B",
        dict(temperature=0.6, top_p=0.95, top_k=20) | switch(enable_thinking=True),
        141,
        68.4,
    ),
    "qwen3_non_thinking": (
        "Qwen3-4B",
        dict(temperature=0.7, top_p=0.8, top_k=20, presence_penalty=1.5) | switch(enable_thinking=False),
        141,
        41.7,
    ),
    "gpt_oss_low": ("openai/gpt-oss-120b", EFFORT | dict(reasoning_effort="low"), 16, 67.1),
    "gpt_oss_medium": ("gpt-oss:20b", EFFORT | dict(reasoning_effort="medium"), 16, 66.0),
    "gpt_oss_high": ("gpt-oss-120b", EFFORT | dict(reasoning_effort="high"), 16, 80.1),
    "kimi_k2_5": ("moonshotai/Kimi-K2.5", ON | dict(max_tokens=98304) | switch(thinking=True), 72, 87.6),
    "deepseek_v4_flash_non_think": (
        "DeepSeek-V4-Flash",
        EFFORT | dict(max_tokens=8192) | switch(thinking=False),
        20,
        71.2,
    ),
    "deepseek_v4_flash_high": ("DeepSeek-V4-Flash", EFFORT | switch(thinking=True, reasoning_effort="high"), 20, 87.4),
    "deepseek_v4_flash_max": (
        "DeepSeek-V4-Flash",
        EFFORT | dict(max_tokens=393216) | switch(thinking=True, reasoning_effort="max"),
        20,
        88.1,
    ),
    "glm_5_2": ("zai-org/GLM-5.2-FP8", ON | dict(max_tokens=163840) | switch(enable_thinking=True), 52, 91.2),
}


@pytest.fixture(scope="module")
def first_golds(data):
    names = (
        "gpqa",
        "mmlu_redux",
        "math500",
        "aime2024",
        "aime2025",
        "aime2026",
        "hmmt_feb_2025",
        "hmmt_nov_2025",
        "hmmt_feb_2026",
    )
    firsts = [(entry, entry.dataset.test[0]) for name in names for entry in entries(name, data)]
    return {row.get("question") or row["problem"]: entry.gold(row) for entry, row in firsts}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_sends_the_settings_that_it_states(bench, serve, data, first_golds, name):
    served, settings, samples, gpqa = RECIPES[name]

    def reply(asked):
        gold = next((gold for question, gold in first_golds.items() if question in asked.prompt), "")
        if len(asked.body["messages"]) == 2:
            assert asked.body["messages"][0]["content"] == (data / "hmmt/glm-5.2_system_prompt.txt").read_text("utf-8")
            return Say(f"Explanation: It is not 17.\nExact Answer: ${gold}$\nConfidence: 90%", reasoning="Hm.")
        return Say(gold if "boxed" in gold else f"Answer: \\boxed{{{gold}}}", reasoning="Hm.")

    server = serve(reply, model=served)
    run = bench("--recipe", name, "--url", server.url, "--data-dir", data, "--num-prompts", 1)
    sent = [
        {k: v for k, v in body.items() if k not in ("messages", "model", "stream", "stream_options")}
        for body in server.bodies
    ]
    limits = [body.pop("max_tokens") for body in sent] if name.startswith("qwen3") else None
    assert sent == [settings] * samples
    assert limits is None or sorted(limits) == [32768] * 13 + [38912] * 128
    verdicts = {verdict["dataset"]: verdict for verdict in run.summary["verdicts"]}
    assert verdicts["GPQA_diamond"]["published"] == gpqa and len(verdicts) == len(
        {p["data_abbr"] for p in run.predictions()}
    )
    assert {verdict["measured"] for dataset, verdict in verdicts.items() if dataset != "ifeval"} == {100}
    assert not [cause for verdict in verdicts.values() for cause in verdict["causes"] if "overridden" in cause]


def test_gpt_oss_high_replays_a_recorded_run_with_its_prompts(bench, serve, data):
    (file,) = data.glob("aime2025/recorded/*allresults.json.gz")
    replies = {}
    for user, assistant in json.loads(gzip.decompress(file.read_bytes()))["convos"]:
        replies.setdefault(user["content"], []).append(assistant["content"])
    server = serve(lambda asked: replies.get(asked.prompt, ["A"] * 16)[asked.attempt], model="gpt-oss-120b")
    run = bench("--recipe", "gpt_oss_high", "--url", server.url, "--data-dir", data)
    verdict = next(verdict for verdict in run.summary["verdicts"] if verdict["dataset"] == "aime2025")
    assert (verdict["published"], verdict["verdict"]) == (92.5, "consistent")
    assert sum(asked.prompt in replies for asked in server.asked) == 240


def test_the_quick_suite_is_one_table_of_samples(bench, serve, data):
    server = serve()
    run = bench("--url", server.url, "--datasets", "quick", "--data-dir", data)
    assert len(server.asked) == 400
    assert {row[0] for row in run.csv[1:]} == {"mmlu_redux", "GPQA_diamond", "gsm8k", "math_prm800k_500", "ifeval"}
    prices = ("--cfg-options", "models.prices={'input': 1, 'output': 2}")
    shown = bench("--url", server.url, "--datasets", "quick", "--data-dir", data, "--dry-run", *prices).stdout
    assert "400 requests" in shown and "estimated cost" in shown


def test_the_reasoning_suite_shows_its_requests(bench, serve, data):
    for name in ("gpqa", "aime2026", "hmmt"):
        (bench.folder / name).symlink_to(data / name)
    bench.write("hle/test.jsonl", '{"id": "1", "question": "Q?", "answer": "x"}')
    bench.write("livecodebench/test6.jsonl", list(sources.livecodebench().values())[-1].decode())
    rows = [dict(question=f"Q{n}?", options=["x", "y"], answer="A", category="math") for n in range(6)]
    bench.write("mmlu_pro/validation.jsonl", sources.jsonl(rows[:5]).decode())
    bench.write("mmlu_pro/test.jsonl", sources.jsonl(rows[5:]).decode())
    words = ("--url", serve().url, "--judge-url", serve().url, "--datasets", "reasoning", "--data-dir", ".")
    assert f"{198 + 1 + 63 * 8 + 175 + 1} requests" in bench(*words, "--dry-run").stdout


def test_any_azure_deployments_are_shown_beside_the_samples_figures(bench, serve, data):
    server = serve(lambda asked: "A")
    words = (
        "--models",
        "azure_openai_chat",
        "--url",
        f"{server.url}/openai/v1",
        "--api-key",
        "key",
        "--data-dir",
        data,
    )
    run = bench("--recipe", "phi3_mmlu_val", *words, "--model-name", "mine", "yours")
    assert {(asked.request.path, *sorted(asked.body)) for asked in server.asked} == {
        ("/openai/v1/chat/completions", "messages", "model")
    }
    assert "Phi3-small 66.30, Phi3-mini 55.43, Llama3-8b 51.09" in run.stdout and not run.summary["verdicts"]
