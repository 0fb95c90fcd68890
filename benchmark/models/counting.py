"""Counts text in a model's own tokens, without asking it anything: by its tokenizer, or by its server's."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

import msgspec

from .base import Model
from .engine.faults import Cause, Fault
from .protocols.service import ServiceModel
from .tokenizer import Tokenizer, load_tokenizer

Count = Callable[[str], Awaitable[int]]
_TRIAL = "How many tokens is this?"


class _Tokenized(msgspec.Struct):
    count: int = 0
    tokens: list[int] = []


def own_tokenizer(model: Model) -> Tokenizer | None:
    """The one at its `path`. A local model's `path` may be a name on the hub."""
    path = str(model.given.get("tokenizer_path") or model.given.get("path") or "")
    if path and (model.is_service or Path(path).expanduser().exists()):
        return load_tokenizer(path, bool(model.given.get("trust_remote_code")))
    return None


async def token_counter(model: Model) -> Count | None:
    if tokenizer := own_tokenizer(model):
        return partial(_count_here, tokenizer)
    if not isinstance(model, ServiceModel) or model.at_vendor_host:
        return None
    for field in ("prompt", "content"):  # vLLM and SGLang; llama.cpp
        if await _ask_server(model, field, _TRIAL):
            return partial(_count_at_server, model, field)
    return None


async def _count_here(tokenizer: Tokenizer, text: str) -> int:
    return (await asyncio.to_thread(tokenizer.count, [text]))[0]


async def _count_at_server(model: ServiceModel, field: str, text: str) -> int:
    if not (count := await _ask_server(model, field, text)):
        raise Fault(
            Cause.TRANSIENT, "/tokenize gave no count", "Check the server's log, or give --path: its tokenizer."
        )
    return count


async def _ask_server(model: ServiceModel, field: str, text: str) -> int:
    url = model.route("/tokenize", "/v1/chat/completions", "/v1/completions", "/v1/messages", "/v1")
    status, answer = await model.look_up(url, {"model": model.model, field: text, "add_special_tokens": False})
    try:
        tokenized = msgspec.json.decode(answer, type=_Tokenized) if status == 200 else _Tokenized()
    except msgspec.MsgspecError:
        return 0
    return tokenized.count or len(tokenized.tokens)
