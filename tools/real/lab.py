"""What a scenario works with: its flags, a folder, the command, and a record of what held."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class Skipped(Exception):
    """The scenario needs a program or a model that was not given."""


@dataclass
class Run:
    """One finished `ais_bench` command."""

    status: int
    output: str
    work_dir: Path

    def predictions(self) -> list[dict[str, Any]]:
        files = sorted(self.work_dir.glob("*/predictions/*/*.jsonl"))
        return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


class Lab:
    def __init__(self, flags: argparse.Namespace, folder: Path) -> None:
        self.flags, self.folder = flags, folder
        self.unmet: list[str] = []
        self._runs = 0
        folder.mkdir(parents=True, exist_ok=True)

    def need(self, flag: str) -> Any:
        """The value of a flag, such as `--gguf`. Without one, the scenario is skipped."""
        value = vars(self.flags)[flag.removeprefix("--").replace("-", "_")]
        if value is None:
            raise Skipped(f"it needs {flag}")
        return value

    def bench(self, *arguments: object, work_dir: Path | None = None) -> Run:
        """Run the command that is installed beside this Python, in a new work folder unless one is given."""
        self._runs += 1
        work_dir = work_dir or self.folder / f"run{self._runs}"
        command = [Path(sys.executable).with_name("ais_bench"), *arguments, "--work-dir", work_dir]
        done = subprocess.run(
            list(map(str, command)), cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        (self.folder / f"run{self._runs}.log").write_text(done.stdout)
        return Run(done.returncode, done.stdout, work_dir)

    def expect(self, holds: object, claim: str, evidence: object = "") -> None:
        """Print whether the claim holds. If not, the evidence is printed too, and the scenario fails at its end."""
        print(f"  {'ok' if holds else 'FAILED'}: {claim}", flush=True)
        if not holds:
            self.unmet.append(claim)
            print(evidence)
