"""The special tokens of chat templates, as they look when they reach a reply."""

from __future__ import annotations

import re

_END_OF_TURN = re.compile(
    r"<[|｜](?:im_end|eot_id|eom_id|eot|end|return|user|endoftext|end_of_text|END_OF_TURN_TOKEN|end▁of▁sentence)[|｜]>"
    r"|</s>|<eos>|<end_of_turn>|<turn\|>"
)
_OTHER = re.compile(r"<[|｜](?!\w+_of_box)[\w▁]{1,40}[|｜]>|<start_of_turn>|<bos>|\[/?INST\]")  # GLM boxes its answers


def is_end_of_turn(token: str) -> bool:
    """llama-server gives a special token no text."""
    return not token or bool(_END_OF_TURN.fullmatch(token))


def marker_in(text: str) -> str | None:
    found = _END_OF_TURN.search(text) or _OTHER.search(text)
    return found[0] if found else None
