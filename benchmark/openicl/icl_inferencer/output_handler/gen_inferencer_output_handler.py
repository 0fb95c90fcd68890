"""A released import path."""

from ....core.reexport import reexport

__getattr__ = reexport({"GenInferencerOutputHandler": "compat.exchange"})
