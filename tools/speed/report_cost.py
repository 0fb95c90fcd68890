"""What the report costs: its share of a race, the time to open and filter its page, and a history of many runs.

    python tools/speed/report_cost.py [--work bulk] [--rounds 5] [--runs 1000]

The report's own seconds are taken inside the command, and the medians count. The page is timed in Chromium.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from load_support import SERVER, yardstick
from playwright.sync_api import sync_playwright
from race import WORK, measure, questions
from race_clients import CLIENTS

COMMAND = """\
import pathlib, sys, time
from ais_bench.benchmark.cli.main import main
from ais_bench.benchmark.workflows import publishing

def timed(*arguments, write=publishing.write_report):
    began = time.perf_counter()
    write(*arguments)
    pathlib.Path("report_seconds").write_text(str(time.perf_counter() - began))

publishing.write_report = timed
sys.exit(main())
"""


def run(work):
    """Returns the seconds of the command and of its report, and the run's folder."""
    with yardstick(SERVER, **work.server or {}) as url:
        seconds, _ = measure([sys.executable, "-c", COMMAND, *CLIENTS["ours"](questions(work, 0), url, work)])
    return seconds, float(Path("report_seconds").read_text()), max(Path.cwd().glob("**/run.json")).parent


def time_page(path):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        steps = {
            "opens": lambda: page.goto(path.as_uri()),
            "filters": lambda: page.select_option("#filter-outcome", "correct"),
            "searches, with 0.2 s of waiting for more keys,": lambda: page.fill("#filter-search", "gene gene gene"),
        }
        for name, step in steps.items():
            began = time.perf_counter()
            step()
            page.wait_for_selector("body[data-ready] #questions[aria-busy=false]", state="attached")
            print(f"The page of {path.stat().st_size / 1e6:.1f} MB {name} in {time.perf_counter() - began:.2f} s.")


def time_history(folder, runs):
    """Of copies of a run, less the files that a history does not read."""
    for hour in range(runs):
        copy = Path("history", f"{datetime(2026, 1, 1) + timedelta(hours=hour):%Y%m%d_%H%M%S}")
        (copy / "summary").mkdir(parents=True)
        for path in (folder / "run.json", *folder.glob("summary/*.json")):
            shutil.copy(path, copy / path.relative_to(folder))
    seconds, _ = measure([Path(sys.executable).with_name("ais_bench"), "--history", "history"])
    print(f"--history on {runs:,} runs of 57 subjects: {seconds:.2f} s.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", default="bulk", choices=WORK)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        seconds, reports, folders = zip(*(run(WORK[options.work]) for _ in range(options.rounds)), strict=True)
        whole, report = median(seconds), median(reports)
        print(f"The report takes {report:.3f} s of {whole:.2f} s: {report / whole:.1%}.")
        time_page(next(folders[-1].glob("summary/*.html")))
        time_history(run(WORK["subjects"]._replace(server=None))[2], options.runs)


if __name__ == "__main__":
    main()
