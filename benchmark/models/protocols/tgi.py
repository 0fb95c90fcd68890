"""Hugging Face's Text Generation Inference: `/generate` and `/generate_stream`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, ClassVar

import msgspec
from msgspec import Struct
from yarl import URL

from ...core.redaction import log
from ...core.registry import MODELS
from ...core.replies import Reply, Request, Usage
from ..engine.faults import Fault
from ..engine.responses import Call, ServiceError, decode
from .counts import count
from .diagnosis import aborted, unfinished
from .likelihood import scored_reply, text_to_score
from .service import ServiceModel

_ENDPOINTS = ("/generate_stream", "/generate")
_PARAMETERS = {
    *("do_sample", "temperature", "top_k", "top_p", "typical_p", "repetition_penalty", "frequency_penalty", "seed"),
    *("max_new_tokens", "stop", "truncate", "best_of", "adapter_id", "grammar", "watermark", "return_full_text"),
    *("details", "decoder_input_details", "top_n_tokens"),
}


class _Token(Struct, gc=False):
    id: Any = None
    text: str | None = None
    logprob: float | None = None
    special: bool | None = None


class _Details(Struct, gc=False):
    finish_reason: str | None = None
    generated_tokens: int | None = None
    input_length: int | None = None
    prefill: list[_Token] | None = None


class _Event(Struct, gc=False):
    token: _Token | None = None
    generated_text: str | None = None
    details: _Details | None = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Event)


class GenerationReader:
    """The last event has the whole text, so the pieces before it are only timed."""

    failures: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        self.text: str | None = None
        self.details = _Details()
        self.input_tokens: int | None = None

    def read_headers(self, headers: Mapping[str, str]) -> None:
        if (count := headers.get("x-prompt-tokens", "")).isdecimal():
            self.input_tokens = int(count)

    def read(self, data: bytes) -> int:
        event: _Event = decode(_decoder, data)
        if event.error:
            raise ServiceError(data)
        self.details, token = event.details or self.details, event.token
        if event.generated_text is not None:
            self.text = event.generated_text
        if not token or token.special:
            return 0
        return int(bool(event.generated_text if token.text is None else token.text))  # MindIE's last has no text

    def finish(self) -> Reply:
        if self.text is None:
            raise unfinished()
        reason = self.details.finish_reason
        usage = Usage(self.details.input_length or self.input_tokens, self.details.generated_tokens)
        reply = Reply.of(self.text, finish_reason=reason, usage=usage)
        if reason and reason in self.failures:
            raise aborted(reason, reply)
        return reply


class _PrefillReader(GenerationReader):
    def finish(self) -> Reply:
        generated, prefill = super().finish().usage.output_tokens, self.details.prefill or []
        return scored_reply([token.id for token in prefill], [token.logprob for token in prefill], generated)


class GenerateModel(ServiceModel):
    """A raw-prompt server in TGI's style, whose requests name no model."""

    chat = False
    limit_key = "max_new_tokens"

    async def served_name(self) -> Any:
        raise NotImplementedError

    async def discover(self, known: dict[str, Any]) -> None:
        """The name only keeps --reuse from mixing the answers of two models, so a server need not tell it."""
        try:
            self.model = self.model or str(await self.served_name())
        except (Fault, ValueError, LookupError, TypeError):
            self.model = known.get("model", "")

    def body(self, request: Request) -> dict[str, Any]:
        return {"inputs": request.prompt, "parameters": {"details": True, **self.parameters(request)}}

    def parameters(self, request: Request) -> dict[str, Any]:
        """These servers refuse a temperature of 0, so greedy decoding is asked for in their own words."""
        values = super().parameters(request)
        if values.get("temperature") != 0:
            return values
        return {k: v for k, v in values.items() if k not in ("temperature", "top_k", "top_p")} | {"do_sample": False}


@MODELS.register_module()
class TGICustomAPI(GenerateModel):
    scores_text = takes_stop = True

    def endpoint(self) -> URL:
        return self.route("/generate_stream" if self.stream else "/generate", *_ENDPOINTS)

    def scoring_endpoint(self) -> URL:
        return self.route("/generate", *_ENDPOINTS)

    def parameters(self, request: Request) -> dict[str, Any]:
        """A top_p of 1 is refused too. It is the default."""
        return {k: v for k, v in super().parameters(request).items() if (k, v) != ("top_p", 1)}

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if request.continuations:
            body["inputs"] = text_to_score(request)
            body["parameters"] |= {"details": True, "decoder_input_details": True, "max_new_tokens": 1}
        return body

    def reader(self, request: Request) -> GenerationReader:
        return _PrefillReader() if request.continuations else GenerationReader()

    async def call(self, request: Request) -> Call:
        call = await super().call(request)
        assert isinstance(call.reader, GenerationReader)
        call.read_headers = call.reader.read_headers
        return call

    async def served_name(self) -> Any:
        info = json.loads((await self.look_up(self.route("/info", *_ENDPOINTS)))[1])
        self.context_size = self.context_size or count(info, "max_total_tokens")
        return info["model_id"]

    async def discover(self, known: dict[str, Any]) -> None:
        await super().discover(known)
        if dropped := [name for name, value in self.generation_kwargs.items() if value and name not in _PARAMETERS]:
            log.warning("%s: TGI ignores `%s`.", self.address, "`, `".join(dropped))


@MODELS.register_module()
class TGICustomAPIStream(TGICustomAPI):
    def __init__(self, **keys: Any) -> None:
        super().__init__(**{**keys, "stream": True})
