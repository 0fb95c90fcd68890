"""τ²-bench airline: an agent changes flight bookings for a simulated customer.

Prompt: the makers', with a second model as the customer (--user-url)
Metric: pass^1, and with --repeats pass^k
Rule: the makers' reward: the final database, and what the agent had to say
"""

from mmengine.config import read_base

with read_base():
    from ._tau2 import domain_entry

tau2_datasets = [domain_entry("airline")]
