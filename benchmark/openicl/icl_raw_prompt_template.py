"""OpenCompass's template of plain chat messages."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.messages import TEMPLATE_ROLES, from_openai
from ..core.registry import ICL_PROMPT_TEMPLATES
from ..utils.prompt import Dialogue, Section, Turn
from .icl_prompt_template import BasePromptTemplate, TextTemplate


def message_turn(given: Any, section: Section = "round") -> Turn:
    """The turn for a message in OpenAI's form."""
    try:
        message = from_openai(given)
    except ValueError as error:
        raise ConfigError(str(error)) from None
    fallback = "HUMAN" if message.role == "system" else None
    return Turn(TEMPLATE_ROLES[message.role], message.text, section, fallback, message=message)


@ICL_PROMPT_TEMPLATES.register_module()
class RawPromptTemplate(BasePromptTemplate):
    """An item is a message, `{"expand_column": name}` for a column of messages, or the bare `ice_token`."""

    hides_gold = False

    def __init__(self, messages: Sequence[Any], format_variables: bool = True, ice_token: str = "</E>") -> None:
        if not isinstance(messages, (list, tuple)) or not messages:
            raise ConfigError("RawPromptTemplate needs `messages`: a list of dict(role=..., content=...).")
        self.messages, self.ice_token = messages, ice_token
        self.takes_examples = ice_token in messages
        self.may_show_images = any(
            not isinstance(item, str) and not isinstance(item.get("content"), str) for item in messages
        )
        written = (item for item in messages if not isinstance(item, str) and "expand_column" not in item)
        contents = {message_turn(message).prompt for message in written}
        self._texts = {content: TextTemplate(content) for content in contents if format_variables}
        if self._texts and not self.may_show_images:  # otherwise a row may also show through a column of messages
            self.columns = frozenset(name for text in self._texts.values() for name in text.columns)
            self.placeholders = frozenset(name for text in self._texts.values() for name in text.placeholders)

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
                text = self._texts.get(content) if isinstance(content := item.get("content"), str) else None
                turn = message_turn({**item, "content": text.fill(row)} if text else item, "example")
                # As in any template, plain turns of one role are joined.
                plain = item.keys() == {"role", "content"} and isinstance(content, str)
                turns.append(structs.replace(turn, message=None) if plain else turn)
        return turns
