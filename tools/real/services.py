"""What real servers do with ordinary runs, and with prompts and replies that outgrow their context.

vLLM has no CPU build, but its front end runs without a GPU, and validates requests as the server does. For
--vllm-python, unpack `pip download --no-deps vllm==0.28.0` into a new environment, without its `.so` files. Install a
CPU build of torch 2.13.0 there, and vLLM's requirements but for the GPU libraries, numba and opencv.
"""

import argparse
import json
import threading
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .lab import Lab, Run
from .servers import direct, free_port, llama_server, ollama, serving

CHAT, TEXT = "vllm_api_general_chat", "vllm_api_general"
_VLLM_CONTEXT = 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vllm-python", type=lambda given: Path(given).absolute(), help="a Python that has vLLM")
    parser.add_argument("--record-errors", type=Path, metavar="FILE", help="add the real error replies to this file")


def _post(url: str, body: Any) -> tuple[int, bytes]:
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    try:
        with direct.open(request) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()


def _record(lab: Lab, name: str, url: str, body: Any) -> None:
    if path := lab.flags.record_errors:
        status, text = _post(url, body)
        recorded = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(recorded | {name: {"status": status, "body": text.decode()}}, indent=1) + "\n")


def _words(count: int) -> str:
    """About as many tokens."""
    return " ".join(["one", "two", "three", "four"][n % 4] for n in range(count))


def _chat(*sizes: int) -> list[dict[str, str]]:
    return [{"role": ("user", "assistant")[n % 2], "content": _words(size)} for n, size in enumerate(sizes)]


def _ask(lab: Lab, config: str, url: str, rows: list[dict[str, Any]], *flags: object) -> tuple[Run, list[Any]]:
    file = lab.folder / "questions.jsonl"
    file.write_text("".join(json.dumps(row | {"answer": "five"}) + "\n" for row in rows))
    run = lab.bench("--models", config, "--url", url, "--custom-dataset-path", file, "--batch-size", 1, *flags)
    return run, sorted(run.predictions(), key=lambda line: line["id"])


def _gpqa(lab: Lab, url: str, *named: str) -> None:
    flags = ["--datasets", "gpqa", "--data-dir", lab.need("--data-dir"), "--num-prompts", 2, "--max-out-len", 4]
    run = lab.bench("--models", CHAT, "--url", url, *named, *flags)
    lab.expect(run.status == 0 and len(run.predictions()) == 2, "GPQA runs", run.output)
    lab.expect("answered by `smol`" in run.output, "the summary names the model", run.output)


def check_llama_server(lab: Lab) -> None:
    with llama_server(lab) as url:
        _gpqa(lab, url)
    with llama_server(lab, context=256) as url:
        rows = [{"question": _words(size)} for size in (244, 300)]
        run, lines = _ask(lab, TEXT, url, rows, "--max-out-len", 64, "--generation-kwargs", '{"ignore_eos": true}')
        lab.expect(lines[0].get("cut_by_context") == 256, "a reply that the context cut is marked", lines[0])
        lab.expect(lines[1].get("rejected") == "context_length", "a prompt over the context is rejected", lines[1])
        _record(lab, "llama-server: prompt", f"{url}/v1/chat/completions", {"messages": _chat(300)})
    with llama_server(lab, context=512) as url:
        again = lab.bench("--reuse", "--url", url, work_dir=run.work_dir)
        whole = [line for line in again.predictions() if line.get("output_tokens") == 64]
        lab.expect(len(whole) == 1, "with more room, --reuse asks the cut reply again", again.output)


def check_ollama(lab: Lab) -> None:
    with ollama(lab, {"smol": 2048, "team/small": 128}) as url:
        small = ("--model-name", "team/small")
        _gpqa(lab, url, "--model-name", "smol")

        rows = [{"messages": chat} for chat in (_chat(20, 20, 20), _chat(60, 40, 60), _chat(200))]
        run, lines = _ask(lab, CHAT, url, rows, *small, "--max-out-len", 2, "--generation-kwargs", '{"top_k": 3}')
        rejected = [line.get("rejected") for line in lines]
        claim = "a chat that fits is answered; one that loses turns, or is cut, is rejected"
        lab.expect(rejected == [None, "context_length", "context_length"], claim, f"{rejected}\n{run.output}")
        lab.expect("ignores `top_k`" in run.output, "a dropped setting is named under any namespace", run.output)

        greedy = ("--generation-kwargs", '{"temperature": 0}')
        run, lines = _ask(lab, CHAT, url, [{"messages": _chat(116)}], *small, "--max-out-len", 12, *greedy)
        lab.expect(lines[0].get("cut_by_context") == 128, "a reply that outgrows the context is marked", lines[0])

        for config in (TEXT, "vllm_api_general_stream"):
            run, lines = _ask(lab, config, url, [{"question": _words(n)} for n in (8, 200)], *small, "--max-out-len", 2)
            size = len(lines[0]["origin_prompt"].split())
            lab.expect(lines[0]["input_tokens"] <= size + 5, f"{config} gets no chat template", lines[0])
            lab.expect(lines[1].get("rejected") == "context_length", "and its long prompt is rejected", lines[1])
        body = {"model": "team/small", "messages": _chat(60, 40, 60), "truncate": False}
        _record(lab, "ollama: prompt", f"{url}/api/chat", body)
        _record(lab, "ollama: model", f"{url}/v1/chat/completions", {"model": "nope", "messages": _chat(1)})


@contextmanager
def _answering(front_end: str, accepted: list[tuple[int, int]]) -> Iterator[str]:
    """Passes the front end's refusals on, and answers what it accepts. `accepted` gets each prompt's size and limit."""

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self._send(200, direct.open(front_end + self.path).read())

        def do_POST(self) -> None:
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, text = _post(f"{front_end}{self.path}/render", body)
            if status == 200:
                rendered = json.loads(text)
                rendered = rendered[0] if isinstance(rendered, list) else rendered
                accepted.append((len(rendered["token_ids"]), rendered["sampling_params"]["max_tokens"]))
                said = {"message": {"content": "five"}} if "messages" in body else {"text": "five"}
                usage = {"prompt_tokens": accepted[-1][0], "completion_tokens": 1}
                text = json.dumps({"choices": [said | {"finish_reason": "stop"}], "usage": usage}).encode()
            self._send(status, text)

        def _send(self, status: int, text: bytes) -> None:
            self.send_response(status)
            self.end_headers()
            self.wfile.write(text)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def check_vllm_front_end(lab: Lab) -> None:
    port = free_port()
    command = [
        lab.need("--vllm-python"),
        "-m",
        "vllm.entrypoints.cli.main",
        "launch",
        "render",
        lab.need("--checkpoint"),
    ]
    command += ["--served-model-name", "smol", "--max-model-len", _VLLM_CONTEXT, "--host", "127.0.0.1", "--port", port]
    env = dict.fromkeys(("HF_HUB_OFFLINE", "VLLM_NO_USAGE_STATS", "DO_NOT_TRACK", "OMP_NUM_THREADS"), "1")
    env |= {"VLLM_HOST_IP": "127.0.0.1", "VLLM_TARGET_DEVICE": "cpu"}
    accepted: list[tuple[int, int]] = []
    with serving(lab, command, port, env=env) as front_end, _answering(front_end, accepted) as url:
        for config, limit in ((CHAT, 512), (CHAT, _VLLM_CONTEXT), (TEXT, 4096)):
            accepted.clear()
            run, lines = _ask(lab, config, url, [{"question": _words(n)} for n in (600, 1100)], "--max-out-len", limit)
            filled = (
                run.status == 0
                and sum(accepted[-1]) == _VLLM_CONTEXT == lines[0]["input_tokens"] + lines[0]["max_out_len"]
            )
            lab.expect(filled, f"{config}, limit {limit}: a prompt that fits gets all the room", run.output)
            lab.expect(lines[-1].get("rejected") == "context_length", "and a longer one is rejected", lines[-1])
        flags = ("--recipe", "deepseek_r1_gpqa", "--data-dir", lab.need("--data-dir"), "--num-prompts", 2)
        run = lab.bench(*flags, "--url", url, "--max-out-len", _VLLM_CONTEXT)
        lowered = [line for line in run.predictions() if line.get("limit_lowered")]
        lab.expect(len(lowered) == 8, "the R1 recipe runs with a limit as large as the context", run.output)
        for name, size, limit in (
            ("sum", 600, 512),
            ("characters", 600, 1024),
            ("limit", 600, 4096),
            ("prompt", 1100, 1),
        ):
            body = {"model": "smol", "messages": _chat(size), "max_tokens": limit}
            _record(lab, f"vllm 0.28.0: {name}", f"{front_end}/v1/chat/completions/render", body)
