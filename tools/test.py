"""Runs the tests. Further arguments go to pytest."""

import os
import subprocess
import sys

from environment import ROOT, prepare

python = prepare("hf", "ray", "text", "lm-eval", "modelscope", "mcp", "dev") / "python"
# BFCL's multi-turn classes. With its dependencies, the package would bring every vendor's SDK.
subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", "bfcl-eval==2026.3.23"], check=True)
os.chdir(ROOT)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start the command a thousand times
# More workers than cores, since many tests wait on a server's pauses.
workers = min(8, 2 * (os.cpu_count() or 1))
os.execv(python, [python, "-m", "pytest", "-q", f"--numprocesses={workers}", "--dist=loadgroup", *sys.argv[1:]])
