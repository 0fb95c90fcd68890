"""Getting data, from a stand-in on loopback; and every shipped dataset config, on what was downloaded."""

import hashlib
import json
import re
import runpy
import shutil
import signal
import threading

import pytest
from aiohttp import web
from support import sources
from support.command import ROOT, Bench, json_lines, require
from support.entries import entries
from support.sources import StandIn

from ais_bench.benchmark.datasets import cards

pytestmark = pytest.mark.xdist_group("download")  # they share one download
TOKEN = "hf_onlyForTheStandIn0123456789"
CHAT = ("--models", "vllm_api_general_chat")
CONFIGS = {path.stem: path for path in sorted(ROOT.glob("configs/datasets/*/[!_]*.py"))}
BENCHMARKS = [name for name, card in cards().items() if card.folder in sources.FOLDERS]
# The folders of the configs that score, and whose data the stand-in serves or that need none.
SERVED = {"custom", "demo", *(CONFIGS[name].parent.name for name in BENCHMARKS)} - {"sharegpt"}
SCORED = [name for name, path in CONFIGS.items() if path.parent.name in SERVED]
GSM8K_TEST = "datasets/openai/gsm8k/resolve/main/main/test-00000-of-00001.parquet"
GPQA = f"{sources.SIMPLE_EVALS}/gpqa_diamond.csv"
# Gives each config a model of its own name, so that all can run together. Two subjects stand for the rest.
TOGETHER = """
from pathlib import Path
from ais_bench.benchmark.config.execute import execute_config

models, datasets, model_dataset_combinations = [], [], []
for file, most in {files}:
    name = Path(file).stem
    own = [entry for key, value in execute_config(Path(file)).items() if key.endswith("_datasets") for entry in value]
    own = [dict(entry, abbr=f"{{name}} {{entry['abbr']}}") for entry in own[:most]]
    kind = "VLLMCustomAPI" if "_ppl_" in name or "_ll_" in name else "VLLMCustomAPIChat"
    models.append(dict(type=kind, abbr=name, model=name, url="{url}", batch_size=4))
    datasets += own
    model_dataset_combinations.append(dict(models=models[-1:], datasets=own))
"""


def digest(values):
    texts = sorted(json.dumps(value, sort_keys=True) for value in values)
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:10]


@pytest.fixture(scope="module")
def downloaded(data, tmp_path_factory):
    """A folder with every source's files, the requests that fetched them, and the run."""
    home = tmp_path_factory.mktemp("download")
    with StandIn(sources.every_source(data)) as server:
        server.token = TOKEN
        words = ("--download", "--datasets", *BENCHMARKS, "--data-dir", "carried")
        run = Bench(home)(*words, env=server.env(home) | {"HF_TOKEN": TOKEN})
    return home / "carried", server.seen, run


@pytest.fixture
def small(data):
    with StandIn(sources.gsm8k(data) | sources.gpqa(data)) as server:
        yield server


def test_every_source_is_fetched_whole_and_once(downloaded):
    folder, seen, run = downloaded
    assert sorted(path.name for path in folder.iterdir()) == sorted({cards()[name].folder for name in BENCHMARKS})
    assert "partial" not in run.output
    plain = [path for path, _ in seen if "datasets/" not in path]
    assert len(plain) == len(set(plain)) > 50


def test_the_token_goes_to_the_hub_alone(downloaded):
    folder, seen, run = downloaded
    assert {("datasets/" in path, header) for path, header in seen} == {(True, f"Bearer {TOKEN}"), (False, None)}
    assert TOKEN not in run.output
    assert not [path for path in folder.parent.rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]


def test_a_download_and_the_authors_files_give_the_same_prompts(downloaded, data):
    """Where the shared data is a sample, its rows are compared."""
    for name in set(BENCHMARKS) - {
        "hellaswag",
        "triviaqa",
        "mmlu_pro",
        "livecodebench",
        "mgsm",
        "sharegpt_gen",
        "arc_c",
    }:

        def is_there(cfg, name=name):
            return name != "cmmlu" or (data / f"cmmlu/test/{cfg['name']}.csv").exists()

        split = {"test_split": "validation"} if name == "arc_e" else {}
        for pair in zip(*(entries(name, folder, is_there, **split) for folder in (data, downloaded[0])), strict=True):
            local, fetched = (
                [
                    (entry.prompter.dialogue(n, row := entry.prompter.row(n)), entry.gold(row))
                    for n in range(len(pair[0].dataset.test))
                ]
                for entry in pair
            )
            assert (local == fetched, pair[0].abbr) == (True, pair[0].abbr)  # no questions in a failure's message


def test_every_config_scores_offline_and_sends_what_is_pinned(bench, serve, downloaded, pinned):
    require(shutil.which("bwrap"), "code benchmarks need bubblewrap")

    def reply(asked):
        if not asked.body.get("echo"):
            return "Answer: A"
        tokens = [*asked.prompt, "."]
        logprobs = {"tokens": tokens, "token_logprobs": [None] + [-1.0] * (len(tokens) - 1)}
        return web.json_response({"choices": [{"text": "", "logprobs": logprobs}], "usage": {"completion_tokens": 1}})

    model, judge = serve(reply), serve(lambda asked: "[[7]]" if len(asked.body["messages"]) == 2 else "A")
    bench.write("ais_bench/datasets/custom/mcq.jsonl", '{"question": "Q?", "A": "x", "B": "y", "answer": "A"}\n' * 3)
    bench.write("ais_bench/datasets/custom/qa.jsonl", '{"question": "Q?", "answer": "x"}\n' * 3)
    files = [(str(CONFIGS[name]), None if name == "bbh" else 2) for name in SCORED]
    bench.write("together.py", TOGETHER.format(files=files, url=model.url))
    with StandIn({}) as network:
        words = ("--data-dir", downloaded[0], "--num-prompts", 3, "--judge-url", judge.url)
        run = bench("together.py", *words, env=network.env(bench.folder))
    assert not network.seen
    rows = run.summary["rows"]
    assert {row["dataset"].partition(" ")[0] for row in rows} == set(SCORED)
    assert all(row["value"] is not None and 1 <= row["samples"] <= 3 for row in rows)
    unfilled = [
        line["data_abbr"]
        for line in run.predictions()
        if re.search(r"\{(?:question|input|prompt|answer|A|description|category)\}|</E>", str(line["origin_prompt"]))
    ]
    assert not unfilled
    for name in SCORED:
        found = {
            "requests": digest(body for body in model.bodies if body["model"] == name),
            "fingerprints": digest(line["fingerprint"] for line in run.predictions(model=name)),
            "version": digest(row["version"] for row in rows if row["model"] == name),
        }
        pinned("configs", name, found)


def test_a_named_dataset_is_downloaded_once_and_then_needs_no_network(bench, serve, small):
    words = (*CHAT, "--url", serve().url, "--datasets", "gsm8k", "gpqa", "--num-prompts", 2)
    assert "Downloading gsm8k" in bench(*words, env=small.env(bench.folder)).stderr
    assert sorted(path.name for path in (bench.folder / "cache/ais_bench/datasets").iterdir()) == ["gpqa", "gsm8k"]
    small.seen.clear()
    assert bench(*words, env=small.env(bench.folder)).row("gsm8k")["samples"] == 2
    assert not small.seen


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("gsm8k", lambda s: s.files.update({GSM8K_TEST: sources.parquet([{"question": "", "answer": ""}])}), "1,319"),
        ("gsm8k", lambda s: setattr(s, "token", "another"), "401"),
        ("gpqa", lambda s: s.cut.add(GPQA), "Could not download gpqa"),
        ("gpqa", lambda s: s.files.update({GPQA: b"<html>Sign in to this network</html>"}), "198"),
        ("gpqa", lambda s: s.files.pop(GPQA), "gpqa_diamond.csv: HTTP Error 404"),
    ],
)
def test_a_failed_download_leaves_nothing_behind(bench, small, name, spoil, message):
    spoil(small)
    env = small.env(bench.folder) | {"HF_TOKEN": TOKEN}
    run = bench("--download", "--datasets", name, "--data-dir", "data", env=env, status=2)
    assert message in run.stderr
    assert "--data-dir" in run.stderr
    assert TOKEN not in run.output
    assert not list((bench.folder / "data").iterdir())


def test_a_killed_download_is_not_taken_for_the_data(bench, small):
    reached, killed = threading.Event(), threading.Event()
    small.before = lambda path: path == GSM8K_TEST and (reached.set(), killed.wait())
    words, env = ("--download", "--datasets", "gsm8k", "--data-dir", "data"), small.env(bench.folder)
    process = bench.start(*words, env=env)
    assert reached.wait(120)
    process.kill()
    bench.finish(process, -signal.SIGKILL)
    killed.set()
    assert not (bench.folder / "data/gsm8k").exists()
    assert "1,319 rows" in bench(*words, env=env).stdout


def test_offline_nothing_is_fetched_and_a_partial_copy_is_named(bench, small):
    env = small.env(bench.folder)
    run = bench(*CHAT, "--datasets", "gsm8k", "--dry-run", env=env | {"HF_HUB_OFFLINE": "1"}, status=2)
    assert "unset HF_HUB_OFFLINE" in run.stderr
    file = bench.write("data/gsm8k/test.jsonl", '{"question": "Q?", "answer": "#### 1"}\n')
    assert "Could not save" in bench("--download", "--datasets", "gsm8k", "--data-dir", file, env=env, status=2).stderr
    assert "partial" in bench("--download", "--datasets", "gsm8k", "--data-dir", "data", env=env).stderr
    assert not small.seen


def test_the_list_and_the_page_describe_every_benchmark(bench):
    listed = bench("--list", "dataset").stdout
    for name, card in cards().items():
        assert name in CONFIGS and f"Licence: {card.licence}" in listed
    tool = runpy.run_path(str(ROOT / "tools/benchmarks_page.py"))
    page = tool["PAGE"].read_text(encoding="utf-8")
    assert all(section in page for section in tool["sections"]()[1]), "run: python tools/benchmarks_page.py"


def test_a_source_is_fetched_at_its_pinned_revision(bench):
    rows = {"datasets/a/b/resolve/v2/test.jsonl": b'{"question": "Q?"}\n'}
    config = """
from ais_bench.benchmark.datasets import Benchmark, Card
from ais_bench.benchmark.datasets.utils.download import Hub
from ais_bench.benchmark.datasets.utils.files import json_lines

class Pinned(Benchmark):
    card = Card("pinned", "", "", Hub("a/b", revision="v2"), {"test": 1}, {"test": ["test.jsonl"]})
    rows = staticmethod(json_lines)

template = dict(prompt_template=dict(type="PromptTemplate", template="{question}"))
datasets = [dict(abbr="pinned", type=Pinned, path="ais_bench/datasets/pinned", infer_cfg=template)]
"""
    with StandIn(rows) as hub:
        assert "1 rows" in bench(bench.write("c.py", config), *CHAT, "--download", env=hub.env(bench.folder)).stdout


@pytest.mark.parametrize("name", [name for name in BENCHMARKS if name in SCORED])
def test_a_benchmark_has_the_rows_that_its_card_states(downloaded, name):
    for entry in entries(name, downloaded[0])[:3]:
        assert len(entry.dataset.test) == entry.dataset.full_size()


def test_only_the_releases_that_a_config_needs_are_fetched_and_their_revision_is_recorded(bench, data):
    def fetch(name, status=0):
        bench("--download", "--datasets", name, "--data-dir", "data", env=server.env(bench.folder), status=status)
        return sorted(path.name for path in (bench.folder / "data/livecodebench").glob("test*"))

    with StandIn(sources.livecodebench()) as server:
        assert fetch("livecodebench_0_shot_chat_v6") == ["test6.jsonl"]
        fifth = server.files.popitem() and server.files.popitem()
        assert fetch("livecodebench_0_shot_chat_v4_v5_v6", status=2) == ["test4.jsonl", "test6.jsonl"]
        server.files = dict([fifth])
        assert fetch("livecodebench_0_shot_chat_v4_v5_v6") == ["test4.jsonl", "test5.jsonl", "test6.jsonl"]
    last = json_lines(bench.folder / "data/livecodebench/downloaded.jsonl")[-1]
    assert (last["revision"], last["sha256"]) == (sources.commit_of("main"), hashlib.sha256(fifth[1]).hexdigest())


def test_modelscope_is_the_way_out_and_gives_the_same_rows(bench, data, downloaded):
    names = ["gpqa", "gsm8k", "cmmlu", "mgsm", "piqa", "boolq", "simpleqa"]
    words = ("--download", "--datasets", *names, "--data-dir", "data")
    with StandIn(sources.on_modelscope(data, downloaded[0])) as server:
        env = server.env(bench.folder)
        assert "add --data-source modelscope" in bench(*words, env=env, status=2).stderr
        assert "Choose from" in bench(*words, env=env | {"AIS_BENCH_DATA_SOURCE": "ms"}, status=2).stderr
        server.seen.clear()
        bench(*words, "--data-source", "modelscope", env=env)
        assert all(path.startswith("api/v1/") for path, _ in server.seen)
    for name in names:
        ours, theirs = (entries(name, folder) for folder in (downloaded[0], bench.folder / "data"))
        assert [entry.dataset.test.sha256 for entry in ours] == [entry.dataset.test.sha256 for entry in theirs], name
