"""Large prompts and images are prepared in a thread, so that they hold up no other request."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

from ..core.errors import ConfigError
from ..core.messages import images_of
from ..models.base import Model
from ..openicl.prompter import Prompter

Result = TypeVar("Result")


@cache
def _thread() -> ThreadPoolExecutor:
    """Only one, so that samples keep their order, and users' templates need no locks."""
    return ThreadPoolExecutor(1, "prepare")


async def aside(work: Callable[..., Result], *arguments: Any) -> Result:
    return await asyncio.get_running_loop().run_in_executor(_thread(), work, *arguments)


def check_images(prompter: Prompter, model: Model) -> bool:
    """Whether any question shows an image. Raises if one cannot be read, or the model takes none."""
    found = False
    for position in range(len(prompter.reader.test) if prompter.template.may_show_images else 0):
        try:
            dialogue = prompter.dialogue(position, prompter.row(position))
        except ConfigError as error:
            raise ConfigError(f"Row {position + 1}: {error}") from None
        turns = () if isinstance(dialogue, str) else dialogue
        roles = {turn.message.role for turn in turns if turn.message and images_of([turn.message])}
        if roles & {"system", "assistant"}:
            raise ConfigError(f"Row {position + 1}: a system or assistant message has an image. Give it to the user.")
        found |= bool(roles)
    if found and not model.takes_images:
        raise ConfigError(
            f"Its questions have images, which {type(model).__name__} cannot send. "
            "Serve a vision model, and use a chat config such as vllm_api_general_chat."
        )
    return found
