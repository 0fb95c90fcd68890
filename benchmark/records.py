"""A released import path."""

from .core.records import *  # noqa: F403
