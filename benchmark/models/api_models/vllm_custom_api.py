"""A released import path."""

from ..protocols.openai_compatible import *  # noqa: F403
