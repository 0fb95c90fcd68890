"""Models that run on this machine."""

from .huggingface import HuggingFace, HuggingFaceBaseModel, HuggingFaceCausalLM, HuggingFacewithChatTemplate

__all__ = ["HuggingFace", "HuggingFaceBaseModel", "HuggingFaceCausalLM", "HuggingFacewithChatTemplate"]
