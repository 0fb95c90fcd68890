"""Chat replies with tool calls, for a test's server."""

import json

from aiohttp import web

from .command import json_lines

CHAT = ("--models", "vllm_api_general_chat")


def calling(*calls, text=None, finish="tool_calls"):
    """Each call is a name and its arguments, as an object or as text."""
    written = [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in calls]
    listed = [
        {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for number, (name, arguments) in enumerate(written)
    ]
    choice = {"message": {"role": "assistant", "content": text, "tool_calls": listed}, "finish_reason": finish}
    return web.json_response({"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 5}})


def results_in(asked):
    return [message["content"] for message in asked.body["messages"] if message["role"] == "tool"]


def grades(run, dataset="*"):
    lines = [line for path in run.folder.glob(f"grades/*/{dataset}.jsonl") for line in json_lines(path)]
    return sorted(lines, key=lambda line: (line["id"], line["repeat"]))
