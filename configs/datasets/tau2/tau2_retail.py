"""τ²-bench retail: an agent changes and returns orders for a simulated customer.

Prompt: the makers', with a second model as the customer (--user-url)
Metric: pass^1, and with --repeats pass^k
Rule: the makers' reward: the final database, and a judge's assertions
"""

from mmengine.config import read_base

with read_base():
    from ._tau2 import domain_entry

tau2_datasets = [domain_entry("retail", judged=True)]
