"""`/v1/completions` and `/v1/chat/completions`, as vLLM and most other servers have them."""

from __future__ import annotations

import asyncio
import json
import re
from typing import Any

from yarl import URL

from ...core.messages import openai_messages
from ...core.redaction import log, redacted_url
from ...core.registry import MODELS
from ...core.replies import Request
from ...core.tools import offers_tools
from ..base import Backend
from ..engine.faults import Cause, Fault
from ..engine.responses import Call, Reader
from . import ollama
from .chat_tools import WholeMessageReader
from .counts import count
from .diagnosis import server_words
from .image_parts import without_webp
from .likelihood import text_to_score
from .openai_wire import EchoReader, OpenAIReader
from .service import ServiceModel

_ENDPOINTS = ("/chat/completions", "/completions", "/models")
_SCORING = {"stream": False, "echo": True, "logprobs": 1, "max_tokens": 1}  # SGLang refuses a limit of 0
_OPTIONAL_LOOK_UP_SECONDS = 10
_BUILD_FIELDS = ("root", "owned_by", "meta", "digest", "details")  # of a listed model; the rest changes by itself


@MODELS.register_module(["VLLMCustomAPI", "VLLMCustomAPIOld"])
class VLLMCustomAPI(ServiceModel):
    chat = False
    scores_text = takes_stop = True
    on_ollama = False

    @property
    def gives_next_tokens(self) -> bool:
        return not self.on_ollama  # which would put the prompt in a chat template

    def api_route(self, path: str) -> URL:
        """A URL that names an endpoint or a version is taken as it is; any other gains `/v1`."""
        given = self.base.path.rstrip("/")
        versioned = given.endswith(_ENDPOINTS) or re.search(r"/v\d\w*(?:/openai)?$", given)
        return self.route(path if versioned else "/v1" + path, *_ENDPOINTS)

    def endpoint(self) -> URL:
        return self.api_route("/chat/completions" if self.chat else "/completions")

    def prompt_fields(self, request: Request) -> dict[str, Any]:
        return {"prompt": request.prompt}

    def scoring_endpoint(self) -> URL:
        return self.api_route("/completions")

    def body(self, request: Request) -> dict[str, Any]:
        if request.continuations:
            given = {name: value for name, value in self.generation_kwargs.items() if name != "stream_options"}
            return given | {
                "prompt": text_to_score(request),
                "model": self.model,
                **_SCORING,
                **(request.parameters or {}),
            }
        body = {**self.prompt_fields(request), **self.parameters(request), "model": self.model, "stream": self.stream}
        if self.stream:
            body["stream_options"] = {"include_usage": True, **body.get("stream_options", {})}
        return body

    def reader(self, request: Request) -> Reader:
        return EchoReader() if request.continuations and not request.parameters else OpenAIReader()

    def _goes_raw(self, request: Request) -> bool:
        return self.on_ollama and not self.chat and not request.continuations

    def _ollama_route(self, path: str) -> URL:
        return self.route(path, *(f"/v1{ending}" for ending in (*_ENDPOINTS, "")))

    async def _ask_ollama(self, path: str, posted: Any) -> tuple[int, str]:
        return await self.look_up(self._ollama_route(path), posted)

    async def call(self, request: Request) -> Call:
        if not self._goes_raw(request):
            return await super().call(request)
        body = ollama.raw_body(self.model, request, self.parameters(request), self.stream)
        return Call(self._ollama_route("/api/generate"), self.headers, body, ollama.RawReader(), self.stream)

    def guarded(self, backend: Backend) -> Backend:
        if not self.chat:
            backend = ollama.NoTemplate(backend)
        elif self.on_ollama:
            backend = ollama.WholeChats(backend, self._ask_ollama, self.model, self.context_size)
        return super().guarded(backend)

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"endpoint": "raw"} if self.on_ollama and not self.chat else {})

    async def discover(self, known: dict[str, Any]) -> None:
        await super().discover(known)
        self.on_ollama = known.get("endpoint") == "raw"  # stays, if the server is away
        if self.model:
            return await self._describe_named()
        try:
            listed = await self.served_models()
        except Fault as fault:
            # With the server away, the stored answers can still be scored.
            if fault.cause is not Cause.UNREACHABLE or not known.get("model"):
                raise
            self.model = known["model"]
            return None
        self.model = listed[0]["id"]
        if len(listed) > 1:
            message = "%s lists %d models; using the first, `%s`. --model-name picks another."
            log.warning(message, self.address, len(listed), self.model)
        return await self._describe(listed[0])

    async def _describe_named(self) -> None:
        """A server need not list its models, and some answer to any name."""
        if self.vendor and self.vendor.hosts(self.base):
            return
        try:
            listed = await asyncio.wait_for(self.served_models(), _OPTIONAL_LOOK_UP_SECONDS)
        except (Fault, asyncio.TimeoutError):
            return
        named = [entry for entry in listed if entry["id"] in (self.model, f"{self.model}:latest")]
        if named or listed[0].get("owned_by") == "llamacpp":
            await self._describe((named or listed)[0])

    async def _describe(self, entry: dict[str, Any]) -> None:
        self.on_ollama = ollama.is_listed_by_ollama(entry)
        if self.on_ollama:
            entry = entry | await ollama.loaded_model(self._ask_ollama, self.model)
            ignored = ollama.DROPPED_IN_CHAT if self.chat else ollama.DROPPED_IN_RAW
            if dropped := [name for name in ignored if self.generation_kwargs.get(name)]:
                log.warning("%s seems to be served by Ollama, which ignores `%s`.", self.model, "`, `".join(dropped))
        self.build = {name: entry[name] for name in _BUILD_FIELDS if entry.get(name)}
        stated = count(entry, "max_model_len") or count(entry, "meta", "n_ctx") or count(entry, "context_length")
        self.context_size = self.context_size or stated
        if self.context_size and self.context_size <= (self.max_out_len or 0):
            message = (
                "%s has a context of %d tokens for prompt and reply together, so no reply can reach max_out_len=%d."
            )
            log.warning(message, self.model, self.context_size, self.max_out_len)

    async def served_models(self) -> list[dict[str, Any]]:
        url = self.api_route("/models")
        status, text = await self.look_up(url)
        if status != 200:
            fault = self.diagnose(status, text, Request(""))
            fault.message = f"GET {redacted_url(str(url))}: {fault.message}"
            if fault.cause is Cause.NOT_FOUND:
                fault.fix += " If it lists no models, name one with --model-name."
            raise fault
        try:
            if models := [model for model in json.loads(text)["data"] if isinstance(model["id"], str)]:
                return models
        except (ValueError, LookupError, TypeError):
            pass
        message = f"GET {redacted_url(str(url))} lists no model: {server_words(text)[:200]}"
        raise Fault(Cause.FATAL, message, "Check --url, or give the served name with --model-name.")


@MODELS.register_module()
class VLLMCustomAPIStream(VLLMCustomAPI):
    def __init__(self, **keys: Any) -> None:
        super().__init__(**{**keys, "stream": True})


@MODELS.register_module()
class VLLMCustomAPIChat(VLLMCustomAPI):
    chat = takes_tools = takes_images = True
    takes_stop = False  # a chat template may open a thought that no reply shows

    def prompt_fields(self, request: Request) -> dict[str, Any]:
        is_llama_cpp = self.build.get("owned_by") == "llamacpp"
        return {"messages": openai_messages(without_webp(request.prompt) if is_llama_cpp else request.prompt)}

    def reader(self, request: Request) -> Reader:
        return WholeMessageReader() if offers_tools(request) else super().reader(request)


@MODELS.register_module(["VLLMCustomAPIChatStream", "VllmMultiturnAPIChatStream"])
class VLLMCustomAPIChatStream(VLLMCustomAPIChat):
    def __init__(self, **keys: Any) -> None:
        super().__init__(**{**keys, "stream": True})


@MODELS.register_module()
class VLLMFunctionCallAPIChat(VLLMCustomAPIChat):
    def __init__(self, **keys: Any) -> None:
        super().__init__(**{**keys, "stream": False})


VllmMultiturnAPIChatStream = VLLMCustomAPIChatStream
VLLMCustomAPIOld = VLLMCustomAPI
