"""Runs AISBench's own config files, unchanged, through both commands, and compares the messages that they send.

    python -m venv /tmp/aisbench && /tmp/aisbench/bin/pip install ais-bench-benchmark
    python tools/compare_aisbench.py /tmp/aisbench --data-dir ../shared/data

AISBench is a black box here: its command is run, and its config files are loaded where they lie. The last column
runs our own config of the same name. No question is printed. Exits 1 on a difference that no known defect explains.
"""

import argparse
import gzip
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter, defaultdict
from pathlib import Path

from tabulate import tabulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.server import Server

FAMILIES = ("gpqa", "mmlu", "gsm8k", "ceval", "cmmlu", "bbh", "math", "aime2024", "aime2025", "humaneval")
GPQA_PASSWORD = b"deserted-untie-orchid"  # published by its authors
CANNOT_RUN = {"mmlu_gen_5_shot_chat_prompt": "AISBench cannot import its own file"}
OURS = Path(sys.executable).with_name("ais_bench")


def lay_out(data, root):
    """The authors' files, where and as AISBench expects them."""

    def write(name, content):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def rows(name):
        return [json.loads(line) for line in (data / name).read_bytes().splitlines()]

    def lines(objects):
        return "".join(json.dumps(each) + "\n" for each in objects)

    folders = {"mmlu/dev": "mmlu/dev", "mmlu/test": "mmlu/test", "bbh/bbh": "BBH/data", "cmmlu/dev": "cmmlu/dev"}
    folders["bbh/cot-prompts"] = "BBH/cot-prompts"
    folders |= {f"ceval/{split}": f"ceval/formal_ceval/{split}" for split in ("dev", "val")}
    for source, target in folders.items():
        shutil.copytree(data / source, root / target, copy_function=shutil.copyfile)
    for file in (data / "cmmlu/dev").glob("*.csv"):  # a subject with no test file is asked its examples
        test = data / "cmmlu/test" / file.name
        write(f"cmmlu/test/{file.name}", (test if test.exists() else file).read_bytes())
    for file in (data / "ceval/val").glob("*.csv"):  # the test split must exist, but is not asked
        write(f"ceval/formal_ceval/test/{file.name.replace('_val.', '_test.')}", file.read_bytes())
    for split in ("train", "test"):
        write(f"gsm8k/{split}.jsonl", (data / f"gsm8k/{split}.jsonl").read_bytes())
    with zipfile.ZipFile(data / "gpqa/dataset.zip") as archive:
        write("gpqa/gpqa_diamond.csv", archive.read("dataset/gpqa_diamond.csv", GPQA_PASSWORD))
    write("math/test_prm800k_500.jsonl", lines(rows("math500/test.jsonl")))
    write("math/test_prm800k_500.json", json.dumps(dict(enumerate(rows("math500/test.jsonl")))))
    aime = rows("aime2024/test.jsonl")
    write("aime/aime.jsonl", lines(dict(origin_prompt=row["problem"], gold_answer=row["answer"]) for row in aime))
    write("aime2025/aime2025.jsonl", lines(rows("aime2025/aime2025-I.jsonl") + rows("aime2025/aime2025-II.jsonl")))
    write(
        "humaneval/human-eval-v2-20210705.jsonl", gzip.decompress((data / "humaneval/HumanEval.jsonl.gz").read_bytes())
    )


def run_config(package, family, names, url, kind, subjects):
    """Imports each config file, and gives it a model of its own, whose served name tells the server which it is."""
    text = "from mmengine.config import read_base\nfrom ais_bench.benchmark.models import " + kind
    text += "\nwith read_base():\n"
    for n, name in enumerate(names):
        text += f"    from {package}.datasets.{family}.{name} import {family}_datasets as d{n}\n"
    text += "summarizer = dict(attr='accuracy')\nmodels = []\ndatasets = []\nmodel_dataset_combinations = []\n"
    for n, name in enumerate(names):
        model = f"attr='service', type={kind}, abbr='m{n}', model='{name}', url='{url}', max_out_len=64, batch_size=32"
        text += f"models = models + [dict({model}, generation_kwargs=dict())]\n"
        text += f"d{n} = d{n}[:{subjects}]\n"
        text += f"for d in d{n}:\n    d['abbr'] = 'c{n}_' + d['abbr']\n"
        text += f"datasets = datasets + d{n}\n"
        text += f"model_dataset_combinations += [dict(models=[models[{n}]], datasets=d{n})]\n"
    return text + "del d, " + ", ".join(f"d{n}" for n in range(len(names))) + "\n"


def requests_of(command, config, folder, server):
    """Config name -> how often each list of messages was sent."""
    (folder / "run.py").write_text(config, encoding="utf-8")
    flags = ("--mode", "infer", "--merge-ds", "--num-warmups", "0")
    env = os.environ | {"AIS_BENCH_DATASETS_CACHE": str(folder), "HF_HOME": str(folder / "hf")}
    server.asked.clear()
    done = subprocess.run([command, "run.py", *flags], cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode or not server.asked:
        print(f"{command} failed:\n{(done.stdout + done.stderr)[-1500:]}", file=sys.stderr)
    sent = defaultdict(Counter)
    for body in server.bodies:
        messages = body.get("messages") or [{"role": "text", "content": body["prompt"]}]
        sent[body["model"]][tuple((message["role"], message["content"]) for message in messages)] += 1
    return sent


def rescanned(ours, theirs):
    """AISBench fills in `{A}` where a question or an example holds it, as in the LaTeX `\\hat{A}`."""
    if [role for role, _ in ours] != [role for role, _ in theirs]:
        return False
    for (_, our), (_, their) in zip(ours, theirs, strict=True):
        first, *rest = re.split(r"\{(?:[A-D]|idx|input|target|question|answer|problem|solution|prompt)\}", our)
        if not their.startswith(first) or not re.fullmatch(".*?".join(map(re.escape, [first, *rest])), their, re.S):
            return False
    return True


def verdict(ours, theirs):
    """The words for the table, and whether all is accounted for."""
    only_ours, only_theirs = list((ours - theirs).elements()), list((theirs - ours).elements())
    explained = 0
    for messages in only_ours:
        if match := next((other for other in only_theirs if rescanned(messages, other)), None):
            only_theirs.remove(match)
            explained += 1
    if not theirs or only_theirs or explained < len(only_ours):
        return f"DIFFERENT: {(ours & theirs).total()} same, of our {ours.total()}", False
    return f"identical, but {explained} that AISBench filled in twice" if explained else "identical", True


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("environment", type=Path, help="the virtual environment that holds ais-bench-benchmark")
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("--families", nargs="+", default=FAMILIES, choices=FAMILIES)
    parser.add_argument("--subjects", type=int, help="of each benchmark (default: all)")
    parser.add_argument("--completions", action="store_true", help="use the completions class, not chat")
    options = parser.parse_args()
    environment, kind = options.environment.absolute(), "VLLMCustomAPI" if options.completions else "VLLMCustomAPIChat"
    (configs,) = environment.glob("lib/*/site-packages/ais_bench/benchmark/configs")
    server, table, agreed = Server(lambda asked: "A"), [], True
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        lay_out(options.data_dir, folder / "ais_bench/datasets")
        (folder / "theirs").symlink_to(configs)
        for family in options.families:
            stems = sorted(file.stem for file in (configs / "datasets" / family).glob("*shot*.py"))
            names = [name for name in stems if not re.search("_ppl_|_llmjudge", name)]
            runnable = [name for name in names if name not in CANNOT_RUN]

            def sent(command, package, names, family=family):
                config = run_config(package, family, names, server.url, kind, options.subjects)
                return requests_of(command, config, folder, server)

            theirs = sent(environment / "bin/ais_bench", ".theirs", runnable)
            ours, shipped = sent(OURS, ".theirs", names), sent(OURS, "ais_bench.benchmark.configs", names)
            for name in names:
                if name in CANNOT_RUN:
                    words, fine = f"{CANNOT_RUN[name]}; we sent {ours[name].total()}", bool(ours[name])
                else:
                    words, fine = verdict(ours[name], theirs[name])
                agreed &= fine
                same = f"{(shipped[name] & ours[name]).total()} of {ours[name].total()} the same"
                table.append((name, theirs[name].total(), words, same))
            print(f"{family} done", file=sys.stderr, flush=True)
    print(tabulate(table, ["config", "AISBench sent", "its file, run here", "our file of that name"], "github"))
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
