"""The command, from names and flags to the files that it writes."""

import asyncio
import contextlib
import csv
import io
import json
import os
import pty
import re
import socket
import subprocess
import zipfile
from pathlib import Path

import pytest
from support.command import COMMAND
from support.quiz import quiz
from support.server import error, right

import ais_bench.benchmark
from ais_bench.benchmark.errors import ConfigError, RunError

CHAT = ("--models", "vllm_api_general_chat")
# QUERY_TEMPLATE_MULTICHOICE of openai/simple-evals.
SIMPLE_EVALS = (
    "Answer the following multiple choice question. The last line of your response should be of the following "
    "format: 'Answer: $LETTER' (without quotes) where LETTER is one of ABCD. Think step by step before answering."
    "\n\n{}\n\nA) {}\nB) {}\nC) {}\nD) {}"
)


@pytest.fixture(scope="module")
def diamond(data):
    """Each question, its right option, and its three wrong ones."""
    with zipfile.ZipFile(data / "gpqa/dataset.zip") as archive:
        text = archive.read("dataset/gpqa_diamond.csv", b"deserted-untie-orchid").decode()
    columns = ["Question", "Correct Answer", *(f"Incorrect Answer {n}" for n in (1, 2, 3))]
    return [[row[column] for column in columns] for row in csv.DictReader(io.StringIO(text, newline=""))]


@pytest.mark.parametrize("name", ["gpqa", "gpqa_gen_0_shot_cot_chat_prompt"])
def test_gpqa_reaches_the_model_intact(bench, serve, data, diamond, name):
    golds = {}
    for number, (question, *options) in enumerate(diamond, 1):
        shown = options[number % 4 :] + options[: number % 4]
        golds[SIMPLE_EVALS.format(question, *shown)] = "ABCD"[-number % 4]
    server = serve(lambda asked: f"Answer: {golds.get(asked.prompt)}")
    run = bench(*CHAT, "--datasets", name, "--url", server.url, "--data-dir", data)
    row = run.row("GPQA_diamond", "accuracy", "vllm-api-general-chat")
    assert (row["value"], row["samples"], row["ci95"]) == (100, 198, [98.1, 100])
    assert sum("{A}" in question or "{B}" in question for question, *_ in diamond) == 3
    # No limit and no sampling value that the user did not ask for.
    assert {key for body in server.bodies for key in body} <= {"model", "messages", "stream"}
    assert server.bodies[0]["model"] == "served-model"


@pytest.mark.parametrize(("name", "size"), [("gpqa_main", 448), ("gpqa_extended", 546), ("gpqa_simple_evals", 792)])
def test_the_other_gpqa_sets(bench, serve, data, name, size):
    row = bench(*CHAT, "--datasets", name, "--url", serve().url, "--data-dir", data).row()
    assert (row["samples"], row["partial"]) == (size, None)


def test_aisbenchs_data_layout(bench, serve, data):
    (bench.folder / "cache/ais_bench").mkdir(parents=True)
    (bench.folder / "cache/ais_bench/datasets").symlink_to(data)
    env = {"AIS_BENCH_DATASETS_CACHE": str(bench.folder / "cache")}
    run = bench(*CHAT, "--datasets", "gsm8k_gen", "--url", serve().url, "--num-prompts", 3, env=env)
    assert run.row()["partial"] == "3 of 1,319 questions"


def test_any_sensible_url(bench, serve):
    server = serve()
    paths = {
        "http://{}": "/v1",
        "{}/": "/v1",
        " http://{}/v1/ ": "/v1",
        "http://{}/v1/chat/completions": "/v1",
        "http://{}/team/llm": "/team/llm/v1",
        "http://{}/team/llm/v1": "/team/llm/v1",
    }
    urls = [url.format(f"127.0.0.1:{server.port}") for url in paths]
    then = f"models = [dict(model, abbr=f'm{{n}}', model=str(n), url=url) for n, url in enumerate({urls})]"
    bench(quiz(bench, server, 1, then))
    asked = {int(each.body["model"]): each.request.path for each in server.asked}
    assert asked == {n: f"{path}/chat/completions" for n, path in enumerate(paths.values())}


def test_ipv6(bench, serve):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    server = serve(host="::1")
    assert bench(quiz(bench, server, 2)).row()["value"] == 100
    assert bench(quiz(bench, "", 2), "--host-ip", "::1", "--host-port", server.port).row()["value"] == 100


@pytest.mark.parametrize("name", ["general_chat", "stream_chat", "general", "general_stream"])
def test_the_vllm_configs(bench, serve, name):
    server = serve()
    flags = ["--url", server.url, "--generation-kwargs", '{"top_k": 3}', "--max-out-len", 9, "--model-name", "x"]
    run = bench("--models", f"vllm_api_{name}", "--datasets", "demo", "--num-prompts", 2, *flags)
    body = server.bodies[0]
    assert (body["top_k"], body["max_tokens"], body["model"], body["stream"]) == (3, 9, "x", "stream" in name)
    assert ("messages" in body) == ("chat" in name)
    assert run.predictions()[0]["prediction"] == "Answer: A"


def test_the_output_folder_is_aisbenchs(bench, serve):
    run = bench(quiz(bench, serve(), 4), "--dump-eval-details")
    stamp = run.folder.name
    assert re.fullmatch(r"\d{8}_\d{6}", stamp) and list(run.folder.glob(f"configs/{stamp}_*.py"))
    assert {path.suffix for path in run.folder.glob(f"summary/summary_{stamp}.*")} >= {".txt", ".csv", ".md", ".json"}
    assert (run.folder / "logs/infer/m/quiz.out").is_file() and (run.folder / "logs/eval/m/quiz.out").is_file()
    assert run.csv == [
        ["dataset", "version", "metric", "mode", "m"],
        ["quiz", run.row()["version"], "accuracy", "gen", "100.00"],
    ]
    line = run.predictions()[1]
    assert (line["data_abbr"], line["id"], line["success"], line["gold"]) == ("quiz", 1, True, "B")
    assert line["origin_prompt"] == [{"role": "HUMAN", "prompt": "question 1 <<B>>"}]
    result = json.loads((run.folder / "results/m/quiz.json").read_text())
    assert (result["accuracy"], result["details"][1]["example_abbr"]) == (100, "quiz_test_1")


def test_the_stages_run_apart(bench, serve):
    server = serve()
    config = quiz(bench, server, 4)
    assert not (bench(config, "--mode", "infer").folder / "results").exists()
    assert "--mode eval" in bench(config, "--mode", "viz", "--reuse", status=2).stderr
    scored = bench(config, "--mode", "eval", "--reuse").row()
    assert bench(config, "--mode", "viz", "--reuse").row() == scored
    assert (scored["value"], len(server.asked)) == (100, 4)


def test_models_run_at_the_same_time_and_appear_side_by_side(bench, serve):
    both, seen = asyncio.Event(), set()

    async def reply(asked):
        seen.add(asked.body["model"])
        if len(seen) == 2:
            both.set()
        await both.wait()
        return right(asked) if asked.body["model"] == "good" else "Answer: A"

    run = bench(quiz(bench, serve(reply), 20), "--model-name", "good", "bad")
    assert [row[-2:] for row in run.csv] == [["good", "bad"], ["100.00", "25.00"]]


@pytest.mark.parametrize(
    ("partitioner", "tasks"),
    [
        ("type='NaivePartitioner'", 2),
        ("type='SizePartitioner', max_task_size=200", 6),
        ("type='NumWorkerPartitioner'", 4),
    ],
)
def test_one_queue_spans_all_tasks(bench, serve, partitioner, tasks):
    full = asyncio.Event()

    async def reply(asked):
        if server.in_flight == 60:
            full.set()
        await full.wait()
        return right(asked)

    server = serve(reply)
    then = f"datasets.append(dict(dataset, abbr='second')); infer = dict(partitioner=dict({partitioner}))"
    config = quiz(bench, server, 30, then)
    assert f"60 requests in {tasks} task" in bench(config, "--dry-run").stdout
    assert [row[-1] for row in bench(config, "--batch-size", 60).csv[1:]] == ["100.00"] * 2


def test_summary_groups(bench, serve):
    then = """
        datasets.append(dict(dataset, abbr="half", reader_cfg=dict(reader_cfg, test_range="[:2]")))
        datasets.append(dict(dataset, abbr="extra"))
        both = ["quiz", "half"]
        summarizer = dict(
            dataset_abbrs=["mean", ["weighted", "weighted_average"], "missing", "absent"],
            summary_groups=[
                dict(name="mean", subsets=both),
                dict(name="weighted", subsets=both, weights=dict(quiz=4, half=1)),
                dict(name="missing", subsets=["quiz", "other"]),
            ],
        )
    """
    run = bench(quiz(bench, serve(lambda _: "Answer: A"), 8, then))
    assert [(row[0], row[2], row[4]) for row in run.csv[1:]] == [
        ("mean", "accuracy", "37.50"),
        ("weighted", "weighted_average", "30.00"),
        ("missing", "-", "-"),
        ("absent", "-", "-"),
    ]
    low, high = run.row("mean")["ci95"]
    assert low < 37.5 < high and "leaves out extra." in run.stdout


def test_dry_run_sends_and_writes_nothing(bench, serve):
    server = serve()
    run = bench(quiz(bench, server, 7), "--dry-run", "--repeats", 2)
    assert "14 requests" in run.stdout and "question 0 <<A>>" in run.stdout
    assert not server.asked and not run.work_dir.exists()


def test_search_and_config_dir(bench):
    shipped = Path(re.search(r"/\S+\.py", bench(*CHAT, "--search").stdout)[0])
    assert shipped.is_file() and shipped.name == "vllm_api_general_chat.py"
    own = bench.write("mine/models/vllm_api_general_chat.py", shipped.read_text())
    assert str(own) in bench(*CHAT, "--search", "--config-dir", "mine").stdout


def test_own_dataset_configs_run_by_name_each_on_the_data_beside_it(bench, serve):
    for name, variable, size in (("one", "datasets", 1), ("two", "two_datasets", 2)):
        bench.write(f"configs/datasets/{name}/{name}.py", f"{variable} = [dict(abbr={name!r}, path='rows.jsonl')]")
        bench.write(f"configs/datasets/{name}/rows.jsonl", '{"question": "Q?", "answer": "x"}\n' * size)
    run = bench("--url", serve(lambda _: "x").url, "--datasets", "one", "two")
    assert [run.row(name)["questions"] for name in ("one", "two")] == [1, 2]
    assert "Your own go in configs/datasets/" in bench(*CHAT, "--datasets", "three", "--dry-run", status=2).stderr


def test_list(bench):
    listed = bench("--list", "gpqa").stdout
    assert "gpqa_gen_0_shot_cot_chat_prompt" in listed and "deepseek_r1_gpqa" in listed and "gsm8k" not in listed


@pytest.mark.parametrize(
    ("then", "flags", "hint"),
    [
        (None, [*CHAT, "--datasets", "gpqa_dimond"], "`gpqa_diamond`"),
        (None, ["--models", "vllm_api_generl_chat", "--datasets", "demo"], "`vllm_api_general_chat`"),
        (None, ["--recipe", "deepseek_gpqa"], "`deepseek_r1_gpqa`"),
        (None, [*CHAT, "--dataset", "demo"], "`--datasets`"),
        (None, [*CHAT, "--datasets", "gpqa"], "--data-dir"),
        (None, [*CHAT, "--datasets", "mmlu", "--subsets", "astronmy"], "`astronomy`"),
        (None, ["missing.py"], "missing.py"),
        ("", ["--mode", "evl"], "`eval`"),
        ("", ["--mode", "eval"], "--reuse"),
        ("", ["--reuse"], "No run"),
        ("", ["--num-prompts", "0"], "--num-prompts"),
        ("", ["-k", "4"], "--repeats 4"),
        ("model['max_out_length'] = 5", [], "`max_out_len`"),
        ("model['type'] = 'VLLMCustomApiChat'", [], "`VLLMCustomAPIChat`"),
        ("model['batch_size'] = 0", [], "batch_size"),
        ("eval_cfg['postprocessor'] = 1", [], "`pred_postprocessor`"),
        ("models.append(dict(model, model='other'))", [], "Duplicate abbr"),
        ("1 / 0", [], "quiz.py, line"),
        ("", ["--temperature", "0.6"], "--generation-kwargs"),
        ("summarizer = dict(summary_groups=[dict(name='g', subsets=['quiz'], weights=[2])])", [], "a dict of abbr"),
        ("summarizer = dict(dataset_abbrs=[['quiz']])", [], "[abbr, metric]"),
    ],
)
def test_a_mistake_gets_one_line_with_the_fix(bench, serve, then, flags, hint):
    server = serve()
    config = [] if then is None else [quiz(bench, server, 2, then)]
    run = bench(*config, *flags, status=2, env={"XDG_CACHE_HOME": str(bench.folder)})
    assert hint in run.stderr and run.stderr.count("\n") == 1
    assert not server.asked and not run.work_dir.exists()


def test_progress_is_live_on_a_terminal_and_plain_elsewhere(bench, serve):
    config = quiz(bench, serve(), 6)
    plain = bench(config).stderr
    assert re.search(r"m: 6/6 .* tokens/s  0 errors", plain) and "\x1b" not in plain
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, config], cwd=bench.folder, stdout=subprocess.DEVNULL, stderr=theirs, env={"TERM": "xterm"})
    shown = os.read(ours, 2**16).decode(errors="replace")
    os.close(ours), os.close(theirs)
    assert "\x1b[" in shown and "6/6" in shown


@pytest.mark.parametrize("columns", [80, 120])
def test_the_summary_fits_a_terminal(bench, serve, data, columns):
    server = serve(lambda asked: right(asked) if asked.number % 3 else "No idea.")
    subjects = ["--subsets", "high_school_government_and_politics", "anatomy", "--repeats", "2", "--num-prompts", "9"]
    ours, theirs = pty.openpty()
    words = [COMMAND, *CHAT, "--datasets", "mmlu", *subjects, "--url", server.url, "--data-dir", data]
    process = subprocess.Popen(words, cwd=bench.folder, stdout=theirs, env={"COLUMNS": str(columns)})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:  # Linux ends a pty with EIO
        while chunk := terminal.read(2**16):
            shown += chunk
    text = shown.decode().partition("Summary:")[0]
    assert process.wait() == 0 and max(map(len, text.splitlines())) <= columns
    assert "95%" in text and "F/T/R/U: failed, truncated" in text and text.count("Unparsed replies") == 1


def test_a_flag_given_twice_keeps_both_values(bench, serve):
    server = serve()
    bench(quiz(bench, server, 1), "--cfg-options", "models.0.stream=True", "--cfg-options", "models.0.max_out_len=7")
    assert (server.bodies[0]["stream"], server.bodies[0]["max_tokens"]) == (True, 7)


def test_benchmark_files_that_were_saved_again(bench, serve):
    header = "question;correct answer;incorrect answer 1;incorrect answer 2;incorrect answer 3"
    bench.write("d/gpqa/gpqa_diamond.csv", f"{header}\nWhy, then? <<D>>;w;x;y;z\n")
    bench.write("d/mmlu/dev/anatomy_dev.csv", "q,w,x,y,z,A\n" * 5)
    bench.write("d/mmlu/test/anatomy_test.csv", 'question,A,B,C,D,answer\n"q\r\n<<B>>",w,x,y,z,B \n')
    server = serve()
    words = [*CHAT, "--datasets", "gpqa", "mmlu", "--subsets", "anatomy", "--url", server.url, "--data-dir", "d"]
    assert {(row["value"], row["samples"]) for row in bench(*words).summary["rows"]} == {(100, 1)}
    assert any("q\n<<B>>" in asked.prompt for asked in server.asked)
    bench.write("d/mmlu/test/anatomy_test.csv", "q,w,x,y,z,1\n")
    assert "anatomy_test.csv, row 1" in bench(*words, status=2).stderr


def test_a_service_run_imports_no_heavy_library(bench, serve, data):
    run = bench(*CHAT, "--datasets", "gsm8k", "--url", serve().url, "--data-dir", data, "--num-prompts", 2,
                env={"PYTHONPROFILEIMPORTTIME": "1"})  # fmt: skip
    imported = set(re.findall(r"\| +(\w+)$", run.stderr, re.MULTILINE))
    assert "aiohttp" in imported
    assert not imported & {"datasets", "openai", "transformers", "torch", "pandas", "scipy", "sympy", "ray"}


@pytest.mark.parametrize("in_a_loop", [False, True])
def test_the_python_api(serve, tmp_path, in_a_loop):
    def call():
        return ais_bench.benchmark.run(
            models="vllm_api_general_chat", datasets=["demo"], url=serve().url, num_prompts=5, work_dir=tmp_path
        )

    async def notebook():
        return call()

    summary = asyncio.run(notebook()) if in_a_loop else call()
    assert summary.complete and summary["rows"][0].samples == 5
    assert Path(summary.folder).parent == tmp_path


def test_the_python_api_raises(serve, tmp_path):
    options = dict(models="vllm_api_general_chat", datasets="demo", work_dir=tmp_path)
    with pytest.raises(ConfigError, match="`num_prompts`"):
        ais_bench.benchmark.run(**options, num_prompt=1)
    url = serve().url
    for name, value in dict(num_prompts=-1, repeats=0, k=[1, 0], generation_kwargs="hot", search=True).items():
        with pytest.raises(ConfigError, match=name.replace("_", "-")):
            ais_bench.benchmark.run(**options, url=url, **{name: value})
    with pytest.raises(RunError, match="Wrong key"):
        ais_bench.benchmark.run(**options, url=serve(lambda _: error(401, "Wrong key")).url)
