"""An agent with a user's own tools."""

import json
import re
import sys
import threading

import pytest
from support.command import ROOT, require
from support.quiz import quiz
from support.tool_replies import CHAT, calling, grades, results_in

AGENT = '''
import os, threading, time, uuid
from typing import Literal
from ais_bench.benchmark.openicl.icl_inferencer import AgentInferencer

def ticket(kind: Literal["bug", "wish"] = "bug") -> dict:
    """Open a ticket.

    Args:
        kind: What it is about.
    """
    with open("tickets.txt", "a") as file:
        file.write("x")
    return {"id": uuid.uuid4().hex}

async def divide(a: float, b: float) -> float:
    """Divide."""
    return a / b

def hang():
    """Never return."""
    threading.Event().wait()

class Counter:
    def __init__(self):
        self.total = 0

    def add(self, amount: int) -> int:
        """Add to the total."""
        self.total += amount
        return self.total

agent = infer_cfg["inferencer"] = dict(type=AgentInferencer, tools=[ticket, divide, hang, Counter])
'''


def test_the_guides_example(bench, serve):
    guide = (ROOT / "docs/tools.md").read_text(encoding="utf-8")
    config = re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1]
    assert len(config.splitlines()) <= 25
    rows = [{"question": f"question {n}", "cart": {"tea": n}} for n in (1, 2, 3)]
    bench.write("orders.jsonl", "\n".join(map(json.dumps, rows)))
    server = serve(lambda asked: "Done." if len(results_in(asked)) == 2 else calling(("add", {"item": "tea"})))
    run = bench(bench.write("shop.py", config), *CHAT, "--url", server.url, "--repeats", 2)
    assert [grade["outcome"] for grade in grades(run)] == ["wrong"] * 2 + ["correct"] * 2 + ["wrong"] * 2
    line = run.predictions()[0]
    assert [message["role"] for message in line["messages"]] == ["assistant", "tool"] * 2 + ["assistant"]
    assert line["state"] == {"cart": {"tea": 2}} and run.row(metric="pass^2")["value"] == 33.33


def test_what_goes_wrong_in_a_call_goes_back_to_the_model(bench, serve):
    calls = [("divide", {"a": 1, "b": 0}), ("hang", ""), ("add", {"amount": "1"}), ("add", "{"), ("ad", {})]
    server = serve(lambda asked: "Answer: A" if results_in(asked) else calling(*calls, ("add", {"amount": 2})))
    run = bench(quiz(bench, server, 1, AGENT + "agent['tool_timeout'] = 1"))
    expected = ["ZeroDivisionError", "timed out", "Expected `int`", "not a JSON object", "Did you mean `add`", "2"]
    assert all(part in text for part, text in zip(expected, results_in(server.asked[1]), strict=True))
    sent, stored = server.bodies[1]["messages"][1]["tool_calls"], run.predictions()[0]["messages"][0]["tool_calls"]
    assert (sent[3]["function"]["arguments"], stored[3]["arguments"], run.row()["value"]) == ("{}", "{", 100)
    kind = {"enum": ["bug", "wish"], "default": "bug", "type": "string", "description": "What it is about."}
    function = server.bodies[0]["tools"][0]["function"]
    assert (function["description"], function["parameters"]["properties"]) == ("Open a ticket.", {"kind": kind})


def test_results_and_state_that_json_cannot_hold_as_they_are(bench, serve):
    files = '''
class Files:
    def __init__(self):
        self.seen = {(0, 1): {os.fsdecode(b"caf\\xe9")}}

    def look(self, whole: bool):
        """List them."""
        return self.seen if whole else min(self.seen[0, 1])

agent["tools"] = [Files]
'''
    calls = [("look", {"whole": whole}) for whole in (True, False)]
    server = serve(lambda asked: "Answer: A" if results_in(asked) else calling(*calls))
    run = bench(quiz(bench, server, 1, AGENT + files))
    assert results_in(server.asked[1]) == ['{"(0, 1)":["caf?"]}', "caf?"]
    assert run.predictions()[0]["state"] == {"seen": {"(0, 1)": ["caf?"]}}


@pytest.mark.parametrize(("limit", "value", "requests"), [("max_steps", 3, 3), ("max_tokens", 30, 2)])
def test_a_limit_ends_an_episode_and_is_named(bench, serve, limit, value, requests):
    server = serve(lambda asked: calling(("add", {"amount": 1}), text="Answer: A"))
    run = bench(quiz(bench, server, 1, f"{AGENT}agent[{limit!r}] = {value}"))
    assert (len(server.asked), run.predictions()[0]["ended_by"], run.row()["truncated"]) == (requests, limit, 1)
    assert "limit on an episode" in run.stdout and "--max-out-len" not in run.stdout


def test_a_killed_episode_resumes_at_its_last_step(bench, serve):
    reached = threading.Event()

    def answer(asked):
        steps = len(results_in(asked)) // 2
        if steps == 3 and not reached.is_set():
            process.kill()
            reached.set()
        return calling(("ticket", {}), ("add", {"amount": 1})) if steps < 5 else "Answer: A"

    server = serve(answer)
    config = quiz(bench, server, 1, AGENT)
    process = bench.start(config)
    bench.finish(process, status=None)
    run = bench(config, "--reuse")
    assert [len(results_in(asked)) // 2 for asked in server.asked] == [0, 1, 2, 3, 3, 4, 5]
    assert server.bodies[3] == server.bodies[4] and (bench.folder / "tickets.txt").read_text() == "x" * 5
    assert run.predictions()[0]["state"] == {"total": 5} and not list(run.folder.glob("predictions/*/unfinished/*"))


def test_slow_tools_leave_the_server_to_other_episodes(bench, serve):
    """No tool returns until all twelve episodes are inside it, though only two requests go at once."""
    meeting = 'everyone = threading.Barrier(12)\ndef meet():\n    "Wait."\n    everyone.wait()\n    return "met"\n'
    server = serve(lambda asked: "Answer: A" if results_in(asked) else calling(("meet", {})))
    bench(quiz(bench, server, 12, f"{AGENT}{meeting}agent['tools'] = [meet]"), "--batch-size", 2)
    assert [text for asked in server.asked for text in results_in(asked)] == ["met"] * 12 and server.peak <= 2


@pytest.mark.parametrize(
    ("tools", "message"),
    [("[lambda x: x]", "needs a docstring"), ("[Counter()]", "not an instance"), ("[hang, hang]", "Two tools")],
)
def test_a_bad_tool_is_refused(bench, tools, message):
    assert message in bench(quiz(bench, "127.0.0.1:1", 1, f"{AGENT}agent['tools'] = {tools}"), status=2).stderr


def test_an_mcp_server(bench, serve):
    require(sys.version_info >= (3, 11), "the mcp package needs Python 3.11")
    source = '''
import os
from mcp.server import MCPServer
server, seen = MCPServer("notes", log_level="CRITICAL"), []

@server.tool()
def note(text: str) -> str:
    """Keep a note."""
    if os.path.exists("broken"):
        os.remove("broken")
        os._exit(1)
    seen.append(text)
    return f"{len(seen)} notes"

server.run()
'''
    address = dict(command=sys.executable, args=[str(bench.write("notes.py", source))])
    server = serve(lambda asked: "Answer: A" if results_in(asked) else calling(("note", {"text": "a"}), ("note", {})))
    bench.write("broken", "")  # the server dies once, which is no fault of the model's and costs no request
    run = bench(quiz(bench, server, 2, f"{AGENT}agent['tools'] = [{address!r}]"))
    assert len(server.asked) == 4
    assert server.bodies[0]["tools"][0]["function"]["description"] == "Keep a note."
    for line in run.predictions():
        assert line["messages"][1]["content"] == "1 notes" and line["messages"][2]["is_error"]


def test_a_scored_load_runs_each_tool_once(bench, serve):
    server = serve(lambda asked: "Answer: A" if results_in(asked) else calling(("ticket", {})))
    run = bench(quiz(bench, server, 2, AGENT), "--mode", "perf", "--num-warmups", 0)
    assert (bench.folder / "tickets.txt").read_text() == "xx"
    stored = {line["messages"][1]["content"] for line in run.predictions()}
    assert stored == {result for asked in server.asked for result in results_in(asked)}
