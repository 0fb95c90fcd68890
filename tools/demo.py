"""Scores a small local model on the demo set. Further arguments go to `ais_bench`."""

import os
import sys

from environment import prepare

print(
    "The demo asks granite-4.0-350m 24 questions, on the CPU. The first run downloads PyTorch and other packages\n"
    "(about 0.4 GB) into .venv, and the model (0.7 GB) from the Hugging Face hub.",
    file=sys.stderr,
    flush=True,
)
command = prepare("hf") / "ais_bench"
os.execv(command, [command, "--models", "hf_demo", "--datasets", "demo", *sys.argv[1:]])
