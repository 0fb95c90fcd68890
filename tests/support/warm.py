"""Runs the command's entry point in forks of an interpreter that has done its imports, which take most of a test.

Each line of input describes one run, and gets a line with its exit status.
"""

import json
import os
import signal
import sys

import ais_bench.benchmark.api
import ais_bench.benchmark.cli.progress
import ais_bench.benchmark.workflows.accuracy  # noqa: F401
from ais_bench.benchmark.cli.main import main

if __name__ == "__main__":
    del sys.path[0]  # this folder
    for line in sys.stdin:
        if not (child := os.fork()):
            order = json.loads(line)
            os.chdir(order["folder"])
            os.environ.clear()
            os.environ.update(order["env"])
            for number, path in enumerate([os.devnull, *order["outputs"]]):
                os.dup2(os.open(path, os.O_RDWR | os.O_APPEND), number)
            signal.alarm(order["seconds"])
            sys.exit(main(order["words"]))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
