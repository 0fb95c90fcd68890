"""LiveCodeBench: contest problems from LeetCode, AtCoder and Codeforces. `start_date` and `end_date` pick a window.

Prompt: the authors' own, zero-shot, in one user message
Metric: pass@1; pass@k with --repeats
Rule: the reply's last program passes every test in the sandbox, each within 6 s of CPU time
"""

from mmengine.config import read_base

with read_base():
    from ._livecodebench import livecodebench_entry

LCB_datasets = [livecodebench_entry("release_v6")]
