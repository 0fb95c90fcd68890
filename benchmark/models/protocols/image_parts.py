"""A message's text and images, in the forms that services take."""

from __future__ import annotations

from typing import Any

from msgspec import structs

from ...core.images import Image, as_png
from ...core.messages import Message, Prompt, Text, as_messages, images_of


def without_webp(prompt: Prompt) -> Prompt:
    """llama.cpp cannot read it."""
    if not (pngs := {image: as_png(image) for image in images_of(prompt) if image.format == "webp"}):
        return prompt
    return [
        structs.replace(message, content=tuple(pngs.get(p, p) if isinstance(p, Image) else p for p in message.content))
        if isinstance(message.content, tuple)
        else message
        for message in as_messages(prompt)
    ]


def responses_content(message: Message) -> str | list[dict[str, Any]]:
    if isinstance(message.content, str) or message.role == "assistant":  # whose parts would need another type
        return message.text
    return [
        {"type": "input_text", "text": part.text}
        if isinstance(part, Text)
        else {"type": "input_image", "image_url": part.url(), "detail": part.detail or "auto"}
        for part in message.content
    ]


def with_anthropic_images(message: dict[str, Any]) -> dict[str, Any]:
    """`message` is in OpenAI's form."""
    if not isinstance(message["content"], list):
        return message
    return message | {"content": [_block(p["image_url"]["url"]) if "image_url" in p else p for p in message["content"]]}


def _block(url: str) -> dict[str, Any]:
    if not url.startswith("data:"):
        return {"type": "image", "source": {"type": "url", "url": url}}
    media_type, _, data = url.partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": media_type.removeprefix("data:"), "data": data}}
