"""Times tool calling beside other tools, against an instant loopback server.

python tools/speed/agents.py bfcl ours=.venv/bin/ais_bench evalscope=PEER/bin/evalscope --data-dir DATA
python tools/speed/agents.py episodes ours=.venv/bin/ais_bench inspect=PEER/bin/inspect

`bfcl` is BFCL's 3,641 single-turn rows. The peers send the same messages and tools, and only check that there is a
call. `episodes` is 500 episodes of ten replies, nine of which call a tool.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from load_support import SERVER, server_stats, yardstick
from race import measure

from ais_bench.benchmark.datasets.bfcl import BFCL_CATEGORIES, BFCLV4Dataset
from ais_bench.benchmark.datasets.bfcl.functions import as_tool, described, language_of

SINGLE_TURN = [name for name in BFCL_CATEGORIES if not name.startswith("multi_turn")]
CONCURRENCY, STEPS = 64, 10
OUR_AGENT = '''
from ais_bench.benchmark.openicl.icl_inferencer import AgentInferencer

def add(a: int = 1, b: int = 2) -> int:
    """Add two numbers."""
    return a + b

datasets = [dict(path="rows.jsonl", infer_cfg=dict(inferencer=dict(type=AgentInferencer, tools=[add])))]
'''
INSPECT_TASKS = '''
import inspect_ai as ai
from inspect_ai import dataset, model, scorer, solver, task, tool

@tool.tool
def add():
    async def execute(a: int = 1, b: int = 2):
        """Add two numbers.

        Args:
            a: The first.
            b: The second.
        """
        return a + b
    return execute

@task
def episodes():
    rows = dataset.json_dataset("rows.jsonl", dataset.FieldSpec(input="question", target="answer"))
    return ai.Task(rows, solver=[solver.use_tools(add()), solver.generate()], scorer=scorer.includes())

@solver.solver
def with_tools():
    async def solve(state, generate):
        tools = [tool.ToolInfo(**each["function"]) for each in state.metadata["tools"]]
        state.output = await model.get_model().generate(state.messages, tools=tools)
        return state
    return solve

@scorer.scorer(metrics=[scorer.accuracy()])
def called():
    async def score(state, target):
        return scorer.Score(value=bool(state.output.message.tool_calls))
    return score

@task
def bfcl():
    rows = dataset.json_dataset("rows.jsonl", dataset.FieldSpec(input="messages", metadata=["tools"]))
    return ai.Task(rows, solver=with_tools(), scorer=called())
'''


def ours(options, url):
    words = ["--models", "vllm_api_general_chat", "--url", url, "--batch-size", CONCURRENCY]
    if options.work == "episodes":
        Path("agent.py").write_text(OUR_AGENT)
        return ["agent.py", *words]
    words += ["--num-prompts", options.size] if options.size else []
    return [*words, "--datasets", "bfcl", "--data-dir", options.data_dir, "--subsets", *SINGLE_TURN]


def inspect(options, url):
    Path("task.py").write_text(INSPECT_TASKS)
    words = f"eval task.py@{options.work} --model openai-api/local/yardstick --model-base-url {url}/v1 --display plain"
    return [*words.split(), "--max-connections", CONCURRENCY, "-M", "strict_tools=false"]


def evalscope(options, url):
    if options.work == "episodes":
        sys.exit("This script has no agent for EvalScope.")
    source = json.dumps({"general_fc": {"local_path": ".", "subset_list": ["rows"]}})
    words = f"eval --eval-type openai_api --model yardstick --api-url {url}/v1 --api-key none --datasets general_fc"
    return [*words.split(), "--dataset-args", source, "--eval-batch-size", CONCURRENCY]


def rows(options):
    if options.work == "episodes":
        yield from ({"question": f"Count to {n}.", "answer": "A"} for n in range(options.size or 500))
        return
    for category in SINGLE_TURN:
        for row in list(BFCLV4Dataset.read(str(options.data_dir / "bfcl"), category))[: options.size]:
            tools = [as_tool(described(function, language_of(category))) for function in row["function"]]
            yield {"messages": row["question"][0], "tools": tools, "should_call_tool": "irrelevance" not in category}


def main():
    clients = {client.__name__: client for client in (ours, inspect, evalscope)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", choices=("bfcl", "episodes"))
    parser.add_argument("clients", nargs="+", metavar="CLIENT=COMMAND", help=f"of: {', '.join(clients)}")
    parser.add_argument("--data-dir", type=lambda given: Path(given).absolute(), help="holds bfcl/")
    parser.add_argument("--size", type=int, help="episodes, or rows of each category")
    options = parser.parse_args()
    lines, steps = [json.dumps(row) + "\n" for row in rows(options)], STEPS if options.work == "episodes" else 1
    for name, command in [(name, os.path.abspath(path)) for name, path in (c.split("=") for c in options.clients)]:
        with tempfile.TemporaryDirectory() as folder, yardstick(SERVER, calls=STEPS - 1) as url:
            os.chdir(folder)
            Path("rows.jsonl").write_text("".join(lines))
            seconds, memory = measure([command, *clients[name](options, url)])
            answered = server_stats(url)["completed"]
            print(f"{name}: {seconds:.2f} s, {memory:.0f} MB, {answered} of {len(lines) * steps} requests", flush=True)
            os.chdir("/")


if __name__ == "__main__":
    main()
