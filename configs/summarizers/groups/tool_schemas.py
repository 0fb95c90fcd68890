"""`tool_schemas` is the share of all cases that pass."""

_SUBSETS = ["tool_schemas_kimi", "tool_schemas_gpt_oss"]

tool_schemas_summary_groups = [dict(name="tool_schemas", subsets=_SUBSETS, metric="accuracy", weights="questions")]
