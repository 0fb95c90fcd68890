"""A real model calls tools on llama-server: BFCL's simple rows, and an episode of two steps."""

import argparse
import json
from pathlib import Path

from .lab import Lab, Run
from .servers import llama_server

EPISODE = '''
from ais_bench.benchmark.openicl.icl_inferencer import AgentInferencer

def get_temperature(city: str) -> str:
    """Get the current temperature in a city."""
    return "17 degrees Celsius"

datasets = [dict(path="weather.jsonl", infer_cfg=dict(inferencer=dict(type=AgentInferencer, tools=[get_temperature])))]
'''


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "ibm-granite/granite-4.0-350m as a GGUF file"
    parser.add_argument("--tool-gguf", type=lambda given: Path(given).absolute(), help=meaning)


def _outcomes(run: Run) -> list[str]:
    files = run.work_dir.glob("*/grades/*/*.jsonl")
    return [json.loads(line)["outcome"] for file in files for line in file.read_bytes().splitlines()]


def check_bfcl(lab: Lab) -> None:
    flags = ["--datasets", "bfcl", "--subsets", "simple_python", "--num-prompts", 20, "--batch-size", 1]
    flags += ["--data-dir", lab.need("--data-dir"), "--max-out-len", 100, "--generation-kwargs", '{"temperature": 0}']
    with llama_server(lab, "--jinja", gguf=lab.need("--tool-gguf"), name="granite") as url:
        runs = [lab.bench("--models", f"vllm_api_{kind}_chat", "--url", url, *flags) for kind in ("general", "stream")]
    whole, streamed = map(_outcomes, runs)
    lab.expect(whole.count("correct") >= 10, f"{whole.count('correct')} of 20 are right", runs[0].output)
    lab.expect(whole == streamed, "each row has the same outcome when streamed", streamed)


def check_episode(lab: Lab) -> None:
    (lab.folder / "weather.py").write_text(EPISODE)
    (lab.folder / "weather.jsonl").write_text('{"question": "What is the temperature in Oslo?", "answer": "17"}')
    flags = ["--max-out-len", 60, "--generation-kwargs", '{"temperature": 0}']
    with llama_server(lab, "--jinja", gguf=lab.need("--tool-gguf"), name="granite") as url:
        for model in ("vllm_api_stream_chat", "openai_responses", "anthropic_chat"):
            run = lab.bench("weather.py", "--models", model, "--url", url, "--model-name", "granite", *flags)
            said = [message for line in run.predictions() for message in line["messages"]]
            done = [message["role"] for message in said] == ["assistant", "tool", "assistant"]
            lab.expect(done and "17" in said[-1]["content"], f"{model} calls the tool, and uses its result", run.output)
