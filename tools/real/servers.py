"""Starts real servers on loopback, with one thread each, and stops them again."""

import os
import signal
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from .lab import Lab

_START_SECONDS = 600
_CHAT_TEMPLATE = """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # opens a URL without any proxy


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def serving(
    lab: Lab, command: Sequence[object], port: int, health: str = "/health", env: Mapping[str, str] | None = None
) -> Iterator[str]:
    """Run any server, and yield its URL once `health` answers."""
    url, log = f"http://127.0.0.1:{port}", lab.folder / f"server{port}.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | dict(env or {}),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + _START_SECONDS
        while not _answers(url + health):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.2)
        yield url
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)  # with the processes that hold its models
        server.wait()


def _answers(url: str) -> bool:
    try:
        direct.open(url, timeout=5).close()
    except OSError:
        return False
    return True


@contextmanager
def llama_server(
    lab: Lab, *arguments: object, gguf: Path | None = None, context: int = 2048, slots: int = 1, name: str = "smol"
) -> Iterator[str]:
    """llama.cpp, with `context` tokens for each of its slots. `arguments` are further flags of its own."""
    port = free_port()
    command = [lab.need("--llama-server"), "-m", gguf or lab.need("--gguf"), "--alias", name, "-t", 1]
    command += ["--host", "127.0.0.1", "--port", port, "-c", context * slots, "-np", slots, *arguments]
    with serving(lab, command, port) as url:
        yield url


@contextmanager
def ollama(lab: Lab, contexts: Mapping[str, int], *parameters: str, gguf: Path | None = None) -> Iterator[str]:
    """Ollama, serving the checkpoint or `gguf` under each name in `contexts`, with that many tokens of context."""
    program, source, port = lab.need("--ollama"), gguf or lab.need("--checkpoint"), free_port()
    home = lab.folder / "ollama"
    home.mkdir(exist_ok=True)
    env = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": f"127.0.0.1:{port}"}
    env["OLLAMA_NO_CLOUD"] = "1"
    with serving(lab, [program, "serve"], port, "/api/version", env) as url:
        for name, context in contexts.items():
            lines = [f"FROM {source}", f'TEMPLATE """{_CHAT_TEMPLATE}"""', "PARAMETER stop <|im_end|>"]
            lines += ["PARAMETER num_thread 1", f"PARAMETER num_ctx {context}"]
            lines += [f"PARAMETER {each}" for each in parameters]
            (home / "Modelfile").write_text("\n".join(lines))
            create = [program, "create", name, "-f", home / "Modelfile"]
            subprocess.run(create, env=os.environ | env, check=True, capture_output=True)
            source = name  # converted once
        yield url
