"""The commands in the docs and READMEs work. Every address in them is replaced by a server on loopback."""

import re
import shlex

import pytest
from support.command import ROOT

from ais_bench.benchmark import run
from ais_bench.benchmark.cli.flags import parse_options

# Pages whose examples have tests of their own.
TESTED_ELSEWHERE = {"guide-azure-mmlu", "guide-deepseek-r1", "guide-quantisation", "own-tasks"}
# These need a hub, a cluster, weights, an earlier run or files that are not at hand, so only their flags are checked.
ONLY_PARSED = re.compile(
    r"--download|--runner ray|hf_\w+_model|lm_eval:|--against|int4 --margin|"
    r"charts|jsonl|shop|riddles|tau2_|bfcl|livecodebench|hle|mmmu"
)
# These are slow, or speak to another kind of service.
DRY_RUN = re.compile(r"openai_chat|mindie_|--recipe|--slo-search|humaneval|bbh|needle|quick|mmlu_gen")
# With these, statuses 1 and 3 are verdicts on the test's server.
VERDICT = re.compile(r"--margin|--mode check")
ADDRESS = re.compile(r"https?://[\w.:/-]+|\$\w+_URL")
QUIZ = "question,answer\nIs 91 prime?,no\n"


def blocks(page, kinds):
    return re.findall(rf"^```(?:{kinds})\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands(page):
    script = "".join(blocks(page, "sh|bash")).replace("\\\n", " ")
    script = script.replace("python3 tools/demo.py", "ais_bench --models hf_demo --datasets demo")
    lines = re.findall(r"(?:^| )ais_bench (.*)", script, re.MULTILINE)
    return [shlex.join(shlex.split(line, comments=True)) for line in lines]


def own_commands(page):
    """A translation's commands are tested on the original page, where that has them."""
    original = page.with_stem(page.stem.removesuffix("_zh"))
    return [command for command in commands(page) if original == page or command not in commands(original)]


def shrunk(command, url):
    """The words of a command that asks little, and asks only `url`."""
    command = ADDRESS.sub(url, command).replace("--models hf_demo", f"--url {url}")
    command = re.sub(r"--sample \d+", "--sample 20", command)
    if "--models" in command and "--url" not in command:
        command += f" --url {url}"
    if DRY_RUN.search(command) and "--dry-run" not in command:
        command += " --dry-run"
    if re.search(r"--datasets|\.py", command) and "--sample" not in command:
        command += " --num-prompts 2"
    return shlex.split(command)


PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.stem not in TESTED_ELSEWHERE and own_commands(page)], ids=lambda p: p.stem
)
def test_a_pages_commands_work(bench, serve, data, page):
    url = serve(lambda _: "Answer: A").url
    (bench.folder / "bench-data").symlink_to(data)
    bench.write("questions.csv", QUIZ)
    saved = re.findall(r"Save\s+this\s+as `(\S+)`:\s+```\w+\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    for name, text in saved:
        bench.write(name, ADDRESS.sub(url, text))
    for command in own_commands(page):
        if ONLY_PARSED.search(command):
            parse_options(shlex.split(command))
            continue
        words = shrunk(command, url)
        if re.search(r"--datasets|--recipe|\.py", command) and "--data-dir" not in command:
            words += ["--data-dir", data]
        done = bench(*words, status=None)
        is_verdict = VERDICT.search(command) and done.status in (1, 3) and "Error:" not in done.stderr
        assert done.status == 0 or is_verdict, f"{command}\n{done.output}"


def test_the_python_pages_examples_work(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    url, names = serve(lambda _: "It is No, I think.").url, {}
    exec(ADDRESS.sub(url, "".join(blocks(ROOT / "docs/python.md", "python"))), names)
    assert names["summary"].complete

    (tmp_path / "quiz.csv").write_text(QUIZ)
    entry = dict(path="quiz.csv", eval_cfg=dict(evaluator=dict(type=names["Mentions"])))
    assert run(url=url, datasets=[entry]).rows[0].value == 100


def test_the_example_of_a_shipped_benchmark_runs(bench, serve):
    """Its two files are given their absolute imports, so that they run from outside the package."""
    module, config = blocks(ROOT / "docs/add-benchmark.md", "python")
    package = "ais_bench.benchmark"
    module = module.replace("from ..", f"from {package}.").replace("from .", f"from {package}.datasets.")
    config = config.replace(f"{package}.datasets", "loader").replace("from ..", f"from {package}.configs.datasets.")
    bench.write("loader.py", module)
    bench.write("riddles.py", config + "datasets = riddles_datasets\n")
    bench.write("data/riddles/test.jsonl", '{"question": "?", "A": "a", "B": "b", "C": "c", "D": "d", "answer": "A"}')
    row = bench("riddles.py", "--url", serve().url, "--data-dir", "data").row()
    assert row["value"] == 100 and "500" in row["partial"]
