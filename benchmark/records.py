"""The records that users' own models, inferencers and evaluators work with."""

# ruff: noqa: F401
from .core.grades import Grade
from .core.messages import Image, Message, Text, ToolCall, as_messages
from .core.replies import Question, Reply, Request, Transcript, Usage
