"""A server that is always right, behind one fault after another. The true score is 100."""

import asyncio
import random
import resource
import socket
import threading
import time

import pytest
from aiohttp import web
from support.command import json_lines
from support.quiz import quiz
from support.server import Say, delta, error, events, right

STREAM = "model['stream'] = True"


def counts(run):
    row = run.row()
    return row["value"], {name: row[name] for name in ("failed", "truncated", "rejected", "unparsed") if row[name]}


async def open_stream(asked):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(asked.request)
    return response


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.mark.parametrize("batch_size", [8, "auto"])
def test_a_fifth_of_requests_get_500(bench, serve, batch_size):
    chance = random.Random(0)
    server = serve(lambda asked: error(500, "Internal error") if chance.random() < 0.2 else right(asked))
    assert counts(bench(quiz(bench, server), "--batch-size", batch_size)) == (100, {})
    assert len(server.asked) > 60


def test_passing_statuses_are_retried(bench, serve):
    statuses = [408, 409, 429, 500, 502, 503, 504, 529]
    server = serve(lambda asked: right(asked) if asked.attempt else error(statuses[asked.row], "Later"))
    assert counts(bench(quiz(bench, server, 8))) == (100, {})
    assert len(server.asked) == 16


def test_retry_after_pauses_the_endpoint_and_uses_no_attempts(bench, serve):
    arrivals = []

    def reply(asked):
        arrivals.append(time.monotonic())
        return error(429, "Slow down", headers={"Retry-After": "1"}) if asked.number < 32 else right(asked)

    server = serve(reply)
    assert counts(bench(quiz(bench, server), "--retry", 1)) == (100, {})
    assert arrivals[32] - arrivals[0] > 3  # each lane is refused four times, and waits each time
    assert len(server.asked) == 92


@pytest.mark.parametrize("status", [429, 500])
def test_a_wait_of_a_day_ends_the_run_and_keeps_the_replies_on_their_way(bench, serve, status):
    async def reply(asked):
        if asked.row == 0:
            await asyncio.sleep(2)
        elif asked.row < 20:
            await asyncio.sleep(0.3)
        else:
            return error(status, "Daily limit", headers={"Retry-After": "86400"})
        return right(asked)

    run = bench(quiz(bench, serve(reply)), status=1)
    assert "86,400 s" in run.stderr and len(run.predictions()) == 20


def test_questions_that_always_fail_do_not_hold_up_the_rest(bench, serve):
    server = serve(lambda asked: error(500, "CUDA error") if asked.row < 8 else right(asked))
    assert bench(quiz(bench, server), "--retry", 2, status=1).row()["failed"] == 8


def test_half_a_reply_is_not_read_as_an_error_message(bench, serve):
    half = 'data: {"choices": [{"delta": {"content": "The maximum context length is'
    server = serve(lambda asked: right(asked) if asked.attempt else web.Response(text=half))
    assert counts(bench(quiz(bench, server, 4, STREAM))) == (100, {})


def test_a_stream_that_ends_unfinished_is_asked_again_from_an_empty_buffer(bench, serve):
    endings = [[], ["[DONE]"], [delta("", "abort"), "[DONE]"], [{"error": {"message": "Died", "code": 500}}, "[DONE]"]]

    def reply(asked):
        return (
            right(asked) if asked.row % 5 or asked.attempt else events(delta("Answer: D or"), *endings[asked.row % 4])
        )

    run = bench(quiz(bench, serve(reply), then=STREAM))
    assert counts(run) == (100, {})
    assert {line["prediction"] for line in run.predictions()} == {f"Answer: {letter}" for letter in "ABCD"}


def test_a_stream_cut_at_the_socket(bench, serve):
    async def reply(asked):
        if asked.row % 5 or asked.attempt:
            return right(asked)
        response = await open_stream(asked)
        await response.write(events(delta("Answer: D or")).body)
        asked.request.transport.abort()
        return response

    run = bench(quiz(bench, serve(reply), then=STREAM))
    assert counts(run) == (100, {})
    assert not any("or" in line["prediction"] for line in run.predictions())


@pytest.mark.parametrize(
    ("rows", "words", "code", "kind"),
    [
        ((0, 1, 2), "This model's maximum context length is 4096 tokens.", None, "context_length"),
        ((7, 30, 59), "The prompt was filtered.", "content_filter", "content_filter"),
    ],
)
def test_rejected_questions_count_as_wrong_and_are_shown(bench, serve, words, code, kind, rows):
    server = serve(lambda asked: error(400, words, code) if asked.row in rows else right(asked))
    run = bench(quiz(bench, server))
    assert counts(run) == (95, {"rejected": 3})
    assert len(server.asked) == 60
    assert "3 rejected" in run.stdout and "5.00 points at stake" in run.stdout
    rejected = [line for line in run.predictions() if line.get("rejected")]
    assert [(line["rejected"], line["prediction"]) for line in rejected] == [(kind, "")] * 3
    assert words in rejected[0]["error_info"]


def test_a_run_whose_samples_were_all_rejected_has_no_score(bench, serve):
    run = bench(quiz(bench, serve(lambda _: error(400, "No", "context_length_exceeded")), 5), status=1)
    assert (run.row()["value"], run.csv[1][-1]) == (None, "-")
    assert "every sample was rejected" in run.stdout


@pytest.mark.parametrize(("form", "stream"), [("field", False), ("field", True), ("tags", True), ("unopened", False)])
def test_an_unfinished_thought_is_no_answer(bench, serve, stream, form):
    def reply(asked):
        thought, cut = f"Perhaps Answer: {asked.gold}", asked.row % 5 == 0
        if form == "field":
            return Say(None, "length", thought) if cut else Say(right(asked), reasoning="Answer: E")
        opening = "<think>" * (form == "tags")
        return Say(opening + thought, "length") if cut else f"{opening}Answer: E</think>{right(asked)}"

    run = bench(quiz(bench, serve(reply), then=f"model['stream'] = {stream}"))
    assert counts(run) == (80, {"truncated": 12})
    assert "20.00 points at stake" in run.stdout and "--max-out-len" in run.stdout
    whole = run.predictions()[1]
    assert (whole["prediction"], whole["reasoning"], whole["finish_reason"]) == ("Answer: B", "Answer: E", "stop")
    assert (whole["input_tokens"], whole["output_tokens"]) == (10, 5)


@pytest.mark.parametrize(
    "tags", [("[THINK]", "[/THINK]"), ("<seed:think>", "</seed:think>"), ("So. <think>", "</think>")]
)
def test_no_rule_and_no_stop_string_sees_a_thought(bench, serve, tags):
    def reply(asked):
        cut = Say(f"{tags[0]}Answer: {asked.gold}? Wait", "length")
        return cut if asked.row < 2 else f"{tags[0]}Answer: A?\n\nNo.{tags[1]}{right(asked)}"

    then = """
        infer_cfg["inferencer"]["stopping_criteria"] = ["\\n\\n"]
        eval_cfg["pred_postprocessor"] = "GPQA_Simple_Eval_postprocess"
    """
    assert counts(bench(quiz(bench, serve(reply), 10, then))) == (80, {"truncated": 2})


def test_a_thought_that_the_template_opened_is_known_from_any_reply_or_the_config(bench, serve):
    server = serve(lambda asked: Say(right(asked), "length") if asked.row < 5 else f"Hm.</think>{right(asked)}")
    config = quiz(bench, server, 10)
    assert counts(bench(config)) == (50, {"truncated": 5})
    assert counts(bench(config, "--mode", "eval", "--reuse", "--num-prompts", 5)) == (0, {"truncated": 5})
    assert counts(bench(quiz(bench, server, 5, "model['thinks_first'] = True"))) == (0, {"truncated": 5})


@pytest.mark.parametrize(
    "fault",
    [
        lambda: error(500, "The content filter service is temporarily unavailable"),
        lambda: error(408, "Content filtering timed out"),
        lambda: events({"error": {"code": 500, "message": "Context size has been exceeded."}}),
    ],
)
def test_a_servers_own_trouble_is_no_rejection(bench, serve, fault):
    server = serve(lambda asked: right(asked) if asked.row or asked.attempt else fault())
    assert counts(bench(quiz(bench, server, 4, STREAM))) == (100, {})


@pytest.mark.parametrize("model", ["VLLMCustomAPIChat", "'OpenAIChat'"])
def test_a_stream_is_whole_at_its_done_event(bench, serve, model):
    async def reply(asked):
        response = await open_stream(asked)
        await response.write(events(delta(right(asked), "stop"), "[DONE]").body)
        await asyncio.sleep(0.05 if asked.row % 2 else 3600)
        asked.request.transport.close()
        return response

    server = serve(reply)
    assert counts(bench(quiz(bench, server, 4, f"model.update(stream=True, type={model})"))) == (100, {})
    assert len(server.asked) == 4


def test_a_reply_with_no_answer_is_unparsed(bench, serve):
    run = bench(quiz(bench, serve(lambda asked: "I cannot tell." if asked.row < 6 else right(asked))))
    assert counts(run) == (90, {"unparsed": 6})


@pytest.mark.parametrize(
    ("status", "words", "code", "fix"),
    [
        (401, "Incorrect API key", None, "--api-key"),
        (403, "Forbidden", None, "--api-key"),
        (404, "Not Found", None, "--url"),
        (404, "The model `nope` does not exist.", None, "--model-name"),
        (402, "Insufficient Balance", None, "billing"),
        (429, "You exceeded your current quota", "insufficient_quota", "billing"),
        (400, "Unrecognized request argument supplied: top_k", None, "--generation-kwargs"),
        (400, "Something that nobody has seen before", None, "model config"),
    ],
)
def test_a_wrong_setting_stops_the_run_with_the_cause(bench, serve, status, words, code, fix):
    server = serve(lambda _: error(status, words, code))
    config = quiz(bench, server, 2000, "model.update(max_out_len=8192, generation_kwargs=dict(top_k=5))")
    run = bench(config, status=1)
    assert f"{server.url}/v1/chat/completions" in run.stderr and words.rstrip(".") in run.stderr and fix in run.stderr
    assert len(server.asked) <= 16
    assert run.csv[1][-1] == "-"


@pytest.mark.parametrize("named", [[], ["--model-name", "m"]])
def test_no_server(bench, named):
    url = f"http://127.0.0.1:{free_port()}"
    run = bench(quiz(bench, url), *named, status=1)
    assert url in run.stderr and "Start the server" in run.stderr


def test_billing_that_runs_out_keeps_what_was_paid_for(bench, serve):
    server = serve(lambda asked: right(asked) if asked.number < 30 else error(429, "No money", "insufficient_quota"))
    run = bench(quiz(bench, server), status=1)
    assert len(run.predictions()) == 30 and len(server.asked) <= 38
    assert (run.row()["value"], run.row()["provisional"], run.row()["failed"]) == (None, 100, 30)
    server.reply = right
    assert counts(bench("--reuse")) == (100, {})


def test_a_failure_is_never_a_wrong_answer(bench, serve):
    server = serve(lambda asked: error(500, "CUDA error") if asked.row == 7 else right(asked))
    run = bench(quiz(bench, server), status=1)
    assert not run.summary["complete"] and run.csv[1][-1] == "-"
    assert "100.00 (provisional)" in run.stdout and f"--reuse {run.folder.name}" in run.stdout
    assert not list(run.folder.glob("results/*/*.json"))
    (failure,) = json_lines(run.folder / "predictions/m/quiz_failed.jsonl")
    assert failure["id"] == 7 and "CUDA error" in failure["error_info"]
    server.reply, before = right, len(server.asked)
    run = bench(*run.summary["finish_command"].split()[1:])
    assert counts(run) == (100, {}) and len(server.asked) == before + 1
    assert not (run.folder / "predictions/m/quiz_failed.jsonl").exists()


@pytest.mark.parametrize("then", ["", STREAM])
def test_one_request_hangs(bench, serve, then):
    async def reply(asked):
        if asked.row == 3 and not asked.attempt:
            await asyncio.sleep(3600)
        return right(asked)

    config = quiz(bench, serve(reply), then=f"model['timeout'] = 3\n{then}")
    assert counts(bench(config)) == (100, {})


def test_a_hang_ends_by_itself_and_shows_meanwhile(bench, serve):
    async def reply(asked):
        if asked.row == 3 and not asked.attempt:
            await asyncio.sleep(3600)
        return right(asked)

    run = bench(quiz(bench, serve(reply)), "--max-out-len", 16)
    assert counts(run) == (100, {})
    assert "1 stalled" in run.stderr


def test_a_server_restart(bench, serve):
    def restart():
        server.stop()
        time.sleep(8)
        server.start()

    async def reply(asked):
        if asked.number == 20:
            threading.Thread(target=restart).start()
        if asked.number >= 20:
            await asyncio.sleep(0.1)
        return right(asked)

    server = serve(reply)
    assert counts(bench(quiz(bench, server, 200))) == (100, {})


def test_a_server_that_stays_down_leaves_the_run_incomplete(bench, serve):
    async def reply(asked):
        if asked.number == 20:
            threading.Thread(target=server.stop).start()
        if asked.number >= 20:
            await asyncio.sleep(3600)
        return right(asked)

    server = serve(reply)
    run = bench(quiz(bench, server, then="model['max_outage'] = 2"), status=1)
    assert (run.row()["value"], run.row()["failed"]) == (None, 40)
    server.start()


def test_one_models_outage_does_not_stop_the_others(bench, serve):
    down = f"models.append(dict(model, abbr='down', url='http://127.0.0.1:{free_port()}'))"
    run = bench(quiz(bench, serve(), then=down), status=1)
    assert run.csv[1][-2:] == ["100.00", "-"]


@pytest.mark.parametrize("shape", ["events", "line", "body", "comments"])
def test_a_reply_that_never_ends_meets_the_limit(bench, serve, shape):
    async def reply(asked):
        if asked.row:
            return right(asked)
        response = await open_stream(asked)
        piece = {"events": events(delta("x" * 2**16)).body, "comments": b": ping\n\n" * 2**13}.get(shape, b"x" * 2**16)
        while True:
            await response.write(piece)

    def little_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    config = quiz(bench, serve(reply), 4, STREAM * (shape != "body"))
    run = bench(config, status=1, preexec_fn=little_memory)
    assert ("2,097,152 lines" if shape == "comments" else "16 MiB") in run.stderr and run.row()["failed"] == 1


def test_a_number_is_an_exact_cap_that_is_reached_at_once(bench, serve):
    full = asyncio.Event()

    async def reply(asked):
        if server.in_flight == 300:
            full.set()
        await full.wait()  # no reply comes until the server is full
        return right(asked)

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    server = serve(reply)
    bench(quiz(bench, server, 700), "--batch-size", 300, preexec_fn=few_files)
    assert (server.peak, len(server.asked)) == (300, 700)


def test_auto_backs_off_when_the_server_refuses(bench, serve):
    async def reply(asked):
        if server.in_flight > 4:
            return error(503, "The queue is full")
        await asyncio.sleep(0.02)
        return right(asked)

    server = serve(reply)
    assert counts(bench(quiz(bench, server, 200), "--batch-size", "auto")) == (100, {})


def test_request_rate_paces(bench, serve):
    arrivals = []
    server = serve(lambda asked: arrivals.append(time.monotonic()) or right(asked))
    began = time.monotonic()
    bench(quiz(bench, server, 11), "--request-rate", 5)
    assert arrivals[-1] - began > 1.9


def test_warm_ups_are_sent_only_when_asked_and_not_recorded(bench, serve):
    server = serve()
    run = bench(quiz(bench, server, 5), "--num-warmups", 2)
    assert (len(server.asked), len(run.predictions())) == (7, 5)


def test_proxy_variables_are_honoured(bench, serve):
    proxy, direct = serve(), serve()
    config = quiz(bench, direct, 4)
    bench(config, env={"http_proxy": proxy.url, "no_proxy": ""})
    assert (len(proxy.asked), len(direct.asked)) == (4, 0)
    bench(config, env={"http_proxy": proxy.url, "no_proxy": "127.0.0.1"})
    assert (len(proxy.asked), len(direct.asked)) == (4, 4)


@pytest.mark.parametrize(
    "then",
    [
        "model['traffic_cfg'] = dict(ramp_up_strategy='linear', ramp_up_start_rps=1, ramp_up_end_rps=2, burstiness=0)",
        "model['use_timestamp'] = True; [row.update(timestamp=9000 - 700 * n) for n, row in enumerate(rows)]",
    ],
)
def test_ramps_and_timestamps_pace_an_accuracy_run_too(bench, serve, then):
    arrivals = []
    server = serve(lambda asked: arrivals.append(time.monotonic()) or right(asked))
    began = time.monotonic()
    assert counts(bench(quiz(bench, server, 4, then))) == (100, {})
    assert arrivals[-1] - began > 1.8
