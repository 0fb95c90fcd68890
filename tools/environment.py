"""A virtual environment in the checkout, for tools/demo.py and tools/test.py. Needs only the standard library."""

import hashlib
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / ".venv"
CONSTRAINTS = ROOT / "requirements/constraints.txt"
CPU_TORCH = "https://download.pytorch.org/whl/cpu"


def install_cpu_torch(pip: list) -> None:
    """On Linux, PyPI's torch brings several GB of CUDA libraries. Whoever has set pip's sources keeps them."""
    settings = subprocess.run([*pip, "config", "list"], capture_output=True, text=True).stdout
    if sys.platform == "linux" and "index-url" not in settings and "find-links" not in settings:
        # If this fails, the installation that follows takes PyPI's build.
        subprocess.call([*pip, "install", "--no-deps", "--retries=1", "-c", CONSTRAINTS, "-i", CPU_TORCH, "torch"])


def prepare(*extras: str) -> Path:
    """Install the project with these extras, unless that has been done. Returns the folder of its commands."""
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("ais_bench needs Python 3.10 or later.")
    sources = [ROOT / "setup.py", *sorted((ROOT / "requirements").iterdir())]
    state = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    commands, marks = FOLDER / "bin", [FOLDER / f".installed-{extra}" for extra in extras]
    if all(mark.is_file() and mark.read_text() == state for mark in marks):
        return commands
    print(f"Installing into {FOLDER}. This is done once.", file=sys.stderr, flush=True)
    if not (commands / "pip").exists():
        venv.create(FOLDER, with_pip=True, symlinks=True)
    pip = [commands / "python", "-m", "pip"]
    install_cpu_torch(pip)
    if subprocess.call([*pip, "install", "-c", CONSTRAINTS, "-e", f".[{','.join(extras)}]"], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    for mark in marks:
        mark.write_text(state)
    return commands
