"""Counts how many of the installed lm-eval's tasks, groups and tags `--datasets lm_eval:NAME` accepts.

It resolves each name and applies our rules for refusing a task. It reads no data and builds no task, so a
task can still fail for want of its data or of a library.
"""

from collections import Counter

from ais_bench.benchmark.datasets.lm_eval.catalog import Expansion, read_yaml, refusal, shipped_index
from ais_bench.benchmark.errors import ConfigError


def main() -> None:
    configs = {name: read_yaml(file, False) for name, file in shipped_index().items() if isinstance(file, str)}
    tasks = {name: config for name, config in configs.items() if "group" not in config or "class" in config}
    verdicts = Counter(refusal(config, may_run_code=False) for config in tasks.values())
    print(f"{verdicts.pop(None):,} of {len(tasks):,} tasks are accepted.")
    for why, count in verdicts.most_common():
        print(f"  {count:,} are refused: {why}.")
    kinds = Counter(config.get("output_type", "generate_until") for config in tasks.values())
    print("  By kind: " + ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common()))
    collections, broken = [name for name in shipped_index() if name not in tasks], []
    for name in collections:
        try:
            Expansion(name)
        except ConfigError as error:
            broken.append(f"  {name}: {error}"[:160])
    print(f"{len(collections) - len(broken):,} of {len(collections):,} groups and tags resolve.", *broken, sep="\n")


if __name__ == "__main__":
    main()
