"""A released import path."""

from ..protocols.triton import *  # noqa: F403
