"""How near a run with repeats comes to the least time that the server needs: its busy time over its slots.

    python tools/speed/repeats.py [inspect=PEER/bin/inspect] [evalscope=PEER/bin/evalscope]

Each trial has 198 new questions, asked 8 times, and takes about 35 s. We run under `auto`. A peer gets the best case:
as many connections as the server has slots.
"""

import argparse
import os
import random
import statistics
import tempfile

from load_support import COMMAND, SERVER, server_stats, yardstick
from race import Work, measure, questions
from race_clients import CLIENTS

REPEATS, SLOTS = 8, 128
WORK = Work(198, SLOTS, server=dict(slots=SLOTS, tokens=400, spread=0.6, jitter=0.3, itl=0.005))
FLAGS = {
    "ours": ["--repeats", REPEATS, "--batch-size", "auto"],
    "inspect": ["--epochs", REPEATS],
    "evalscope": ["--repeats", REPEATS],
}


def trial(client, command, subjects, server):
    """The whole command's time, over the least."""
    with tempfile.TemporaryDirectory() as folder, yardstick(server, **WORK.server) as url:
        os.chdir(folder)
        seconds, _ = measure([command, *CLIENTS[client](subjects, url, WORK), *FLAGS[client]])
        os.chdir("/")
        stats = server_stats(url)
    if stats["completed"] != WORK.questions * REPEATS:
        raise SystemExit(f"{client} got {stats['completed']} answers.")
    return seconds / (stats["busy_seconds"] / SLOTS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peers", nargs="*", metavar="CLIENT=COMMAND", help="inspect or evalscope")
    parser.add_argument("--trials", type=int, default=5)
    parser.add_argument("--server", type=os.path.abspath, default=SERVER, help="a script with the same flags")
    options = parser.parse_args()
    sets = [questions(WORK, random.randrange(10**9)) for _ in range(options.trials)]
    peers = {name: os.path.abspath(path) for name, _, path in (pair.partition("=") for pair in options.peers)}
    for client, command in ({"ours": COMMAND} | peers).items():
        ratios = [trial(client, command, subjects, options.server) for subjects in sets]
        each = ", ".join(f"{ratio:.3f}" for ratio in ratios)
        print(f"{client}: {statistics.mean(ratios):.3f}x the server's busy time ({each})", flush=True)
