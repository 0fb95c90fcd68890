"""Messages go as they are, replies are stored whole, and the native interfaces work."""

import json
import signal
import threading

import pytest
from aiohttp import web
from support.quiz import quiz
from support.server import error, events, right

CHAT = ("--models", "vllm_api_general_chat")
CALLS = [
    {"id": f"c{n}", "type": "function", "function": {"name": "look", "arguments": f'{{"n": {n}}}'}} for n in (1, 2)
]
HISTORY = [
    {"role": "developer", "content": "Be brief."},
    {"role": "user", "content": "First.", "name": "ann"},
    {"role": "user", "content": "Second <<B>>"},
    {"role": "assistant", "content": None, "tool_calls": CALLS, "reasoning_content": "Both."},
    {"role": "tool", "tool_call_id": "c1", "content": "r1"},
    {"role": "tool", "tool_call_id": "c2", "content": ""},
]
THREE_STEPS = """
import asyncio
from ais_bench.benchmark.openicl.icl_inferencer import GenInferencer
from ais_bench.benchmark.records import Message, Transcript


class Reconsider(GenInferencer):
    async def answer(self, send, question, repeat):
        messages, replies = list(question.prompt), []
        for step in range(3):
            replies.append(await send(question.request(repeat, messages)))
            await asyncio.sleep(0)
            messages += [replies[-1].message, Message("user", f"Step {step}. " + question.prompt[-1].text)]
        return Transcript(replies)


infer_cfg["inferencer"] = dict(type=Reconsider)
"""


def test_a_rows_messages_go_as_they_are(bench, serve):
    server = serve()
    bench.write("rows.jsonl", json.dumps({"messages": HISTORY, "answer": "A"}))
    run = bench(*CHAT, "--url", server.url, "--custom-dataset-path", "rows.jsonl")
    assert server.bodies[0]["messages"] == HISTORY
    assert run.predictions()[0]["origin_prompt"][3]["tool_calls"] == CALLS
    refused = bench(
        "--models", "vllm_api_general", "--url", server.url, "--custom-dataset-path", "rows.jsonl", status=2
    )
    assert "needs a chat model" in refused.stderr


@pytest.mark.parametrize("stream", [False, True])
def test_a_replys_tool_calls_logprobs_and_model_are_stored(bench, serve, stream):
    token = {"token": "A", "logprob": -0.5, "top_logprobs": [{"token": "A", "logprob": -0.5}, {"token": "B"}]}
    ending = {"finish_reason": "tool_calls", "logprobs": {"content": [token]}}

    def reply(asked):
        if not stream:
            return web.json_response({"model": "x", "choices": [{"message": {"tool_calls": CALLS}, **ending}]})
        pieces = [
            {"index": 0, "id": "c1", "function": {"name": "look", "arguments": '{"n"'}},
            {"index": 1, **CALLS[1]},
            {"index": 0, "function": {"arguments": ": 1}"}},
        ]
        deltas = [{"model": "x", "choices": [{"delta": {"tool_calls": [piece]}}]} for piece in pieces]
        return events(*deltas, {"choices": [ending]})

    (line,) = bench(quiz(bench, serve(reply), 1, f"model['stream'] = {stream}")).predictions()
    assert line["tool_calls"] == [{"id": call["id"], **call["function"]} for call in CALLS]
    assert (line["logprobs"], line["model"]) == ([{"token": "A", "logprob": -0.5, "top": [["A", -0.5]]}], "x")


def test_bytes_never_go_into_a_prompt_as_text(bench, serve):
    server = serve()
    run = bench(quiz(bench, server, 2, "rows[0]['question'] = b'PNG'"), status=2)
    assert "`question` holds bytes" in run.stderr and not server.asked


def test_a_failed_step_is_the_only_one_asked_again(bench, serve):
    server = serve(lambda asked: error(400, "no") if asked.prompt.startswith("Step 1") else right(asked))
    config = quiz(bench, server, 2, THREE_STEPS)
    bench(config, status=1)
    server.reply, before = right, len(server.asked)
    run = bench(config, "--reuse")
    assert [asked.prompt[:6] for asked in server.asked[before:]] == ["Step 1"] * 2
    assert (run.row()["value"], run.row()["output_tokens"], len(run.predictions()[0]["turns"])) == (100, 30, 3)
    assert not (run.folder / "predictions/m/unfinished").exists()


def test_a_killed_sample_goes_on_at_its_last_step(bench, serve):
    reached, killed = threading.Event(), threading.Event()

    def reply(asked):
        if asked.prompt.startswith("Step 1") and not reached.is_set():
            reached.set()
            killed.wait()
        return right(asked)

    server = serve(reply)
    process = bench.start(config := quiz(bench, server, 1, THREE_STEPS))
    assert reached.wait(120)
    process.kill()
    bench.finish(process, -signal.SIGKILL)
    killed.set()
    assert bench(config, "--reuse").row()["value"] == 100
    assert [asked.prompt[:6] for asked in server.asked] == ["questi", "Step 0", "Step 1", "Step 1"]


def test_a_native_model_and_a_transcript_evaluator(bench):
    then = """
    from ais_bench.benchmark.models import Model
    from ais_bench.benchmark.openicl.icl_evaluator import TranscriptEvaluator
    from ais_bench.benchmark.records import Grade, Message, Reply, ToolCall

    class Caller(Model):
        def __init__(self, tool):
            super().__init__()
            self.tool = tool

        async def send(self, request, timing):
            return Reply(Message("assistant", tool_calls=(ToolCall("1", self.tool, "{}"),)), "tool_calls")

    class CallsTheTool(TranscriptEvaluator):
        def grade(self, transcript, reference, row):
            name = transcript.last.message.tool_calls[0].name
            return Grade(name == reference, answer=name)

    models = [dict(type=Caller, abbr="m", tool="A")]
    dataset["eval_cfg"] = dict(evaluator=dict(type=CallsTheTool))
    """
    config = quiz(bench, "unused", 5, then)
    assert bench(config).row()["value"] == 40
    assert bench(config, "--reuse", "--cfg-options", "models.tool=B").row()["value"] == 20


def test_a_postprocessor_may_ask_for_the_row(bench, serve):
    then = "eval_cfg['pred_postprocessor'] = dict(type=lambda text, row: row['answer'] if text else '')"
    assert bench(quiz(bench, serve(lambda _: "?"), 4, then)).row()["value"] == 100


def test_the_task_classes_of_a_config_are_used(bench, serve):
    then = """
    from msgspec import structs
    from ais_bench.benchmark.registry import TASKS
    from ais_bench.benchmark.tasks import OpenICLEvalTask, OpenICLInferTask

    @TASKS.register_module()
    class Backwards(OpenICLInferTask):
        def samples(self):
            return reversed(list(super().samples()))

    class Halved(OpenICLEvalTask):
        def run(self, score_file):
            result = super().run(score_file)
            return structs.replace(result, metrics=[structs.replace(m, value=m.value / 2) for m in result.metrics])

    model["batch_size"] = 1
    infer, eval = dict(runner=dict(task=dict(type="Backwards"))), dict(runner=dict(task=dict(type=Halved)))
    """
    server = serve()
    config = quiz(bench, server, 3, then)
    assert bench(config).row()["value"] == 50
    assert [asked.row for asked in server.asked] == [2, 1, 0]
    wrong = bench(config, "--cfg-options", "infer.runner.task.type=OpenICLEvalTask", status=2)
    assert "must be OpenICLInferTask" in wrong.stderr
