"""τ²-bench: an agent serves a simulated customer, by a policy and with tools."""

# ruff: noqa: F401
from .data import CARD, Tau2Dataset, Tau2Evaluator
from .domain import Tau2Domain, Tau2World
from .inferencer import Tau2Inferencer
