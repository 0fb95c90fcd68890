"""OpenAI's hosted API."""

from __future__ import annotations

import os
import re
from collections import deque
from typing import Any

from msgspec import structs

from ...core.errors import ConfigError
from ...core.redaction import log, remember
from ...core.registry import MODELS
from ...core.replies import Request
from ..engine.responses import Call
from .hosted_chat import HostedChat
from .service import check_header_values
from .vendor import Vendor, variable

_OPENAI_MODEL = re.compile(r"o\d|gpt-\d|chatgpt")
_UNUSED_KEYS = ("max_seq_len", "think_tag", "rpm_verbose")  # no prompt is cut, and reasoning is stored apart


def _environment_headers() -> dict[str, str]:
    """The headers that the `openai` package takes from the environment."""
    lines = (line.partition(":") for line in variable("OPENAI_CUSTOM_HEADERS").splitlines())
    headers = {"OpenAI-Organization": variable("OPENAI_ORG_ID"), "OpenAI-Project": variable("OPENAI_PROJECT_ID")}
    headers |= {name.strip(): value.strip() for name, _, value in lines}
    return {name: value for name, value in headers.items() if value}


@MODELS.register_module()
class OpenAIChat(HostedChat):
    vendor = Vendor("OPENAI_API_KEY", "OPENAI_BASE_URL", ("api.openai.com",), "https://api.openai.com/v1")
    version_path = "/v1"
    limit_key = "max_completion_tokens"

    def __init__(self, api_key: str | list[str] = "", openai_api_base: str = "", **keys: Any) -> None:
        """Several keys take turns. `openai_api_base` is an address that OPENAI_API_KEY is meant for."""
        if not isinstance(openai_api_base, str):
            raise ConfigError("`openai_api_base` must be one URL. For several servers, list several models.")
        self.vendor = structs.replace(self.vendor, configured_url=openai_api_base.strip())
        several = [str(key).strip() for key in api_key] if isinstance(api_key, (list, tuple)) else [api_key]
        remember(several)
        super().__init__(api_key=several[0] if several else "", **keys)
        if self.at_vendor_host:
            self.headers = _environment_headers() | self.headers
        check_header_values(*several[1:], *self.headers.values())
        self._turns = deque([self.headers, *(self.headers | self.key_headers(key) for key in several[1:])])

    async def call(self, request: Request) -> Call:
        call = await super().call(request)
        call.headers = self._turns[0]
        self._turns.rotate(-1)
        return call

    @staticmethod
    def translate_keys(given: dict[str, Any]) -> dict[str, Any]:
        """OpenCompass's keys as ours. Ours win, since flags set them."""
        keys = {name: value for name, value in given.items() if name not in _UNUSED_KEYS}
        if (mode := keys.pop("mode", "none")) != "none":
            log.warning(
                "%s: mode=%r has no effect. A prompt that is too long is rejected, not cut.", keys["abbr"], mode
            )
        if not keys.get("model") and keys.get("path") and not ("model" in keys and os.path.isdir(keys["path"])):
            keys["model"] = keys.pop("path")
        if keys.get("key") == "ENV":
            del keys["key"]
        renamed = {"key": "api_key", "tokenizer_path": "path", "query_per_second": "request_rate"}
        for theirs, ours in (renamed | {"max_workers": "batch_size"}).items():
            if (value := keys.pop(theirs, None)) and keys.get(ours) in (None, ""):
                keys[ours] = value
        extras = dict(keys.pop("openai_extra_kwargs", None) or {})
        headers = dict(extras.pop("extra_headers", None) or {})
        if organization := keys.pop("org", None):
            headers["OpenAI-Organization"] = organization if isinstance(organization, str) else organization[0]
        keys["headers"] = headers | (keys.get("headers") or {})
        named = {name: keys.pop(name, None) for name in ("temperature", "logprobs", "top_logprobs")}
        sampling = {name: value for name, value in named.items() if value is not None and value is not False}
        sampling |= (keys.pop("extra_body", None) or {}) | (extras.pop("extra_body", None) or {}) | extras
        if isinstance(own := keys.get("generation_kwargs") or {}, dict):
            keys["generation_kwargs"] = sampling | own
        return keys


@MODELS.register_module(["OpenAI", "OpenAISDK"])
class OpenAISDK(OpenAIChat):
    """OpenCompass's configs use these names for any compatible server, and some of those read only `max_tokens`."""

    def configure(self) -> None:
        if not self.vendor.hosts(self.base) and not _OPENAI_MODEL.match(self.model):
            self.limit_key = "max_tokens"


OpenAI = OpenAISDK
