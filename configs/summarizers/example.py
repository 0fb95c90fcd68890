"""The default: every dataset, then the groups of the shipped benchmarks that ran."""

summarizer = dict(attr="accuracy", benchmark_groups=True, summary_groups=[])
