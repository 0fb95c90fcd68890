"""LiveCodeBench. Its real tests are not at hand, so small problems are written in its layout."""

import base64
import gzip
import json
import os
import pickle
import tracemalloc
import zlib

import pytest
from support.sandbox import ask, bubblewrap, marks  # noqa: F401

from ais_bench.benchmark.datasets import (
    LCBCodeGenerationDataset,
    LCBCodeGenerationEvaluator,
    livecodebench_official_postprocess,
    livecodebench_postprocess,
)

sandboxed = pytest.mark.usefixtures("bubblewrap")
STARTER = "class Solution:\n    def add(self, a: int, b: List[int]) -> List[int]:\n        "


def pack(value):
    return base64.b64encode(zlib.compress(pickle.dumps(value))).decode()


def problem(number, functional=False, day="2024-09-01", **changes):
    pairs = [("1\n[2]", "[3]"), ("5\n[5, 6]", "[10, 11]")] if functional else [("1 2\n", "3\n"), ("5 5\n", "10\n")]
    cases = [dict(input=given, output=due, testtype="functional" if functional else "stdin") for given, due in pairs]
    return {
        "question_id": f"q{number}",
        "question_content": f"question {number}",
        "contest_date": f"{day}T19:30:00",
        "starter_code": STARTER * functional,
        "public_test_cases": json.dumps(cases[:1]),
        "private_test_cases": pack(json.dumps(cases[1:])),
        "metadata": json.dumps({"func_name": "add"} if functional else {}),
    } | changes


def write(bench, *releases, folder="livecodebench"):
    for number, name in enumerate(["test", *(f"test{n}" for n in range(2, 7))]):
        rows = releases[number] if number < len(releases) else []
        bench.write(f"data/{folder}/{name}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


SUM = "sum(map(int, input().split()))"
PROGRAMS = {
    f"print({SUM})": None,
    f"print(' ', float({SUM}), end=' \\n\\n')": None,
    f"def main():\n    print({SUM})\n    exit()\nif __name__ == '__main__':\n    main()": None,
    f"import threading\nthreading.Thread(target=lambda: (__import__('time').sleep(.1), print({SUM}))).start()": None,
    "import os\nos.write(1, b'%d' % sum(map(int, os.read(0, os.fstat(0).st_size).split())))\nos._exit(0)": None,
    "out = open(1, 'w')\nout.write(str(reduce(add, map(int, open('/dev/stdin').read().split()))))": None,
    f"def down(n): return n and down(n - 1)\nprint(down(20_000) + {SUM} + pow(2, 3, 8))": None,
    "input(); print(3)": "test 2: '3', where '10' is right",
    f"print({SUM} + 1e-9)": "test 1",
    f"print({SUM}); print('done')": "test 1",
    f"print({SUM}); 1 / 0": "ZeroDivisionError",
    "input(); exit(0)": "test 1: ''",
    "input()\nwhile True: pass": "CPU time",
    STARTER + "print('debug'); return [a + x for x in b]": None,
    STARTER + "return tuple(a + x for x in b)": None,
    STARTER + "import numpy; return list(numpy.array(b) + a)": None,
    STARTER + "return [3]": "test 2",
    STARTER + "return iter(b)": "TypeError",
    STARTER + "print([a + x for x in b]); exit(0)": "before its tests",
}


@sandboxed
def test_stdin_and_functional_problems(bench, serve):
    write(bench, [problem(number, code.startswith(STARTER)) for number, code in enumerate(PROGRAMS)])
    server = serve(lambda asked: f"Here:\n```python\n{list(PROGRAMS)[asked.row]}\n```\nOutput:\n```\n3\n```")
    run = ask(bench, server, "livecodebench", "data", "--code-timeout", 1.5)
    for mark, (code, note) in zip(marks(run), PROGRAMS.items(), strict=True):
        assert mark["outcome"] == ("wrong" if note else "correct"), (code, mark)
        assert (note or "") in mark.get("note", ""), code
    assert run.row("lcb_code_generation")["metric"] == "pass@1" and "1,055" in run.output
    prompts = {asked.row: asked.prompt for asked in server.asked}
    assert "# YOUR CODE HERE" in prompts[0] and f"```python\n{STARTER}\n```" in prompts[len(PROGRAMS) - 1]


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@sandboxed
def test_a_pickle_runs_nothing_and_unreadable_tests_are_no_wrong_answer(bench, serve):
    target = bench.folder / "made"
    write(
        bench, [problem(n, private_test_cases=bad) for n, bad in enumerate([pack(Trap(str(target))), "!x", pack([])])]
    )
    run = ask(bench, serve(lambda asked: f"```python\nprint({SUM})\n```"), "livecodebench", "data", status=1)
    assert [mark["outcome"] for mark in marks(run)] == ["failed"] * 3
    assert "their pickle holds more than a text" in run.output and not target.exists()


@sandboxed
@pytest.mark.parametrize(("held", "partial"), [(175, None), (170, "2 of 7 questions")])
def test_a_window_of_a_partial_copy_is_partial(bench, serve, held, partial):
    write(bench, *[[]] * 5, [problem(n, day="2025-03-01" if n < 2 else "2025-01-05") for n in range(held)])
    window = ("datasets.0.release_version=v6", "datasets.0.start_date=2025-02-01")
    run = ask(bench, serve(), "livecodebench", "data", "--cfg-options", *window)
    assert run.summary["rows"][0]["partial"] == partial


def test_releases_and_the_date_window(bench, serve):
    days = ["2024-07-31", "2024-08-01", "2024-10-10", "2025-01-31", "2025-02-01", "2025-03-01"]
    write(bench, *([problem(n, day=day)] for n, day in enumerate(days)), folder="code_generation_lite")

    def asked_by(config, *settings, status=0):
        server, options = serve(), ["--cfg-options", *(f"datasets.0.{s}" for s in settings)] * bool(settings)
        run = ask(bench, server, config, "data", "--mode", "infer", *options, status=status)
        return run.output if status else sorted(asked.row for asked in server.asked)

    assert asked_by("livecodebench", "start_date=2024-08-01", "end_date=2025-01-31") == [1, 2]
    assert asked_by("livecodebench_official", "release_version=release_v2") == [0, 1]
    assert asked_by("livecodebench_0_shot_chat_v4_v5_v6") == [3, 4, 5]
    assert "2024-07-31 to 2025-03-01" in asked_by("livecodebench", "start_date=2030-01-01", status=2)
    assert "such as 2024-08-01" in asked_by("livecodebench", "end_date=1/2/25", status=2)
    assert "No release `v9`" in asked_by("livecodebench", "release_version=v9", status=2)


def test_tests_stay_on_disk(bench):
    write(bench, [problem(number, private_test_cases="A" * 2**20) for number in range(40)])
    tracemalloc.start()
    rows = LCBCodeGenerationDataset(path=str(bench.folder / "data/livecodebench")).test
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(rows) == 40 and peak < 8 * 2**20


@sandboxed
def test_a_row_sent_to_another_host_carries_its_tests(bench):
    write(bench, [problem(0)])
    folder, evaluator = bench.folder / "data/livecodebench", LCBCodeGenerationEvaluator()
    assert LCBCodeGenerationDataset.load(str(folder))[0]["question_id"] == "q0"
    row = LCBCodeGenerationDataset(path=str(folder)).test[0]
    sent = pickle.dumps(row)
    (folder / "test.jsonl").unlink()
    assert evaluator.grade(f"print({SUM})", "q0", pickle.loads(sent)).correct
    assert evaluator.grade(f"print({SUM})", "q0", pickle.loads(pickle.dumps(row))).failed
    evaluator.close()


@sandboxed
def test_a_file_with_a_bom_crlf_and_blank_lines(bench, serve):
    write(bench)
    bench.write("data/livecodebench/test.jsonl", "\ufeff" + "\r\n\r\n".join(json.dumps(problem(n)) for n in range(2)))
    run = ask(bench, serve(lambda asked: f"```\nprint({SUM})\n```"), "livecodebench_official", "data")
    assert (run.row()["value"], run.row()["samples"]) == (100, 2)


def test_extraction_equals_the_recorded_code(data):
    with gzip.open(next(data.glob("livecodebench/recorded/*.json.gz"))) as file:
        recorded = [(row["output_list"][0], row["code_list"][0]) for row in json.load(file)]
    assert len(recorded) == 880
    assert all(livecodebench_official_postprocess(reply) == code for reply, code in recorded)
    # Two replies double their fences. The authors' rule finds nothing there; ours finds the program.
    others = [(ours, code) for reply, code in recorded if (ours := livecodebench_postprocess(reply)) != code]
    assert [code for _, code in others] == ["", ""]
    assert all(compile(ours, "reply", "exec") for ours, _ in others)


def test_a_copy_without_the_later_releases_runs_and_is_partial(bench):
    bench.write("test.jsonl", json.dumps(problem(0)))
    dataset = LCBCodeGenerationDataset(path=str(bench.folder))
    assert (len(dataset.test), dataset.full_size()) == (1, 1055)
