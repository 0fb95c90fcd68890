"""Times what the races do not: look-ups, each interface, real MMLU, long replies, each benchmark, and Ray.

python tools/speed/paths.py --data-dir ../shared/data [PART ...]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from load_support import COMMAND, SERVER, server_stats, yardstick

CHAT = ("--models", "vllm_api_general_chat")
BENCHMARKS = (
    "gpqa mmlu mmlu_pro ceval cmmlu gsm8k mgsm math500 aime2024 aime2025 bbh drop arc_e arc_c hellaswag "
    "piqa boolq triviaqa ifeval humaneval mbpp mbpp_sanitized livecodebench"
)
CONFIG = """\
from mmengine.config import read_base

with read_base():
    from ais_bench.benchmark.configs.datasets.{0}.{0} import {0}_datasets as datasets
    from ais_bench.benchmark.configs.models.vllm_api.vllm_api_general_chat import models
models[0]["url"] = {1!r}
"""


def timed(*words, program=COMMAND):
    """Wall seconds, CPU seconds and peak megabytes of one process."""
    with open("output.txt", "w+") as output:
        began = time.perf_counter()
        process = subprocess.Popen([program, *map(str, words)], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if status:
        sys.exit(Path("output.txt").read_text())
    return wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def median_wall(*words, times=5, **settings):
    return statistics.median(timed(*words, **settings)[0] for _ in range(times))


def questions(count):
    rows = (
        dict(question=f"{n} <<B>> {'word ' * 60}", **dict.fromkeys("ABCD", "text " * 6), answer="B")
        for n in range(count)
    )
    Path("q.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return "--custom-dataset-path", "q.jsonl"


def last_run():
    return max(Path("outputs/default").iterdir())


def lookups(server, data):
    floor = median_wall("-c", "import aiohttp", program=sys.executable)
    for words in (["--help"], [*CHAT, "--search"], ["--list"]):
        print(f"{words[-1]}: {median_wall(*words) / floor:.2f}x `import aiohttp` ({floor:.2f} s)")


def interfaces(server, data):
    with yardstick(server) as url:
        for name in ("gpqa", "mmlu"):
            Path("config.py").write_text(CONFIG.format(name, url))
            call = f"run(models={CHAT[1]!r}, datasets={name!r}, url={url!r}, data_dir={str(data)!r})"
            walls = [
                median_wall(*CHAT, "--datasets", name, "--url", url, "--data-dir", data, times=3),
                median_wall("config.py", "--data-dir", data, times=3),
                median_wall("-c", f"from ais_bench.benchmark import run; {call}", program=sys.executable, times=3),
            ]
            print("{}: command {:.2f} s, config file {:.2f} s, Python {:.2f} s".format(name, *walls))


def mmlu(server, data):
    with yardstick(server) as url:
        bulk = median_wall(*CHAT, *questions(14_042), "--url", url, "--batch-size", 256, times=3)
        real = [*CHAT, "--datasets", "mmlu", "--url", url, "--data-dir", data]
        wall, _, memory = timed(*real, "--model-name", "a", "b", "c")
        print(f"MMLU, three models: {wall:.2f} s, {memory:.0f} MB; {wall / 3 / bulk:.2f}x the cost of a bulk request")
        print(f"--mode eval of it: {timed('--mode', 'eval', '--reuse')[0]:.2f} s")
        first = last_run()
        timed(*real, "--model-name", "a", "b", "c")
        print(f"--compare of two: {timed('--compare', first, last_run())[0]:.2f} s")


def long_replies(server, data):
    words = [*CHAT, "--datasets", "aime2024", "--data-dir", data, "--batch-size", 32]
    with yardstick(server, tokens=30_000) as url:
        for repeats in (8, 64):
            wall, _, memory = timed(*words, "--url", url, "--repeats", repeats)
            stored = sum(path.stat().st_size for path in last_run().glob("predictions/*/*.jsonl")) / 2**20
            print(f"AIME x {repeats}, {stored:.0f} MB of replies: {wall:.1f} s, {memory:.0f} MB")
    with yardstick(server, tokens=30_000) as url:
        began = time.time()
        timed(*words, "--url", url, "--repeats", 65, "--reuse")
        print(f"its resume sends after {server_stats(url)['first_request_at'] - began:.2f} s")


def download_at_full_size(data):
    """From the tests' stand-in for the sources, which repeats the rows of a sample."""
    sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))
    from support.sources import StandIn, every_source

    with StandIn(every_source(data)) as sources:
        words = [COMMAND, "--download", "--data-dir", "full", "--datasets", *BENCHMARKS.split()]
        subprocess.run(words, env=os.environ | sources.env(Path.cwd()), check=True, capture_output=True)


def benchmarks(server, data):
    with ProcessPoolExecutor(1) as apart:  # a command's peak memory starts at that of the process that runs it
        apart.submit(download_at_full_size, data).result()
    with yardstick(server, tokens=300) as url:
        for name in BENCHMARKS.split():
            wall, _, memory = timed(*CHAT, "--datasets", name, "--url", url, "--data-dir", "full")
            lines = sum(path.read_bytes().count(b"\n") for path in last_run().glob("predictions/*/*.jsonl"))
            print(f"{name}: {lines:,} questions, {wall:.2f} s, {memory:.0f} MB")


def ray(server, data):
    def driver_seconds(runner, count):
        call = f"run(models={CHAT[1]!r}, custom_dataset_path={questions(count)[1]!r}, url={url!r}, runner={runner!r})"
        script = f"import time; from ais_bench.benchmark import run; {call}; print(time.process_time())"
        timed("-c", script, program=sys.executable)
        return float(Path("output.txt").read_text().split()[-1])

    with yardstick(server) as url:
        for runner in ("local", "ray"):
            milliseconds = (driver_seconds(runner, 21_000) - driver_seconds(runner, 1000)) / 20
            print(f"--runner {runner}: {milliseconds:.3f} ms of the driver's CPU for each sample")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lookups, interfaces, mmlu, long_replies, benchmarks, ray)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data-dir", type=Path, required=True)
    parser.add_argument("parts", nargs="*", help=f"of: {' '.join(parts)}")
    options = parser.parse_intermixed_args()
    paths = SERVER, options.data_dir.resolve()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            parts[name](*paths)
