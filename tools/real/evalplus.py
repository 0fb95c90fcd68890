"""HumanEval+ and MBPP+ in full, which takes minutes of CPU time. The tests run a part of each."""

import gzip
import json
import sys
from pathlib import Path

from .lab import Lab

sys.path.append(str(Path(__file__).parents[2] / "tests"))


def _lines(path: Path) -> list[dict]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in content.splitlines()]


def _passed(lab: Lab, name: str, code_of_prompt: dict[str, str]) -> set[str]:
    from support.server import Server

    server = Server(lambda asked: "```python\n" + code_of_prompt[asked.prompt.partition("python\n")[2][:-4]] + "\n```")
    run = lab.bench("--url", server.url, "--datasets", name, "--data-dir", lab.need("--data-dir"))
    server.stop()
    marks = _lines(next(run.work_dir.glob("*/grades/*/*.jsonl")))
    return {mark["gold"] for mark in marks if mark["outcome"] == "correct"}


def check_recorded_humaneval_plus(lab: Lab) -> None:
    data = Path(lab.need("--data-dir"))
    code = {row["task_id"]: row["completion"] for row in _lines(next(data.glob("recorded/evalplus/T0*")))}
    tasks = _lines(data / "evalplus/HumanEvalPlus.jsonl.gz")
    passed = _passed(lab, "humaneval_plus", {task["prompt"].strip(): code[task["task_id"]] for task in tasks})
    verdicts = _lines(data / "recorded/evalplus/verdicts.jsonl")
    theirs = {row["task_id"] for row in verdicts if row["base"] == row["plus"] == "pass"}
    lab.expect(passed == theirs, f"{len(passed)} of {len(tasks)} pass, the same as under EvalPlus", passed ^ theirs)


def check_canonical_solutions(lab: Lab) -> None:
    for name, file in (("humaneval_plus", "HumanEvalPlus"), ("mbpp_plus", "MbppPlus")):
        tasks = _lines(Path(lab.need("--data-dir"), f"evalplus/{file}.jsonl.gz"))
        passed = _passed(lab, name, {t["prompt"].strip(): t["prompt"] + t["canonical_solution"] for t in tasks})
        failed = [task["task_id"] for task in tasks if task["task_id"] not in passed]
        lab.expect(not failed, f"{len(passed)} of {len(tasks)} canonical solutions of {name} pass", failed)
