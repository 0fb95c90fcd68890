"""The part of tool_schemas that is OpenAI's compatibility test for gpt-oss.

Prompt: OpenAI's own
Metric: accuracy
Rule: the tool is called, with arguments that are valid for its schema; reasoning is not checked
"""

from mmengine.config import read_base

with read_base():
    from .tool_schemas import tool_schemas_datasets

tool_schemas_datasets = tool_schemas_datasets[1:]
