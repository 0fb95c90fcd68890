"""A released import path."""

from .core.registry import *  # noqa: F403
