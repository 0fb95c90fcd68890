"""A released import path."""

from ..core.reexport import reexport

__getattr__ = reexport({"Output": "compat.output", "RequestOutput": "compat.output"})
