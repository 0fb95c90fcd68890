"""A released import path."""

from ..protocols.mindie import *  # noqa: F403
