"""The OpenAI-compatible endpoints of Gemini and OpenRouter."""

from __future__ import annotations

from ...core.registry import MODELS
from .hosted_chat import HostedChat
from .vendor import Vendor

_GEMINI = "generativelanguage.googleapis.com"


@MODELS.register_module()
class GeminiChat(HostedChat):
    vendor = Vendor("GEMINI_API_KEY", "GEMINI_BASE_URL", (_GEMINI,), f"https://{_GEMINI}/v1beta/openai")
    version_path = "/v1beta/openai"


@MODELS.register_module()
class OpenRouterChat(HostedChat):
    vendor = Vendor("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", ("openrouter.ai",), "https://openrouter.ai/api/v1")
    version_path = "/api/v1"
