"""Meta templates: from a dialogue to the messages or the text that a model receives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, structs

from ..config.values import checked
from ..core.errors import ConfigError
from ..core.messages import TEMPLATE_ROLES, Message, Part, Prompt
from ..utils.prompt import Dialogue, Turn

_CHAT_DEFAULT = {
    "round": [{"role": "HUMAN"}, {"role": "BOT", "generate": True}],
    "reserved_roles": [{"role": "SYSTEM"}],
}


class _Role(Struct):
    role: str
    api_role: str | None = None
    begin: str = ""
    end: str = ""
    prompt: str = ""  # said in a round that has no turn of this role
    generate: bool = False


class _Meta(Struct):
    round: list[_Role]
    reserved_roles: list[_Role] = []
    begin: str | _Role = ""
    end: str = ""


class Formatter:
    def __init__(self, chat: bool, meta_template: dict[str, Any] | None = None) -> None:
        self.chat, self.plain = chat, not chat and not meta_template
        self.meta = checked(meta_template or _CHAT_DEFAULT, _Meta, "`meta_template`")
        self.roles = {role.role: role for role in (*self.meta.reserved_roles, *self.meta.round)}
        self.order = {role.role: position for position, role in enumerate(self.meta.round)}
        self.speaker = next((role for role in self.meta.round if role.generate), None)
        self.fills_rounds = not chat or any(role.prompt for role in self.meta.round)

    def format(self, dialogue: Dialogue, generate: bool = True) -> Prompt:
        """With `generate`, stop where the model takes over; without, render everything, to be scored."""
        if isinstance(dialogue, str):
            return dialogue
        if not self.chat and any(turn.message and turn.message.tool_calls for turn in dialogue):
            raise ConfigError("A prompt with tool calls needs a chat model, such as vllm_api_general_chat.")
        if self.plain:
            return "\n".join(turn.prompt for turn in dialogue if turn.prompt)
        if generate and self.speaker:
            dialogue = self._until_reply(dialogue)
        spoken = self._whole_rounds(dialogue, generate) if self.fills_rounds else dialogue
        return self._messages(spoken) if self.chat else self._text(spoken, generate)

    def _role(self, turn: Turn) -> _Role | None:
        if turn.role is None:
            return None
        if role := self.roles.get(turn.role) or self.roles.get(turn.fallback_role or ""):
            return role
        if self.chat and self.roles.keys() == {"HUMAN", "BOT", "SYSTEM"} and turn.role == "TOOL":
            return _Role("TOOL")
        raise ConfigError(
            f"The prompt has the role `{turn.role}`, but the model knows only {', '.join(self.roles)}. "
            "Give that turn a `fallback_role`, or add the role to the model's `meta_template`."
        )

    def _until_reply(self, turns: list[Turn]) -> list[Turn]:
        """Drops the `end` section, and the last round from the generating role on."""
        assert self.speaker
        last, first_unsaid = len(turns), self.order[self.speaker.role]
        while last and turns[last - 1].section == "end":
            last -= 1
        following = len(self.order)
        while last and turns[last - 1].section == "round":
            role = self._role(turns[last - 1])
            position = self.order.get(role.role, -1) if role else -1
            if not first_unsaid <= position < following:
                break
            last, following = last - 1, position
        return turns[:last]

    def _whole_rounds(self, turns: list[Turn], generate: bool) -> Iterator[Turn]:
        """Each round has every role of the meta template; the absent ones say their default."""
        due = 0  # the position in the meta round that comes next

        def fill(until: int) -> Iterator[Turn]:
            return (Turn(role.role, role.prompt) for role in self.meta.round[due:until])

        for turn in turns:
            role = self._role(turn) if turn.section in ("round", "example") else None
            position = self.order.get(role.role) if role else None
            if due and (position is None or position < due):
                yield from fill(len(self.order))
                due = 0
            if position is not None:
                yield from fill(position)
                due = position + 1
            yield turn
        if due:
            yield from fill(self.order[self.speaker.role] if generate and self.speaker else len(self.order))

    def _content(self, turn: Turn, role: _Role | None) -> str:
        if role is None:
            return turn.prompt
        return (
            (role.begin if turn.begin is None else turn.begin)
            + turn.prompt
            + (role.end if turn.end is None else turn.end)
        )

    def _messages(self, turns: Iterable[Turn]) -> list[Message]:
        """A template's turns of one role become one message. A row's own messages stay as they are."""
        messages: list[Message] = []
        if isinstance(opening := self.meta.begin, _Role):
            messages.append(Message.said_by(opening.api_role or opening.role, opening.prompt))
        elif opening:
            messages.append(Message("user", opening))
        last_name = None
        if messages:
            last_name = messages[0].role_name or TEMPLATE_ROLES[messages[0].role]
        for turn in turns:
            role = self._role(turn)
            name = (role.api_role or role.role) if role else "HUMAN"  # a bare string is the user's
            content = self._content(turn, role)
            if turn.message:
                messages.append(_as_given(turn, turn.message, Message.said_by(name, content)))
                last_name = None
            elif not content and (self.fills_rounds or role is None):
                continue
            elif name == last_name:
                messages[-1] = structs.replace(messages[-1], content=f"{messages[-1].text}\n{content}")
            else:
                messages.append(Message.said_by(name, content))
                last_name = name
        return messages

    def _text(self, turns: Iterable[Turn], generate: bool) -> str:
        opening = self.meta.begin
        pieces = [opening if isinstance(opening, str) else opening.begin + opening.prompt + opening.end]
        pieces += [self._content(turn, self._role(turn)) for turn in turns]
        pieces.append(self.speaker.begin if generate and self.speaker else self.meta.end)
        return "".join(pieces)


def _as_given(turn: Turn, given: Message, shaped: Message) -> Message:
    """A row's message, changed only where the meta template gives it another role or wraps its text."""
    if shaped.role != given.role or shaped.role_name:
        given = structs.replace(given, role=shaped.role, role_name=shaped.role_name)
    return given if shaped.text == turn.prompt else structs.replace(given, content=_rewrapped(turn, shaped.text))


def _rewrapped(turn: Turn, wrapped: str) -> str | tuple[Part, ...]:
    """A message's images stay between what the meta template puts around its text."""
    if not turn.message or isinstance(turn.message.content, str):
        return wrapped
    begin, _, end = wrapped.partition(turn.prompt) if turn.prompt else (wrapped, "", "")
    return (*Message("user", begin).parts, *turn.message.content, *Message("user", end).parts)
