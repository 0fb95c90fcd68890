"""Messages, and the two forms that they take outside the program: on the wire, and in a run folder."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal

import msgspec
from msgspec import Struct

from .images import Image as Image
from .images import image_of

# Plain data. A config or a service decides what is inside.
Json = bool | int | float | str | list[Any] | dict[str, Any] | None
Role = Literal["system", "user", "assistant", "tool"]

# The names that templates and stored prompts give the roles.
TEMPLATE_ROLES: dict[Role, str] = {"system": "SYSTEM", "user": "HUMAN", "assistant": "BOT", "tool": "TOOL"}
_ROLE_OF_NAME: dict[str, Role] = {name: role for role, theirs in TEMPLATE_ROLES.items() for name in (role, theirs)}
_ROLE_OF_NAME["developer"] = "system"


class Text(Struct, frozen=True, tag="text"):
    text: str


Part = Text | Image


class ToolCall(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may be malformed
    raw: dict[str, Any] | None = None  # further fields, which the service wants back unchanged


class Message(Struct, frozen=True, omit_defaults=True):
    role: Role
    content: str | tuple[Part, ...] = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    raw: dict[str, Any] | None = None  # further fields, which the service wants back unchanged, such as a signature
    role_name: str | None = None  # sent in place of `role`, where a config or a row gives it a name of its own
    is_error: bool = False  # of a tool's result

    @classmethod
    def said_by(cls, name: str, content: str) -> Message:
        """A message whose role is named as in a template."""
        role = _ROLE_OF_NAME.get(name, "user")
        return cls(role, content, role_name=None if name == TEMPLATE_ROLES[role] else name)

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "".join(part.text for part in self.content if isinstance(part, Text))

    @property
    def parts(self) -> tuple[Part, ...]:
        if isinstance(self.content, str):
            return (Text(self.content),) if self.content else ()
        return self.content


Prompt = str | list[Message]  # a plain text is continued by a base model, and is a chat model's one user message


def as_messages(prompt: Prompt) -> list[Message]:
    return [Message("user", prompt)] if isinstance(prompt, str) else prompt


def prompt_text(prompt: Prompt) -> str:
    return prompt if isinstance(prompt, str) else " ".join(message.text for message in prompt)


def text_size(prompt: Prompt) -> int:
    """In characters."""
    return len(prompt) if isinstance(prompt, str) else sum([len(message.text) for message in _messages_in(prompt)])


def images_of(prompt: Prompt) -> list[Image]:
    mixed = [message.content for message in _messages_in(prompt) if isinstance(message.content, tuple)]
    return [part for parts in mixed for part in parts if isinstance(part, Image)]


def _messages_in(prompt: object) -> list[Message]:
    """A user's own inferencer may give their own model any value as a prompt."""
    return prompt if isinstance(prompt, list) and prompt and isinstance(prompt[0], Message) else []


def stored_prompt(prompt: Prompt) -> Json:
    """The form in `origin_prompt` and in fingerprints, which must never change for a prompt of text alone."""
    if isinstance(prompt, str):
        return prompt
    stored = []
    for message in prompt:
        content = message.content if isinstance(message.content, str) else list(map(_stored_part, message.content))
        fields: dict[str, Any] = {"role": message.role_name or TEMPLATE_ROLES[message.role], "prompt": content}
        stored.append(fields | _further_fields(message))
    return stored


def _stored_part(part: Part) -> dict[str, str]:
    return {"type": "text", "text": part.text} if isinstance(part, Text) else part.stored()


def openai_messages(prompt: Prompt) -> list[dict[str, Any]]:
    """The form that OpenAI-style servers and chat templates take."""
    return [
        {
            "role": message.role_name or message.role,
            "content": message.content
            if isinstance(message.content, str)
            else list(map(_openai_part, message.content)),
            **_further_fields(message),
        }
        for message in as_messages(prompt)
    ]


def _openai_part(part: Part) -> dict[str, Any]:
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "image_url", "image_url": {"url": part.url(), **({"detail": part.detail} if part.detail else {})}}


def _further_fields(message: Message) -> dict[str, Any]:
    fields = dict(message.raw or ())
    if message.tool_calls:
        fields["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            | (call.raw or {})
            for call in message.tool_calls
        ]
    if message.tool_call_id is not None:
        fields["tool_call_id"] = message.tool_call_id
    return fields


def from_openai(given: Any) -> Message:
    """A message in OpenAI's form, with every field kept. Raises `ValueError` if it is not one."""
    rest = dict(given) if isinstance(given, Mapping) else {}
    # A table gives each message every column, the unused ones as null.
    rest = {name: value for name, value in rest.items() if value is not None}
    name, content, calls = rest.pop("role", None), rest.pop("content", None), rest.pop("tool_calls", ())
    if not (isinstance(name, str) and name.islower() and name in _ROLE_OF_NAME):
        raise ValueError(f"A message needs a `role`: {', '.join(TEMPLATE_ROLES)}.")
    if content is None and calls:
        content, rest["content"] = "", None
    if isinstance(content, list) and content:
        content = tuple(map(_part_from_openai, content))
    elif not isinstance(content, str):
        raise ValueError("A message needs text as its `content`, or else `tool_calls`.")
    role, call_id = _ROLE_OF_NAME[name], rest.pop("tool_call_id", None)
    tool_calls = tuple(map(tool_call_from_openai, calls))
    return Message(role, content, "", tool_calls, call_id, rest or None, None if name == role else name)


def _part_from_openai(given: Any) -> Part:
    if isinstance(given, Mapping) and (image := given.get("image_url")):
        detail = image.get("detail") if isinstance(image, Mapping) else None
        return msgspec.structs.replace(image_of(image), detail=detail)
    if isinstance(given, Mapping) and isinstance(given.get("text"), str):
        return Text(given["text"])
    raise ValueError("Each part of a message's `content` needs a `text` or an `image_url`.")


def tool_call_from_openai(given: Any) -> ToolCall:
    if not (isinstance(given, Mapping) and isinstance(given.get("function"), Mapping)):
        raise ValueError("A tool call needs a `function`, with its `name` and `arguments`.")
    arguments = given["function"].get("arguments")
    text = arguments or "" if isinstance(arguments, str | None) else msgspec.json.encode(arguments).decode()
    raw = {name: value for name, value in given.items() if name not in ("id", "type", "function", "index")}
    return ToolCall(str(given.get("id") or ""), str(given["function"].get("name") or ""), text, raw or None)
