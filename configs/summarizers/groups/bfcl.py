"""The parts of BFCL v4, weighted as on its leaderboard. There is no overall: that needs web search and memory."""

_PARTS = {
    "simple": ("simple_python", "simple_java", "simple_javascript"),
    "non_live": ("simple", "multiple", "parallel", "parallel_multiple"),
    "live": ("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
    "irrelevance_detection": ("irrelevance", "live_irrelevance"),
    "multi_turn": ("multi_turn_base", "multi_turn_miss_func", "multi_turn_miss_param", "multi_turn_long_context"),
}

bfcl_summary_groups = [
    dict(
        name=f"{name}_{part}",
        subsets=[f"{name}_{member}" for member in members],
        metric="accuracy",
        weights="questions" if part == "live" else None,
    )
    for name in ("bfcl", "bfcl_prompt")
    for part, members in _PARTS.items()
]
