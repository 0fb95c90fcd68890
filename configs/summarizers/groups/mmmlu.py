"""`mmmlu` is the mean over languages."""

from ais_bench.benchmark.datasets import MMMLU_LANGUAGES

mmmlu_summary_groups = [dict(name="mmmlu", subsets=[f"mmmlu_{language.lower()}" for language in MMMLU_LANGUAGES])]
