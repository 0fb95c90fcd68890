"""The gate between two real builds, and MMLU's letters from a server that gives only its likeliest next tokens."""

import argparse
import json
from pathlib import Path

from .lab import Lab
from .servers import llama_server


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--small-gguf", type=lambda given: Path(given).absolute(), help="a 2-bit build of --gguf")


def check_letters_on_llama_server(lab: Lab) -> None:
    """At temperature 0, a server that writes a letter writes its likeliest one."""
    flags = ["--models", "vllm_api_general", "--data-dir", lab.need("--data-dir"), "--num-prompts", 12]
    flags += ["--subsets", "global_facts"]
    greedy = ["--max-out-len", 1, "--generation-kwargs", '{"temperature": 0}']
    with llama_server(lab) as url:
        scored = lab.bench(*flags, "--url", url, "--datasets", "mmlu_ll_5_shot_str")
        written = lab.bench(*flags, "--url", url, "--datasets", "mmlu_gen_5_shot_str", *greedy)
    letters = [{line["id"]: line["prediction"].strip() for line in run.predictions()} for run in (scored, written)]
    lab.expect(scored.status == 0 and len(letters[0]) == 12, "likelihoods run", scored.output)
    lab.expect(letters[0] == letters[1], "they choose the letters that the model writes", letters)


def check_gate_between_builds(lab: Lab) -> None:
    flags = ["--datasets", "demo", "--max-out-len", 8, "--generation-kwargs", '{"temperature": 0}', "--margin", 1]
    with llama_server(lab) as reference, llama_server(lab, gguf=lab.need("--small-gguf")) as candidate:
        run = lab.bench("--url", reference, candidate, *flags)
    lab.expect(run.status in (1, 3), "24 questions do not pass a 2-bit build", run.output)
    overall = json.loads(next(run.work_dir.glob("*/summary/summary_*.json")).read_text())["comparisons"][-1]
    lab.expect(overall["changes"]["changed_answers"] > 0, "its changed answers are shown", run.output)
