"""The default: every dataset, then the groups of the shipped benchmarks."""

from ais_bench.benchmark.config.catalog import shipped_root

summarizer = dict(attr="accuracy", summary_groups=[])
for name in sorted(file.stem for file in shipped_root().glob("summarizers/groups/[!_]*.py")):
    groups = f"{name}_summary_groups"
    config = __import__(f"ais_bench.benchmark.configs.summarizers.groups.{name}", fromlist=[groups])
    summarizer["summary_groups"] += getattr(config, groups)
