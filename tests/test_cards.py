"""Every benchmark that has a card, and files in the shared data, runs through the command."""

import shutil
import subprocess
import sys

import pytest
from support.command import ROOT, SHARED, require
from support.entries import entries

from ais_bench.benchmark.datasets import cards
from ais_bench.benchmark.datasets.load_only import LoadOnly
from ais_bench.benchmark.errors import ConfigError

WITH_A_FOLDER = [name for name, card in cards().items() if (SHARED / "data" / card.folder).is_dir()]
GOLDS_IN_ANOTHER_LAYOUT = ("arc_c", "arc_e", "hellaswag", "triviaqa")
# What a judge says, by a phrase of its prompt. Any other judge says A.
VERDICTS = {"extracted_final_answer": "correct: no\nconfidence: 50", "[[rating]]": "[[7]]", "CORRECT or": "INCORRECT"}


def verdict(asked):
    return next((said for phrase, said in VERDICTS.items() if phrase in str(asked.body["messages"])), "A")


@pytest.mark.parametrize("name", WITH_A_FOLDER)
def test_a_benchmark_runs_on_its_files_as_they_are_laid_out(bench, serve, data, name):
    require(shutil.which("bwrap"), "code benchmarks need bubblewrap")
    taken = []

    def first_only(cfg):
        taken.append(cfg["abbr"])
        return len(taken) == 1

    try:
        (entry,) = entries(name, data, first_only)
    except ConfigError as error:  # the folder holds only prompts, or another layout than the benchmark's
        assert cards()[name].proof != "golds" or name in GOLDS_IN_ANOTHER_LAYOUT, error
        return
    if isinstance(entry.dataset, LoadOnly):
        return
    words = ["--datasets", name, "--subsets", entry.abbr, "--num-prompts", 2, "--data-dir", data]
    words += ["--judge-url", serve(verdict).url] if entry.cfg.get("judge_infer_cfg") else []
    run = bench("--models", "vllm_api_general_chat", "--url", serve().url, *words)
    assert run.summary["complete"]
    assert run.row()["value"] is not None and run.row()["samples"]


def test_a_run_imports_no_benchmark_but_its_own(bench, serve, data):
    words = ("--models", "vllm_api_general_chat", "--url", serve().url, "--datasets", "gsm8k", "--num-prompts", 1)
    script = "import sys; from ais_bench.benchmark.cli.main import main\ntry: main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", script, *map(str, words), "--data-dir", data]
    imported = subprocess.run(command, cwd=bench.folder, capture_output=True, text=True, check=True).stdout.split()
    with_a_card = {path.stem for path in ROOT.glob("benchmark/datasets/*.py") if "= Card(" in path.read_text("utf-8")}
    assert {name for name in with_a_card if f"ais_bench.benchmark.datasets.{name}" in imported} == {"gsm8k"}
