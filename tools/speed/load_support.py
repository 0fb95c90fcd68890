"""What the drivers share: the server with known timing, the time that a command takes, and a load run by ours."""

import json
import resource
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("ais_bench"))
SERVER = Path(__file__).resolve().with_name("server.py")


@contextmanager
def yardstick(script, **settings):
    """Starts the server on loopback, and yields its URL."""
    flags = [f"--{name}={value}" for name, value in settings.items()]
    with subprocess.Popen([sys.executable, script, *flags], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}"
        finally:
            server.terminate()


def server_stats(url):
    with urllib.request.urlopen(f"{url}/stats") as reply:
        return json.load(reply)


def cpu_seconds():
    """Of the child processes that have ended."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command, folder, env=None):
    """Wall seconds, CPU seconds and the output."""
    began, cpu_before = time.perf_counter(), cpu_seconds()
    done = subprocess.run(list(map(str, command)), cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{(done.stdout + done.stderr)[-3000:]}")
    return time.perf_counter() - began, cpu_seconds() - cpu_before, done.stdout


def summary_in(work_dir):
    return json.loads(next(Path(work_dir).glob("*/summary/*.json")).read_text())


def load(url, *words, **flags):
    """The JSON summary of a load of synthetic prompts."""
    flags = {"url": url, "input_len": 32} | flags
    words += tuple(f"--{name.replace('_', '-')}={value}" for name, value in flags.items())
    with tempfile.TemporaryDirectory() as folder:
        command = [COMMAND, "-m", "perf", "--models", "vllm_api_stream_chat", "--datasets", "synthetic_gen"]
        done = subprocess.run([*command, "-w", folder, *words], capture_output=True, text=True)
        try:
            return summary_in(folder)
        except StopIteration:
            raise SystemExit(done.stderr) from None


def verdict(holds):
    return "ok" if holds else "MISSED"
