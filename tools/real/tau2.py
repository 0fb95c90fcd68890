"""Replays τ²-bench's recorded episodes through the command, on the makers' own tools and rewards."""

import argparse
import gzip
import json
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .lab import Lab


def add_arguments(parser: argparse.ArgumentParser) -> None:
    meaning = "the ais_bench command of an environment that has the makers' tau2"
    parser.add_argument("--tau2-command", type=lambda given: Path(given).absolute(), help=meaning)


class _Replay(BaseHTTPRequestHandler):
    """Plays both sides. One episode runs at a time, so requests come in the recording's order."""

    def do_POST(self) -> None:
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        said = next(self.server.due)
        assert said["role"] == asked["model"], "the other side was due to speak"
        calls = [
            {"id": call["id"], "function": {"name": call["name"], "arguments": json.dumps(call["arguments"])}}
            for call in said["tool_calls"] or ()
        ]
        message = {"content": said["content"] or "", "tool_calls": calls}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    def log_message(self, *_: Any) -> None:
        pass


def _lines(folder: Path, kind: str) -> list[dict[str, Any]]:
    (file,) = folder.glob(f"outputs/default/*/{kind}/*/tau2_*.jsonl")
    return sorted(map(json.loads, file.read_bytes().splitlines()), key=lambda line: line["id"])


def _run(lab: Lab, folder: Path, domain: str, episodes: list[dict[str, Any]]) -> str:
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Replay)
    server.due = (said for episode in episodes for said in episode["messages"][1:] if said["role"] != "tool")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}"
    words = f"--models vllm_api_general_chat --url {url} --model-name assistant --user-url {url} --user-model-name user"
    words += f" --datasets tau2_{domain} --data-dir . --cfg-options datasets.0.infer_cfg.inferencer.max_episodes=1"
    done = subprocess.run([lab.need("--tau2-command"), *words.split()], cwd=folder, capture_output=True, text=True)
    server.shutdown()
    return done.stdout + done.stderr


def check_recorded_episodes(lab: Lab) -> None:
    data = lab.need("--data-dir")
    for file in sorted(data.glob("recorded/tau2/*.json.gz")):
        recording = json.loads(gzip.decompress(file.read_bytes()))
        model, domain = file.name.split("_")[:2]
        folder, episodes = lab.folder / f"{model}_{domain}", recording["simulations"]
        shutil.copytree(data / "tau2", folder / "tau2", ignore=shutil.ignore_patterns("*tasks.json*"))
        # The benchmark has mended some tasks since, so the recording's own are used.
        tasks = {task["id"]: task for task in recording["tasks"]}
        own = [tasks[episode["task_id"]] for episode in episodes]
        (folder / f"tau2/domains/{domain}/tasks.json").write_text(json.dumps(own))
        output = _run(lab, folder, domain, episodes)
        passed = [grade["outcome"] == "correct" for grade in _lines(folder, "grades")]
        labels = [episode["reward_info"]["reward"] == 1 for episode in episodes]
        lab.expect(passed == labels, f"{model} on {domain}: {sum(passed)} of {len(passed)}, each as labelled", output)
        ours, theirs = (
            [said.get("content", "") for each in side for said in each["messages"] if said["role"] == "tool"]
            for side in (_lines(folder, "predictions"), episodes)
        )
        lab.expect(ours == theirs, f"all {len(theirs)} tool results are the recorded ones")
