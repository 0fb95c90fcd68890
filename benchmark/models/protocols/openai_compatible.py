"""`/v1/completions` and `/v1/chat/completions`, as vLLM and most other servers have them."""

from __future__ import annotations

import asyncio
import json
import re
from contextlib import suppress
from typing import Any

from yarl import URL

from ...core.messages import openai_messages
from ...core.redaction import log, redacted_url
from ...core.registry import MODELS
from ...core.replies import Request
from ...core.tools import offers_tools
from ..engine.faults import Cause, Fault
from ..engine.responses import Reader
from .chat_tools import WholeMessageReader
from .diagnosis import server_words
from .likelihood import text_to_score
from .openai_wire import EchoReader, OpenAIReader
from .service import ServiceModel

_ENDPOINTS = ("/chat/completions", "/completions", "/models")
_SCORING = {"stream": False, "echo": True, "logprobs": 1, "max_tokens": 1}  # SGLang refuses a limit of 0
_OPTIONAL_LOOK_UP_SECONDS = 2
_DROPPED_BY_OLLAMA = ("top_k", "min_p", "repetition_penalty", "ignore_eos", "max_completion_tokens")


@MODELS.register_module(["VLLMCustomAPI", "VLLMCustomAPIOld"])
class VLLMCustomAPI(ServiceModel):
    chat = False
    scores_text = takes_stop = True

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
            return given | {"prompt": text_to_score(request), "model": self.model, **_SCORING}
        body = {**self.prompt_fields(request), **self.parameters(request), "model": self.model, "stream": self.stream}
        if self.stream:
            body["stream_options"] = {"include_usage": True, **body.get("stream_options", {})}
        return body

    def reader(self, request: Request) -> Reader:
        return EchoReader() if request.continuations else OpenAIReader()

    async def discover(self, known: dict[str, Any]) -> None:
        await super().discover(known)
        if self.model:
            return await self._check_named()
        try:
            self._adopt(await self.served_models())
        except Fault as fault:
            # With the server away, the stored answers can still be scored.
            if fault.cause is not Cause.UNREACHABLE or not known.get("model"):
                raise
            self.model = known["model"]

    async def _check_named(self) -> None:
        """The token counts show a short context, but only the list of models shows that a setting is dropped."""
        if not self.vendor and any(map(self.generation_kwargs.get, _DROPPED_BY_OLLAMA)):
            with suppress(Fault, asyncio.TimeoutError):
                for entry in await asyncio.wait_for(self.served_models(), _OPTIONAL_LOOK_UP_SECONDS):
                    if entry["id"] in (self.model, f"{self.model}:latest"):
                        self._warn_of(entry)

    def _adopt(self, listed: list[dict[str, Any]]) -> None:
        self.model = listed[0]["id"]
        if len(listed) > 1:
            message = "%s lists %d models; using the first, `%s`. --model-name picks another."
            log.warning(message, self.address, len(listed), self.model)
        self._warn_of(listed[0])

    def _warn_of(self, entry: dict[str, Any]) -> None:
        meta = entry.get("meta")
        context = entry.get("max_model_len") or (meta.get("n_ctx") if isinstance(meta, dict) else None)
        if isinstance(context, int) and context <= (self.max_out_len or 0):
            message = (
                "%s has a context of %d tokens for prompt and reply together, so no reply can reach max_out_len=%d."
            )
            log.warning(message, self.model, context, self.max_out_len)
        dropped = [name for name in _DROPPED_BY_OLLAMA if self.generation_kwargs.get(name)]
        if dropped and entry.get("owned_by") == "library":
            log.warning("%s seems to be served by Ollama, which ignores `%s`.", self.model, "`, `".join(dropped))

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
        return {"messages": openai_messages(request.prompt)}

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
