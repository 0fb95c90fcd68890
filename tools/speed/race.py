"""Times our command beside other evaluation tools, on the same made-up questions and the same loopback server.

python tools/speed/race.py bulk ours=.venv/bin/ais_bench floor=.venv/bin/python lmeval=PEER/bin/lm_eval

Install each peer from PyPI into an environment of its own, and run it once before you time it.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from load_support import SERVER, server_stats, yardstick
from race_clients import CLIENTS


class Work(NamedTuple):
    questions: int  # in each subject
    concurrency: int
    subjects: int = 1
    stream: bool = False
    server: dict | None = None


WORK = {
    "small": Work(198, 64),
    "bulk": Work(14_042, 256),
    "tenfold": Work(140_420, 256),
    "subjects": Work(27, 64, subjects=57, server=dict(slots=64, tokens=100, spread=1, itl=0.005)),
    "stream": Work(512, 512, stream=True, server=dict(tokens=2000, itl=0.01)),
}
WORDS = ("the", "of", "energy", "price", "number", "which", "law", "gene", "river", "logic", "when", "model")
OFFLINE = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1", "LOCAL_API_KEY": "none"}


def questions(work, seed):
    generator = random.Random(seed)

    def text(words):
        return " ".join(generator.choices(WORDS, k=words))

    def row(target):
        return {"input": f"<<{target}>> {text(64)}?", **{letter: text(6) for letter in "ABCD"}, "target": target}

    return {f"subject{n}": [row(generator.choice("ABCD")) for _ in range(work.questions)] for n in range(work.subjects)}


def megabytes(process):
    """Of a process and its children, with shared pages counted once."""
    with suppress(psutil.Error):
        return sum(each.memory_full_info().pss for each in (process, *process.children(recursive=True))) / 2**20
    return 0


def measure(words):
    """Wall seconds and peak megabytes of one command."""
    env = os.environ | OFFLINE | {"HF_DATASETS_CACHE": "cache", "PYTHONDONTWRITEBYTECODE": ""}
    with open("output.txt", "w") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, words)), env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        due = began
        while process.poll() is None:
            if (now := time.perf_counter()) > due:  # seldom, since looking takes CPU from the race
                peak, due = max(peak, megabytes(process)), now + min(1, 0.1 + (now - began) / 10)
            time.sleep(0.005)
    if process.returncode:
        raise SystemExit(Path("output.txt").read_text()[-3000:])
    return time.perf_counter() - began, peak


def race(client, command, work, subjects):
    with tempfile.TemporaryDirectory() as folder, yardstick(SERVER, **work.server or {}) as url:
        os.chdir(folder)
        figures = measure([command, *CLIENTS[client](subjects, url, work)])
        if (answered := server_stats(url)["completed"]) < work.questions * work.subjects:
            raise SystemExit(f"{client} got only {answered} answers.\n{Path('output.txt').read_text()[-3000:]}")
        os.chdir("/")
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("work", choices=WORK)
    parser.add_argument("clients", nargs="+", metavar="CLIENT=COMMAND", help=f"of: {', '.join(CLIENTS)}")
    parser.add_argument("--times", type=int, default=1, help="take the median of this many runs")
    options = parser.parse_args()
    work, first = WORK[options.work], None
    subjects = questions(work, random.randrange(10**9))
    clients = [(name, os.path.abspath(path)) for name, _, path in (pair.partition("=") for pair in options.clients)]
    for client, command in clients:
        runs = [race(client, command, work, subjects) for _ in range(options.times)]
        seconds, memory = map(statistics.median, zip(*runs, strict=True))
        first = first or seconds
        print(f"{client}: {seconds:.2f} s ({seconds / first:.3f}x the first), {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
