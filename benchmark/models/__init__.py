"""Model classes, for a model config's `type`."""

# ruff: noqa: F401
from ..core.reexport import reexport
from .base import Model
from .local import HuggingFace, HuggingFaceBaseModel, HuggingFaceCausalLM, HuggingFacewithChatTemplate
from .protocols.anthropic import AnthropicChat
from .protocols.azure import AzureAIInferenceChat, AzureOpenAIChat
from .protocols.compatible_vendors import GeminiChat, OpenRouterChat
from .protocols.deepseek import DeepSeekChat
from .protocols.mindie import MindieStreamApi
from .protocols.openai import OpenAI, OpenAIChat, OpenAISDK
from .protocols.openai_compatible import (
    VLLMCustomAPI,
    VLLMCustomAPIChat,
    VLLMCustomAPIChatStream,
    VLLMCustomAPIOld,
    VLLMCustomAPIStream,
    VLLMFunctionCallAPIChat,
    VllmMultiturnAPIChatStream,
)
from .protocols.openai_responses import OpenAIResponses
from .protocols.service import ServiceModel
from .protocols.tgi import TGICustomAPI, TGICustomAPIStream
from .protocols.triton import TritonCustomAPI, TritonCustomAPIStream

__getattr__ = reexport({"BaseAPIModel": "compat.service_model", "BaseModel": "compat.local_model"})
