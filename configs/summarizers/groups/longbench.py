"""`longbench` is the mean over the paper's six categories, each the mean over its tasks."""

from ais_bench.benchmark.datasets import LONGBENCH_TASKS

longbench_summary_groups = [
    dict(name=f"longbench_{category}", subsets=[f"LongBench_{task}" for task in tasks])
    for category, tasks in LONGBENCH_TASKS.items()
]
longbench_summary_groups.append(dict(name="longbench", subsets=[group["name"] for group in longbench_summary_groups]))
