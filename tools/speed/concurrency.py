"""Times `batch_size="auto"` against fixed sizes, on a server with a known number of slots.

    python tools/speed/concurrency.py

Each run is about a minute of the server's work. The server only sleeps, so all run at the same time.
"""

import argparse
import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from load_support import COMMAND, SERVER, server_stats, yardstick

MEAN_SECONDS = 0.74  # of a reply with these settings
SETTINGS = dict(tokens=100, spread=1, itl=0.005)


def run(script, slots, batch_size, seconds):
    with tempfile.TemporaryDirectory() as folder, yardstick(script, slots=slots, **SETTINGS) as url:
        rows = (
            dict(question=f"{n} <<B>>", A="a", B="b", answer="B") for n in range(int(seconds * slots / MEAN_SECONDS))
        )
        Path(folder, "q.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        words = ["--models", "vllm_api_general_chat", "--custom-dataset-path", "q.jsonl", "--url", url]
        began = time.perf_counter()
        subprocess.run([COMMAND, *words, f"--batch-size={batch_size}"], cwd=folder, capture_output=True, check=True)
        return time.perf_counter() - began, server_stats(url)["peak_in_flight"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with ThreadPoolExecutor(9) as pool:
        runs = {}
        for slots in (8, 64, 256):
            for size in ("auto", slots, 2 * slots):
                runs[slots, size] = pool.submit(run, SERVER, slots, size, options.seconds)
                time.sleep(1.5)  # so that they do not compete while they start
    for slots in (8, 64, 256):
        (wall, peak), best = runs[slots, "auto"].result(), min(runs[slots, n * slots].result()[0] for n in (1, 2))
        print(
            f"{slots:3} slots: auto {wall:.1f} s, best fixed {best:.1f} s ({wall / best:.3f}x); peak in flight {peak}"
        )
