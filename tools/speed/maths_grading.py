"""Scores MATH-500 x 16 replies with ais_bench and with a plain loop over math-verify, and compares them.

    python tools/speed/maths_grading.py --data-dir ../shared/data

The replies are MATH's own solutions with the boxed answer replaced: by GPT-5's recorded answer to that problem
(13 of 16), or by the gold of a random other problem (3 of 16), which is nearly always a new wrong answer.
Both times are of whole processes, start-up included. Ours is `--mode eval`, with its summary and report.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

from load_support import timed

from ais_bench.benchmark.grading.boxed import final_boxes

REPEATS = 16
WRONG = 3
LOOP = """
import json, sys
from math_verify import parse, verify
lines = map(json.loads, open(sys.argv[1], encoding="utf-8"))
print(sum(verify(parse("$" + line["gold"] + "$"), parse(line["prediction"])) for line in lines))
"""


def predictions(data, size):
    """Lines as AISBench writes them, which `--reuse` takes as they are."""
    problems = [json.loads(line) for line in (data / "math500/test.jsonl").read_text(encoding="utf-8").splitlines()]
    recorded = json.loads((data / "math500/recorded/math500_gpt_answers.json").read_text(encoding="utf-8"))
    generator = random.Random(0)
    for id, problem in enumerate(problems[:size]):
        solution = problem["solution"]
        box = final_boxes(solution)[-1]
        usual = recorded[id]["prediction"].removeprefix("\\boxed{")
        usual = usual.removesuffix("}") if usual != recorded[id]["prediction"] else usual
        for repeat in range(REPEATS):
            answer = generator.choice(problems)["answer"] if repeat < WRONG else usual
            reply = solution[: box.start] + answer + solution[box.end :]
            line = dict(data_abbr="math_prm800k_500", id=id, success=True, uuid=f"{id}-{repeat}", origin_prompt="")
            yield line | dict(prediction=reply, gold=problem["answer"])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--problems", type=int, default=500)
    options = parser.parse_args()
    data = options.data_dir.resolve()
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder, "outputs/default/20250101_000000")
        file = run / "predictions/vllm-api-general-chat/math_prm800k_500.jsonl"
        file.parent.mkdir(parents=True)
        file.write_text("".join(json.dumps(line) + "\n" for line in predictions(data, options.problems)))
        command = [Path(sys.executable).with_name("ais_bench"), "--models", "vllm_api_general_chat"]
        command += ["--datasets", "math500", "--data-dir", data, "--num-prompts", options.problems]
        command += ["--generation-kwargs", json.dumps({"num_return_sequences": REPEATS}), "--mode", "eval", "--reuse"]
        ours = timed(command, folder)
        marks = [json.loads(line) for path in run.glob("grades/*/*.jsonl") for line in path.read_text().splitlines()]
        loop = timed([sys.executable, "-c", LOOP, file], folder)
    right = sum(mark["outcome"] == "correct" for mark in marks)
    print(f"ais_bench    {ours[0]:6.1f} s  {ours[1]:6.1f} s CPU  {right:,} of {len(marks):,} right")
    print(f"math-verify  {loop[0]:6.1f} s  {loop[1]:6.1f} s CPU  {int(loop[2]):,} right")
    print(f"ratio        {loop[0] / ours[0]:6.1f} x  {loop[1] / ours[1]:6.1f} x CPU")


if __name__ == "__main__":
    main()
