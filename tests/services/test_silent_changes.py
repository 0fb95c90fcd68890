"""Prompts and limits that a server cuts without saying so, stop strings, and prices."""

import asyncio
import re

import pytest
from aiohttp import web
from support.protocols import Described, ask
from support.quiz import quiz
from support.server import Say, delta, events, right

from ais_bench.benchmark.core.replies import Request

STOP = "infer_cfg['inferencer']['stopping_criteria'] = ['\\n\\n', 'Question:']\nmodel['batch_size'] = 1\n"
COMPLETIONS = STOP + "model['type'] = VLLMCustomAPI"


def counted(prompt_tokens, completion_tokens=5, finish="stop"):
    choice = {"message": {"content": "Answer: A"}, "finish_reason": finish}
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return web.json_response({"choices": [choice], "usage": usage})


def obeying(write):
    """A server that ends its text at the first stop string, wherever that is."""

    def reply(asked):
        text = write(asked)
        for stop in asked.body.get("stop", ()):
            text = text.partition(stop)[0]
        return text

    return reply


def test_cut_prompts_are_reported(bench, serve):
    server = serve(lambda asked: counted(min(512, len(asked.prompt.split()) + 20)))
    run = bench(quiz(bench, server, 6, "for row in rows[3:]: row['question'] += ' padding' * 900"))
    assert [line.get("prompt_cut", False) for line in run.predictions()] == [False] * 3 + [True] * 3
    assert "counted only 512 tokens" in run.stderr and "3 replies" in run.stderr and "OLLAMA" in run.stderr


def test_a_cut_in_text_without_spaces_shows_as_a_ceiling(serve):
    server = serve(lambda asked: counted(min(2048, len(asked.prompt))))
    requests = [Request("题" * size) for size in (1500, 2500, 2600, 4000)]
    assert ask("VLLMCustomAPIChat", server.url, *requests)[0].notes == {"prompt_cut": True}


@pytest.mark.parametrize("text", ["plain words " * 900, "def f():\n" + " " * 4000 + "pass", "题" * 3000, "=" * 5000])
def test_a_whole_prompt_raises_no_alarm(serve, text):
    server = serve(lambda asked: counted(len(re.findall(r"[题]|\s{1,64}?\S{1,64}|\S{1,64}", asked.prompt))))
    assert ask("VLLMCustomAPIChat", server.url, *[Request(text)] * 4)[0].notes is None


@pytest.mark.parametrize(
    ("written", "finish", "mark", "words"),
    [
        (300, "length", {"limit_lowered": True}, "cut off after 300 tokens, not 1,000"),
        (3000, "stop", {"limit_ignored": True}, "`limit_key`"),
        (300, "stop", None, ""),
        (999, "length", None, ""),
    ],
)
def test_an_output_limit_that_was_not_kept(serve, caplog, written, finish, mark, words):
    server = serve(lambda _: counted(10, written, finish))
    assert ask("VLLMCustomAPIChat", server.url, max_out_len=1000)[0].notes == mark
    assert words in caplog.text and bool(caplog.text) == bool(mark)


@pytest.mark.parametrize(
    ("listed", "words"),
    [
        ([{"id": "m", "max_model_len": 2048}], "context of 2048 tokens"),
        ([{"id": "m", "meta": {"n_ctx": 1024}}], "context of 1024 tokens"),
        ([{"id": "m", "owned_by": "library"}, {"id": "n"}], "(?s)lists 2 models.*Ollama, which ignores `top_k`"),
    ],
)
def test_what_the_list_of_models_shows(bench, listed, words):
    with Described({"data": listed}) as server:
        run = bench(quiz(bench, server, 1), "--max-out-len", 4096, "--generation-kwargs", '{"top_k": 3}')
    assert re.search(words, run.stderr)


def test_ollama_is_known_when_the_model_is_named(bench):
    with Described({"data": [{"id": "m:latest", "owned_by": "library"}]}) as server:
        run = bench(quiz(bench, server, 1), "--model-name", "m", "--generation-kwargs", '{"top_k": 3}')
    assert "Ollama, which ignores `top_k`" in run.stderr


@pytest.mark.parametrize(
    "stream",
    [
        # SGLang: metadata chunks without choices
        [delta(""), {"choices": [], "sglext": {}}, delta("A"), delta(None, "stop"), "[DONE]"],
        # llama-server: null content with the role, and an empty last delta
        [delta(None), delta("A"), {"choices": [{"finish_reason": "stop", "delta": {}}]}, {"choices": []}, "[DONE]"],
        # Ollama: the role comes with the first content
        [{"choices": [{"delta": {"role": "assistant", "content": "A"}}]}, delta("", "stop"), "[DONE]"],
        # transformers serve: no finish reason until the end, and no [DONE]
        [
            {"choices": [{"delta": {"role": "assistant"}}]},
            {"choices": [{"delta": {"content": "A"}}]},
            delta(None, "stop"),
        ],
    ],
)
def test_only_content_is_timed(serve, stream):
    reply, ticks = ask("VLLMCustomAPIChatStream", serve(lambda _: events(*stream)).url)
    assert (reply.text, reply.finish_reason, ticks) == ("A", "stop", 1)


@pytest.mark.parametrize(("name", "connections"), [("llama.cpp", 3), ("uvicorn", 1)])
def test_a_connection_is_reused_unless_the_server_closes_it_after_a_stream(serve, name, connections):
    peers = set()

    def reply(asked):
        peers.add(asked.request.transport.get_extra_info("peername"))
        response = events(delta("A" * 2**21, "stop"))  # too long to arrive with the headers
        response.headers["Server"] = name
        return response

    ask("VLLMCustomAPIChatStream", serve(reply).url, *[Request("Hello")] * 3)
    assert len(peers) == connections


def test_a_tool_call_is_timed(serve):
    call = {"choices": [{"delta": {"tool_calls": [{"index": 0, "function": {"name": "f", "arguments": ""}}]}}]}
    assert ask("VLLMCustomAPIChatStream", serve(lambda _: events(call, delta(None, "tool_calls"))).url)[1] == 1


def test_a_stream_in_pieces_of_any_size(serve):
    stream = events(delta("Größe "), delta("答案\u2028A"), delta(None, "stop"), "[DONE]").text
    data = re.sub(r"\\u(\w{4})", lambda found: chr(int(found[1], 16)), stream).replace("\n", "\r\n").encode()

    async def reply(asked):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(asked.request)
        for start in range(0, len(data), size := asked.number + 1):
            await response.write(data[start : start + size])
            await asyncio.sleep(0)
        return response

    server = serve(reply)
    for kind in ["VLLMCustomAPIChat", "OpenAIChat"] * 4:
        assert ask(kind, server.url, stream=True)[0].text == "Größe 答案\u2028A"


def test_a_base_model_can_be_stopped_at_the_server(bench, serve):
    server = serve(obeying(lambda asked: "\n\n" * (asked.row == 7) + f"{right(asked)}\nQuestion: next\nAnswer: E"))
    run = bench(quiz(bench, server, 8, COMPLETIONS), "--cfg-options", "models.stop_at_server=True")
    assert [line["prediction"].strip() for line in run.predictions()] == [f"Answer: {gold}" for gold in "ABCDABCD"]
    assert ["stop" in body for body in server.bodies] == [True] * 8 + [False]


@pytest.mark.parametrize(
    ("then", "opening", "first_thinker"),
    [(STOP, "", 0), (COMPLETIONS, "", 0), (COMPLETIONS, "<think>", 5), (COMPLETIONS, "", 5)],
    ids=["chat", "a thought with no opening tag", "a model that thinks now and then", "both"],
)
def test_a_stop_string_never_fires_inside_reasoning(bench, serve, then, opening, first_thinker):
    def write(asked):
        thought = f"{opening}Answer: E\n\nQuestion: is it?</think>\n\n" * (asked.row >= first_thinker)
        return f"{thought}{right(asked)}\n\nAnswer: E"

    run = bench(quiz(bench, serve(obeying(write)), 8, then))
    assert [line["prediction"] for line in run.predictions()] == [f"Answer: {gold}" for gold in "ABCDABCD"]
    assert run.predictions()[-1]["reasoning"] == "Answer: E\n\nQuestion: is it?"


def test_a_thought_that_the_prompt_opens_and_the_limit_cuts_is_no_answer(bench, serve):
    server = serve(lambda asked: Say(f"Perhaps {right(asked)}\n\nor", "length"))
    run = bench(quiz(bench, server, 6, COMPLETIONS + "\nfor row in rows: row['question'] += '<think>\\n'"))
    assert (run.row()["value"], run.row()["truncated"]) == (0, 6)
    assert not any("stop" in body for body in server.bodies)


def test_prices_give_a_cost_and_an_estimate(bench, serve):
    def reply(asked):
        usage = {"prompt_tokens": 1000, "completion_tokens": 200, "prompt_tokens_details": {"cached_tokens": 400}}
        return web.json_response({"choices": [{"message": {"content": right(asked)}}], "usage": usage})

    then = """
        for row in rows: row['question'] = row['question'].ljust(4000)
        model.update(prices=dict(input=10, cached_input=1, output=50), max_out_len=2000)
    """
    config = quiz(bench, serve(reply), 10, then)
    estimate = bench(config, "--dry-run", "--repeats", 2).stdout
    assert re.search(r"0\.2000 for the prompts.* 1\.0000 for each 1,000 tokens.* 2\.2000 in all", estimate)
    run = bench(config, "--repeats", 2)
    assert run.summary["costs"] == {"m": pytest.approx(20 * (600 * 10 + 400 * 1 + 200 * 50) / 1e6)}
    assert "cost 0.3280" in run.stdout


def test_a_judge_has_a_cost_of_its_own(bench, serve):
    def verdict(asked):
        usage = {"prompt_tokens": 500, "completion_tokens": 10}
        return web.json_response({"choices": [{"message": {"content": "A"}}], "usage": usage})

    then = """
        from ais_bench.benchmark.configs.datasets._judge import judged
        datasets = [judged(dataset, rule_first=False)]
    """
    prices = 'datasets.judge_infer_cfg.judge_model.prices={"input": 2, "output": 100}'
    run = bench(quiz(bench, serve(), 4, then), "--judge-url", serve(verdict).url, "--cfg-options", prices)
    assert (run.summary["costs"], run.summary["judge_costs"]) == ({}, {"m": pytest.approx(0.008)})
    assert "the stored verdicts cost 0.0080" in bench("--mode", "viz", "--reuse").stdout
