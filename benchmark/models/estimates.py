"""Sizes in tokens, guessed where no server has counted them."""

from __future__ import annotations

from ..core.messages import prompt_text
from ..core.replies import Request

# In UTF-8, a token of Chinese is about as long as one of English.
BYTES_PER_TOKEN, FEWEST_BYTES_PER_TOKEN = 4, 2
CHARACTERS_PER_TOKEN = 4  # of English
ASSUMED_OUTPUT_LIMIT = 32_768  # of a request that has none


def request_bytes(request: Request) -> int:
    """Tools count too. A likelihood request sends its prompt once for each option, and once alone."""
    prompt = prompt_text(request.prompt)
    texts = [prompt, str(request.parameters or ""), *(prompt + each for each in request.continuations)]
    return len("".join(texts).encode(errors="replace"))
