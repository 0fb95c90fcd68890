"""A released import path."""

from ..protocols.tgi import *  # noqa: F403
