"""Time and memory to summarise a large load. It writes a made-up one, and runs --mode perf_viz on it. About 20 s.

python tools/speed/load_summary.py [--requests 100000] [--tokens 500]
"""

import argparse
import os
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from load_support import COMMAND, summary_in, verdict

from ais_bench.benchmark.perf.store import Detail, Load, LoadWriter
from ais_bench.benchmark.store.folder import RunFolder


def request(number, tokens, generator):
    start = number / 100
    arrivals = start + 0.2 + generator.exponential(0.02, tokens).cumsum()
    detail = Detail(
        **dict(id=number, turn_id=0, success=True, cause=None, error_info=None, reached_limit=True),
        **dict(input_tokens=500, output_tokens=tokens, cached_tokens=None, chunks=tokens),
        **dict(start=start, ready=start, sent=start, first=float(arrivals[0]), end=float(arrivals[-1])),
        **dict(data_abbr="d", input="word " * 500, prediction="step " * tokens, uuid="", db_name="d.db"),
        time_points={},
    )
    return detail, np.concatenate([[start], arrivals, arrivals[-1:]]).tobytes()


def write_load(work_dir, requests, tokens):
    calculator = {"type": "DefaultPerfMetricCalculator"}
    load = Load(model="m", dataset="d", name="d", concurrency=1024, db_name="d.db", stopped=None, calculator=calculator)
    generator = np.random.default_rng(0)
    with closing(LoadWriter(RunFolder.create(work_dir), load)) as writer:
        for first in range(0, requests, 1000):
            writer.append(request(n, tokens, generator) for n in range(first, min(first + 1000, requests)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--tokens", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_load(Path(folder), options.requests, options.tokens)
        began = time.perf_counter()
        process = subprocess.Popen([COMMAND, "-m", "perf_viz", "--reuse", "-w", folder], stdout=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        seconds, megabytes = time.perf_counter() - began, usage.ru_maxrss / 1024
        row, page = summary_in(folder)["rows"][0], next(Path(folder).glob("*/summary/*.html"))
        print(
            f"{row['samples']:,} requests, {row['common']['Total Generated Tokens']:,} tokens: {seconds:.1f} s "
            f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {megabytes:.0f} MB (limit 1,000: "
            f"{verdict(megabytes < 1000)}), a page of {page.stat().st_size / 1000:.0f} kB"
        )


if __name__ == "__main__":
    main()
