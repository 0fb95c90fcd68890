"""τ²-bench telecom: an agent guides the repair of a phone for a simulated customer.

Prompt: the makers', with a second model as the customer (--user-url)
Metric: pass^1, and with --repeats pass^k
Rule: the makers' reward: checks of the final state, and some required actions
"""

from mmengine.config import read_base

with read_base():
    from ._tau2 import domain_entry

tau2_datasets = [domain_entry("telecom")]
