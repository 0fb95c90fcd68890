"""Runs `ais_bench` against real model servers on this machine, and says which expectations held.

    micromamba create -y -p llama -c conda-forge 'llama.cpp=*=cpu*'
    micromamba create -y -p ollama -c conda-forge 'ollama=0.24.0=cpu*'
    hf download HuggingFaceTB/SmolLM2-135M-Instruct --include '*.json' --include '*.txt' \\
        --include model.safetensors --local-dir smol
    pip install gguf && python tools/make_gguf.py smol smol.gguf
    python tools/real_servers.py --llama-server llama/bin/llama-server --gguf smol.gguf \\
        --ollama ollama/bin/ollama --checkpoint smol --data-dir DATA [SCENARIO ...]

A scenario is a function `check_NAME(lab)` in a module of `tools/real/`. Name one as MODULE or MODULE.NAME. A scenario
whose program or model was not given is skipped. A module with flags of its own defines `add_arguments(parser)`.
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import real
from real.lab import Lab, Skipped

Scenario = Callable[[Lab], None]
SHARED_FLAGS = {
    "--llama-server": "llama.cpp's server program",
    "--gguf": "SmolLM2-135M-Instruct as a GGUF file",
    "--ollama": "the Ollama program",
    "--checkpoint": "the folder of SmolLM2-135M-Instruct",
    "--data-dir": "the folder of the benchmarks' files",
    "--keep": "a folder for the runs and the servers' logs; by default they are deleted",
}


def find_scenarios(parser: argparse.ArgumentParser) -> dict[str, Scenario]:
    scenarios = {}
    for found in pkgutil.iter_modules(real.__path__):
        for name, function in vars(importlib.import_module(f"real.{found.name}")).items():
            if name == "add_arguments":
                function(parser)
            elif name.startswith("check_"):
                scenarios[f"{found.name}.{name.removeprefix('check_')}"] = function
    return scenarios


def outcome(scenario: Scenario, lab: Lab) -> str:
    try:
        scenario(lab)
    except Skipped as reason:
        print(f"  skipped: {reason}")
        return "skipped"
    except Exception:
        traceback.print_exc()
        return "failed"
    return "failed" if lab.unmet else "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for flag, meaning in SHARED_FLAGS.items():
        parser.add_argument(flag, type=lambda given: Path(given).absolute(), help=meaning)
    scenarios = find_scenarios(parser)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=f"default: all of {', '.join(scenarios)}")
    flags = parser.parse_args()
    modules = {name: name.partition(".")[0] for name in scenarios}
    if unknown := set(flags.names) - {*modules, *modules.values()}:
        parser.error(f"no scenario {', '.join(sorted(unknown))}")
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name, scenario in scenarios.items():
            if not flags.names or {name, modules[name]} & set(flags.names):
                print(name, flush=True)
                outcomes[outcome(scenario, Lab(flags, (flags.keep or Path(scratch)) / name))] += 1
    print(", ".join(f"{count} {kind}" for kind, count in outcomes.items()))
    return 0 if outcomes["passed"] and not outcomes["failed"] else 1


if __name__ == "__main__":
    sys.exit(main())
