"""Generated prompts on a real server: their length in its tokens, and what happens beyond its context."""

from .lab import Lab
from .servers import llama_server

_CONTEXT, _BUDGET = 1024, 32


def check_needle_on_llama_server(lab: Lab) -> None:
    flags = ["--datasets", "needle", "--context-lengths", 512, _CONTEXT, 2048, "--max-out-len", 24, "--batch-size", 1]
    flags += ["--cfg-options", "datasets.depths=[0,50,100]", "datasets.samples=1"]
    with llama_server(lab, context=_CONTEXT) as url:
        run = lab.bench("--url", url, *flags, "--generation-kwargs", '{"temperature": 0}')
    lines = sorted(run.predictions(), key=lambda line: line["id"])
    within, beyond = lines[:6], lines[6:]
    found = sum(line["gold"] in line["prediction"] for line in within)
    lab.expect(run.status == 0 and found >= 5, f"it finds {found} of 6 needles within the context", run.output)
    spare = [
        length - _BUDGET - line["input_tokens"] for line, length in zip(within, [512] * 3 + [_CONTEXT] * 3, strict=True)
    ]
    lab.expect(all(0 <= tokens < 25 for tokens in spare), f"the prompts leave {spare} tokens of their room")
    lab.expect([line.get("rejected") for line in beyond] == ["context_length"] * 3, "beyond it, 3 are rejected", beyond)
