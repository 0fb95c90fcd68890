"""`--mode check` on real builds: it passes the healthy ones, and names what is wrong with the others.

`--gguf` is the F16 build. `llama-quantize` must lie beside `--llama-server`.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from .lab import Lab, Run
from .servers import llama_server, ollama

_MOST_REQUESTS, _MOST_TOKENS = 200, 10_000
_CONTEXT = 1024
# With no reference, `fidelity` only records, and that would double the time.
_OF_ONE_SERVER = ("stopping", "reasoning", "streaming", "sampling", "tools", "json", "load", "context")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--healthy-runs", type=int, default=10, help="checks of each healthy server")
    parser.add_argument("--tools-gguf", type=lambda given: Path(given).absolute(), help="granite-4.0-350m as GGUF")


def _check(lab: Lab, *flags: object) -> tuple[Run, dict[str, Any], dict[str, dict[str, Any]]]:
    """The run, its summary, and its findings by name."""
    run = lab.bench("--mode", "check", "--models", "vllm_api_general_chat", *flags)
    files = list(run.work_dir.glob("*/summary/*.json"))
    if not files:
        raise RuntimeError(run.output)
    summary = json.loads(files[0].read_bytes())
    return run, summary, {each["name"]: each for each in summary["checks"]}


def _failed(findings: dict[str, dict[str, Any]]) -> list[str]:
    return [name for name, each in findings.items() if each["status"] == "fail"]


def _quantised(lab: Lab, kind: str) -> Path:
    path = lab.folder / f"{kind}.gguf"
    program = lab.need("--llama-server").with_name("llama-quantize")
    subprocess.run([program, lab.need("--gguf"), path, kind, "1"], check=True, capture_output=True)
    return path


def _expect_fidelity(lab: Lab, build: str, status: str, *flags: object) -> Run:
    run, summary, findings = _check(lab, "--checks", "fidelity", *flags)
    found = findings["fidelity"]
    lab.expect(found["status"] == status, f"{build}: {status}. {found['evidence']}", run.output)
    requests, tokens = (
        max(summary[side][key] for side in ("server", "reference")) for key in ("requests", "output_tokens")
    )
    lab.expect(requests <= _MOST_REQUESTS and tokens <= _MOST_TOKENS, f"it took {requests} requests, {tokens} tokens")
    return run


def check_fidelity(lab: Lab) -> None:
    with llama_server(lab, slots=4, context=_CONTEXT) as url:
        # Its noise floor is F16 under concurrency against F16 alone.
        reference = _expect_fidelity(lab, "F16 against itself", "pass", "--url", url, url)
    builds: dict[str, tuple[str, Path | None, list[object]]] = {
        "Q8_0": ("pass", _quantised(lab, "Q8_0"), []),
        "Q2_K": ("fail", _quantised(lab, "Q2_K"), []),
        "a q4_0 KV cache": ("fail", None, ["-fa", "on", "-ctk", "q4_0", "-ctv", "q4_0"]),
        "a wrong RoPE base": ("fail", None, ["--rope-freq-base", 10_000]),
        "a wrong template": ("fail", None, ["--no-jinja", "--chat-template", "zephyr"]),
    }
    for build, (status, gguf, flags) in builds.items():
        with llama_server(lab, *flags, gguf=gguf, context=_CONTEXT) as url:
            _expect_fidelity(lab, build, status, "--url", url, "--against", reference.work_dir)


def _expect_named(lab: Lab, url: str, check: str, words: str) -> None:
    run, _, findings = _check(lab, "--url", url, "--checks", "stopping", "sampling")
    evidence = findings[check]["evidence"]
    lab.expect(_failed(findings) == [check] and words in evidence, f"only {check} fails: {evidence}", run.output)


def check_settings(lab: Lab) -> None:
    gguf = _quantised(lab, "Q8_0")
    with llama_server(lab, "--repeat-penalty", 1.1, gguf=gguf) as url:
        _expect_named(lab, url, "sampling", "repeat penalty")
    with llama_server(lab, "--ignore-eos", gguf=gguf) as url:
        _expect_named(lab, url, "stopping", "end of turn")


def _expect_healthy(lab: Lab, url: str) -> None:
    seen: Counter[str] = Counter()
    for number in range(lab.flags.healthy_runs):
        run, summary, findings = _check(lab, "--url", url, "--checks", *_OF_ONE_SERVER)
        lab.expect(summary["complete"] and not _failed(findings), f"run {number + 1} has no failure", run.output)
        seen.update(f"{name} {each['status']}" for name, each in findings.items())
    print("  " + ", ".join(f"{outcome}: {count}" for outcome, count in seen.items()))


def check_healthy_llama_server(lab: Lab) -> None:
    with llama_server(lab, gguf=_quantised(lab, "Q8_0"), slots=4, context=_CONTEXT) as url:
        _expect_healthy(lab, url)


def check_healthy_ollama(lab: Lab) -> None:
    with ollama(lab, {"smol": _CONTEXT}, "repeat_penalty 1", gguf=_quantised(lab, "Q8_0")) as url:
        _expect_healthy(lab, url)


def check_stock_ollama(lab: Lab) -> None:
    with ollama(lab, {"smol": _CONTEXT}, gguf=_quantised(lab, "Q8_0")) as url:
        _expect_named(lab, url, "sampling", "repeat penalty")


def check_long_context(lab: Lab) -> None:
    with llama_server(lab, gguf=_quantised(lab, "Q8_0"), context=8192) as url:
        run, _, findings = _check(lab, "--url", url, "--checks", "context")
    lab.expect(run.status in (0, 3), f"a weak model is no fault: {findings['context']['evidence']}", run.output)


def check_tools(lab: Lab) -> None:
    with llama_server(lab, "--jinja", gguf=lab.need("--tools-gguf")) as url:
        run, _, findings = _check(lab, "--url", url, "--checks", "tools", "json")
    lab.expect(run.status == 0, " ".join(each["evidence"] for each in findings.values()), run.output)
