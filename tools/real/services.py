"""What real servers do with ordinary runs, and with prompts and replies that outgrow their context."""

from .lab import Lab
from .servers import llama_server


def check_gpqa_on_llama_server(lab: Lab) -> None:
    flags = ["--datasets", "gpqa", "--data-dir", lab.need("--data-dir"), "--num-prompts", 1, "--max-out-len", 4]
    with llama_server(lab) as url:
        run = lab.bench("--models", "vllm_api_general_chat", "--url", url, *flags)
    lab.expect(run.status == 0 and len(run.predictions()) == 1, "GPQA runs", run.output)
