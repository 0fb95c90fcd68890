"""AISBench's template for questions with images."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import structs

from ..core.errors import ConfigError, check_keys
from ..core.grades import Row
from ..core.images import image_of
from ..core.messages import Message, Part, Text
from ..core.registry import ICL_PROMPT_TEMPLATES
from ..utils.prompt import Dialogue
from .icl_image_template import MARK
from .icl_prompt_template import PromptTemplate, TextTemplate

_SEGMENT = re.compile(r"<AIS_(TEXT|IMAGE|VIDEO|AUDIO)_START>(.*?)(?:<AIS_CONTENT_TAG>|\Z)", re.DOTALL)
_HERE = "\0"  # stands for the parts, until the rest of the dialogue is filled in


@ICL_PROMPT_TEMPLATES.register_module()
class MMPromptTemplate(PromptTemplate):
    """A turn with `prompt_mm` shows the row's `content`. Local images go as base64, whichever URL it writes for them.

    `content` is either in AISBench's tagged segments, or plain text that marks the row's `images` as `<image N>`.
    """

    may_show_images = True

    def __init__(self, template: Any, ice_token: str | None = None, sep_token: str | None = None) -> None:
        turns = template.get("round") or () if isinstance(template, Mapping) else ()
        forms = [turn["prompt_mm"] for turn in turns if isinstance(turn, Mapping) and "prompt_mm" in turn]
        if len(forms) != 1 or not isinstance(forms[0], Mapping):
            raise ConfigError(
                "MMPromptTemplate needs one turn in `round` with `prompt_mm`: a dict of `text` and `image`."
            )
        check_keys(forms[0], ("text", "image", "video", "audio"), "`prompt_mm`")
        self._text = TextTemplate(forms[0].get("text", {}).get("text", "{question}"))
        url = forms[0].get("image", {}).get("image_url") or "{image}"
        self._url = TextTemplate(url.get("url", "{image}") if isinstance(url, Mapping) else url)
        self._detail = url.get("detail") if isinstance(url, Mapping) else None
        plain = [{"role": turn.get("role"), "prompt": _HERE} if "prompt_mm" in turn else turn for turn in turns]
        super().__init__({**template, "round": plain}, ice_token, sep_token)
        self.columns = self.columns | {"content"}

    def render(self, row: Row, examples: Dialogue = "", label: Any = None) -> Dialogue:
        return self._with_parts(super().render(row, examples, label), row)

    def render_example(self, row: Row, label: Any = None) -> Dialogue:
        return self._with_parts(super().render_example(row, label), row)

    def _with_parts(self, turns: Dialogue, row: Row) -> Dialogue:
        assert not isinstance(turns, str)
        parts = tuple(self._parts(row))
        message = Message("user", parts)
        if all(isinstance(part, Text) for part in parts):
            message = Message("user", message.text)
        return [structs.replace(t, prompt=message.text, message=message) if t.prompt == _HERE else t for t in turns]

    def _parts(self, row: Row) -> Iterator[Part]:
        for kind, value in self._segments(row):
            if kind == "TEXT":
                yield Text(self._text.fill(row | {"question": value}))
            elif kind == "IMAGE":
                yield structs.replace(image_of(value), detail=self._detail)
            else:
                raise ConfigError(f"It has {kind.lower()}, and only text and images can be sent.")

    def _segments(self, row: Row) -> list[tuple[str, Any]]:
        if not isinstance(content := row.get("content"), str):
            raise ConfigError("MMPromptTemplate needs a text column `content`.")
        if "images" not in row:
            tagged = _SEGMENT.findall(content) or [("TEXT", content)]
            return [(kind, self._url.fill({"image": text}) if kind == "IMAGE" else text) for kind, text in tagged]
        images = {str(number): image for number, image in enumerate(row["images"], 1) if image}
        pieces = MARK.split(content)  # texts, and between them the numbers of images
        unmarked = [("IMAGE", image) for number, image in images.items() if number not in pieces[1::2]]
        marked = [("IMAGE", images.get(text)) if place % 2 else ("TEXT", text) for place, text in enumerate(pieces)]
        return unmarked + [(kind, value) for kind, value in marked if value and value.strip()]
