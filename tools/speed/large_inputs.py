"""Times long prompts and large images against an instant server, with peak memory and the size of the run folder.

    python tools/speed/large_inputs.py prompts ours=ais_bench lmeval=/peers/bin/lm_eval inspect=/peers/bin/inspect
    python tools/speed/large_inputs.py images ours=ais_bench inspect=/peers/bin/inspect --scale 0.1

`prompts` is 500 prompts of 1 MB with 4 repeats, and `images` is 2,000 JPEGs of 500 KB. --scale changes their number.
"""

import argparse
import io
import json
import os
import random
import shutil
import tempfile
from pathlib import Path

import pyarrow
import race_clients
from load_support import SERVER, cpu_seconds, server_stats, yardstick
from PIL import Image
from pyarrow import parquet
from race import measure

CONCURRENCY, REPEATS = 32, {"prompts": 4, "images": 1}


def write_prompts(scale):
    draw = random.Random(0)
    words = ["".join(draw.choices("etaoinshrdlu", k=draw.randint(1, 8))) for _ in range(5000)]
    text = "\n".join(" ".join(draw.choices(words, k=16)) for _ in range(24_000))
    for number in range(round(500 * scale)):
        start = draw.randrange(len(text) - 10**6)
        yield {"question": f"{number} {text[start : start + 10**6]}", "answer": "A"}


def write_images(scale):
    """They differ in a comment, so each has a hash of its own."""
    Image.frombytes("RGB", (900, 900), random.Random(0).randbytes(3 * 900**2)).save(file := io.BytesIO(), "JPEG")
    for number in range(round(2000 * scale)):
        path = Path(f"input/{number}.jpg").absolute()
        path.write_bytes(b"\xff\xd8\xff\xfe\x00\x0a%08d" % number + file.getvalue()[2:])
        yield {"question": f"What is {number}?", "image": str(path), "answer": "A"}


def ours(url, repeats):
    words = f"--url {url} --custom-dataset-path input/rows.jsonl --repeats {repeats} --batch-size {CONCURRENCY}"
    return [*words.split(), "--work-dir", "out"]


def lmeval(url, repeats):
    """It gets Parquet, as its JSON reader fails on rows of this size."""
    words = race_clients.lmeval({}, url, argparse.Namespace(concurrency=CONCURRENCY))
    own = {"repeats": repeats, "dataset_path": "parquet", "dataset_kwargs": {"data_files": "questions.parquet"}}
    Path("race.yaml").write_text(json.dumps(json.loads(Path("race.yaml").read_text()) | own))
    with open("input/rows.jsonl") as rows:
        table = pyarrow.Table.from_pylist([{"prompt": json.loads(row)["question"], "target": "A"} for row in rows])
    parquet.write_table(table, "questions.parquet", row_group_size=50)
    return words


def inspect(url, repeats):
    def message(row):
        shown = [{"type": "image", "image": row["image"]}] if "image" in row else []
        return [{"role": "user", "content": [*shown, {"type": "text", "text": row["question"]}]}]

    words = race_clients.inspect({}, url, argparse.Namespace(concurrency=CONCURRENCY, stream=False))
    with open("input/rows.jsonl") as rows, open("questions.jsonl", "w") as file:
        file.writelines(json.dumps({"prompt": message(json.loads(row)), "target": "A"}) + "\n" for row in rows)
    return [*words, "--epochs", repeats, "--log-dir", "out"]


def size_of(folder):
    return sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", choices=REPEATS)
    parser.add_argument("clients", nargs="+", metavar="CLIENT=COMMAND", help="of: ours, lmeval (no images), inspect")
    parser.add_argument("--scale", type=float, default=1)
    options = parser.parse_args()
    commands = {name: shutil.which(path) for name, _, path in (client.partition("=") for client in options.clients)}
    commands = {name: os.path.abspath(path) for name, path in commands.items()}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.mkdir("input")
        rows = (write_prompts if options.work == "prompts" else write_images)(options.scale)
        with open("input/rows.jsonl", "w") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
        for name, command in commands.items():
            with yardstick(SERVER) as url:
                words = {"ours": ours, "lmeval": lmeval, "inspect": inspect}[name](url, REPEATS[options.work])
                before = cpu_seconds()
                seconds, megabytes = measure([command, *words])
                figures = f"{seconds:.1f} s, {cpu_seconds() - before:.1f} s of CPU, {megabytes:.0f} MB"
                answers = server_stats(url)["completed"]
            print(f"{name}: {answers:,} answers, {figures}, output {size_of('out') / size_of('input'):.2f}x the input")
            shutil.rmtree("out")
        os.chdir("/")


if __name__ == "__main__":
    main()
