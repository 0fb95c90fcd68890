"""DeepSeek's hosted API."""

from __future__ import annotations

from ...core.registry import MODELS
from .hosted_chat import HostedChat
from .vendor import Vendor


@MODELS.register_module()
class DeepSeekChat(HostedChat):
    vendor = Vendor("DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", ("api.deepseek.com",), "https://api.deepseek.com")
