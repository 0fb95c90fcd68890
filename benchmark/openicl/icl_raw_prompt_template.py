"""OpenCompass's template of plain chat messages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.errors import ConfigError
from ..core.records import Row
from ..core.registry import ICL_PROMPT_TEMPLATES
from ..utils.prompt import Dialogue, Section, Turn
from .icl_prompt_template import BasePromptTemplate, Text

_ROLES = {"system": "SYSTEM", "user": "HUMAN", "assistant": "BOT", "tool": "TOOL"}


def message_turn(message: Any, section: Section = "round") -> Turn:
    role, content = (message.get("role"), message.get("content")) if isinstance(message, Mapping) else (None, None)
    if role not in _ROLES or not isinstance(content, str):
        raise ConfigError(f"A message needs a `role` ({', '.join(_ROLES)}) and a string as its `content`.")
    return Turn(_ROLES[role], content, section, "HUMAN" if role == "system" else None)


@ICL_PROMPT_TEMPLATES.register_module()
class RawPromptTemplate(BasePromptTemplate):
    """An item is a message, `{"expand_column": name}` for a column of messages, or the bare `ice_token`."""

    hides_gold = False

    def __init__(self, messages: Sequence[Any], format_variables: bool = True, ice_token: str = "</E>") -> None:
        if not isinstance(messages, (list, tuple)) or not messages:
            raise ConfigError("RawPromptTemplate needs `messages`: a list of dict(role=..., content=...).")
        self.messages, self.ice_token = messages, ice_token
        self.takes_examples = ice_token in messages
        written = (item for item in messages if not isinstance(item, str) and "expand_column" not in item)
        contents = {message_turn(message).prompt for message in written}
        self._texts = {content: Text(content) for content in contents if format_variables}

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        # As examples, the turns are all sent: a closing `assistant` message is not cut off as the reply.
        turns: list[Turn] = []
        for item in self.messages:
            if isinstance(item, str):
                if item == self.ice_token and examples:
                    turns += [Turn(None, examples, "example")] if isinstance(examples, str) else examples
            elif column := item.get("expand_column"):
                if not isinstance(row.get(column), list):
                    raise ConfigError(f"`expand_column` names `{column}`, which is not a column of message lists.")
                turns += [message_turn(message, "example") for message in row[column]]
            else:
                text = self._texts.get(item["content"])
                turns.append(message_turn({**item, "content": text.fill(row)} if text else item, "example"))
        return turns
