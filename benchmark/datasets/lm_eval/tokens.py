"""What the library does with a model's tokenizer: its chat template, a first token, and windows over a long text."""

from __future__ import annotations

import functools
from typing import Any

from ...core.errors import ConfigError, missing_extra
from ...models.base import Model

_SERVED_CONTEXT = 2048  # the library's default


@functools.cache
def _tokenizer(model: Model) -> Any:
    if not (path := model.given.get("tokenizer_path") or model.given.get("path")):
        raise ConfigError(
            "This task needs the model's tokenizer. Give its folder, or its name on the hub, with --path."
        )
    try:
        from transformers import AutoTokenizer
    except ImportError:
        raise missing_extra("This task's use of a tokenizer", "hf") from None
    try:
        return AutoTokenizer.from_pretrained(path, trust_remote_code=bool(model.given.get("trust_remote_code")))
    except (OSError, ValueError) as error:
        raise ConfigError(f"Cannot load the tokenizer at {path}: {' '.join(str(error).split())[:200]}") from None


def chat_text(model: Model, messages: list[dict[str, Any]]) -> str:
    """A last message of the assistant's is to be continued."""
    tokenizer, begun = _tokenizer(model), messages[-1]["role"] == "assistant"
    if not tokenizer.chat_template:
        raise ConfigError("--apply-chat-template: the model's tokenizer has no chat template.")
    switches = {"add_generation_prompt": not begun, "continue_final_message": begun}
    text = tokenizer.apply_chat_template(
        messages, tokenize=False, **switches, **model.given.get("chat_template_kwargs") or {}
    )
    return str(text.removeprefix(tokenizer.bos_token) if _adds_first_token(model) else text)


def _adds_first_token(model: Model) -> bool:
    tokenizer = _tokenizer(model)
    return bool(tokenizer("x")["input_ids"][0] == tokenizer.bos_token_id)


def opening_token(model: Model) -> str:
    """What stands before a text that has no context, so that its first token is scored too."""
    tokenizer = _tokenizer(model)
    return "" if _adds_first_token(model) else str(tokenizer.bos_token or tokenizer.eos_token)


@functools.cache
def _window_size(model: Model) -> int:
    """It decides the score, so it is settled when the run is planned: by the config, before any server is asked."""
    if model.is_service:
        return int(model.context_size or _SERVED_CONTEXT) - 2  # one token before it, one generated
    from transformers import AutoConfig

    if size := model.given.get("max_seq_len"):
        return int(size)
    config = AutoConfig.from_pretrained(
        model.given["path"], trust_remote_code=bool(model.given.get("trust_remote_code"))
    )
    return int(config.get_text_config().to_dict().get("max_position_embeddings") or _SERVED_CONTEXT)


def windows(model: Model, text: str) -> list[tuple[str, ...]]:
    """Each window's text, to be scored after its first token; then its start, if an earlier window has scored that.

    The first token of a later window is the last one of the window before, and the last window is as long as the rest.
    """
    offsets = _tokenizer(model)(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ends = [0, *(end for _, end in offsets["offset_mapping"][:-1]), len(text)]  # of each number of tokens
    size, count = _window_size(model), len(ends) - 1
    found: list[tuple[str, ...]] = [(opening_token(model) + text[: ends[min(size, count)]],)]
    for done in range(size, count, size):
        last = min(done + size, count)
        # A tokenizer that adds a first token of its own leaves no room for the one before the window.
        first = last - size - (0 if _adds_first_token(model) else 1)
        whole, seen = text[ends[first] : ends[last]], text[ends[first] : ends[done]]
        found.append((whole,) if last - done == size else (whole, seen))
    return found
