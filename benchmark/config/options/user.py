"""The options for the model that plays the user."""

from __future__ import annotations

from dataclasses import dataclass

from .flag import flag


@dataclass(frozen=True)
class SimulatedUser:
    """The simulated user, for datasets that have one"""

    user_url: str | None = flag("the user model's server", metavar="URL")
    user_model_name: str | None = flag("the user model's served name", metavar="NAME")
    user_api_key: str | None = flag("the user model's key", metavar="KEY")
    user_model: str | None = flag("a model config to play the user with", metavar="NAME")
