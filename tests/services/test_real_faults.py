"""Services as they really behave, before a model that is always right."""

# ruff: noqa: E501

import asyncio
import json
import re
from pathlib import Path

import pytest
from aiohttp import web
from support.command import json_lines
from support.protocols import Described
from support.quiz import quiz
from support.server import Say, Server, error, right

REAL = json.loads(Path(__file__).with_name("real_errors.json").read_text())  # from tools/real/services.py


def real(name):
    return web.Response(status=REAL[name]["status"], text=REAL[name]["body"])


def chat(text, finish="stop", usage=None, choice=None, **fields):
    choices = [{"message": {"content": text}, "finish_reason": finish, **(choice or {})}]
    return web.json_response({"choices": choices, "usage": usage, **fields})


def lost(run):
    return {name: run.row()[name] for name in ("failed", "truncated", "rejected", "unparsed") if run.row()[name]}


def test_passing_faults_are_asked_again(bench, serve):
    faults = [
        lambda: Say("Answer: E", "network_error"),
        lambda: Say("Answer: E", "cancelled"),
        lambda: chat("Answer: E", choice={"error": {"code": 502, "message": "Provider disconnected"}}),
        lambda: chat(None, None),
        lambda: error(413, "Request too large on tokens per minute (TPM): Limit 6000", "rate_limit_exceeded"),
        lambda: error(429, "See https://help.aliyun.com/zh/model-studio/error-code#token-limit", "insufficient_quota"),
        lambda: error(402, "Too many requests in flight", 402, {"Retry-After": "0"}),
        lambda: web.json_response({"error": {"code": 429, "message": "Provider returned error"}}),
    ]
    server = serve(lambda asked: right(asked) if asked.attempt or asked.row % 4 else faults[asked.row // 4]())
    assert bench(quiz(bench, server, 32)).row()["value"] == 100 and len(server.asked) == 40


def test_a_proxys_page_is_no_rejection(bench, serve):
    pages = {0: (403, "<html>Blocked by the content filter</html>"), 4: (413, "<html>Request Entity Too Large</html>")}

    async def reply(asked):
        await asyncio.sleep(0.3 * (asked.row in pages))
        return (
            web.Response(status=pages[asked.row][0], text=pages[asked.row][1]) if asked.row in pages else right(asked)
        )

    assert lost(bench(quiz(bench, serve(reply), 8), "--batch-size", 2, status=1)) == {"failed": 2}


def test_limits_and_refusals_are_final(bench, serve):
    flagged = {"code": 403, "message": "Needs moderation", "metadata": {"reasons": ["x"], "flagged_input": "q"}}
    replies = [
        *(lambda word=word: Say("So", word) for word in ("repetition", "model_length", "model_context_window_exceeded")),
        *(lambda word=word: Say("So", word) for word in ("sensitive", "content_filter: PROHIBITED_CONTENT")),
        lambda: web.json_response({"error": flagged}, status=403),
        lambda: error(400, "Not allowed", "bio_policy"),
        lambda: error(424, "This model's maximum input ids length cannot be greater than 2048,the input ids length is 2757"),
        lambda: error(400, "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 30720]"),
        *(lambda name=name: real(name) for name in ("llama-server: prompt", "ollama: prompt")),
    ]  # fmt: skip
    server = serve(lambda asked: replies[asked.row]())
    assert lost(bench(quiz(bench, server, 11))) == {"truncated": 3, "rejected": 8} and len(server.asked) == 11


def test_an_unknown_ending_stops_the_run_until_it_is_accepted(bench, serve):
    server = serve(lambda asked: Say(right(asked), "done"))
    run = bench(quiz(bench, server, 200), status=1)
    assert len(server.asked) <= 20 and 'models.accept_finish_reasons=["done"]' in run.stderr
    assert json_lines(run.folder / "predictions/m/quiz_failed.jsonl")[0]["prediction"].startswith("Answer:")
    assert bench("--reuse", "--cfg-options", 'models.accept_finish_reasons=["done"]').row()["value"] == 100


def test_a_service_that_cannot_be_read_is_shown(bench, serve):
    server = serve(lambda _: web.json_response({"choices": "a shape of its own"}))
    assert "a shape of its own" in bench(quiz(bench, server, 200), status=1).stderr and len(server.asked) <= 20


def test_reuse_repairs_what_an_older_release_stored(bench, serve):
    run = bench(quiz(bench, server := serve(), 4))
    lines = run.predictions()
    lines[0] |= {"prediction": "", "output_tokens": None, "model": None}
    lines[1] |= {"prediction": "Answer: E", "finish_reason": "network_error"}
    (run.folder / "predictions/m/quiz.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert bench("--mode", "eval", "--reuse", status=1).row()["failed"] == 1
    assert bench("--reuse").row()["value"] == 100 and len(server.asked) == 6


@pytest.mark.parametrize(
    ("status", "body", "advice"),
    [
        (400, [{"error": {"code": 400, "message": "API key not valid. Please pass a valid API key."}}], "key. Give the right key"),
        (429, [{"error": {"message": "Quota", "details": [{"retryDelay": "86400s"}]}}], "a wait of 86,400 s"),
        (402, {"error": {"message": "Provider returned error", "metadata": {"raw": '{"message": "No funds"}'}}}, "error: No funds"),
        (422, {"error": {"message": "Budget has been exceeded! Current cost: 2"}}, "billing"),
        (400, {"error": {"message": "The supported API model names are a or b, but you passed c."}}, "--model-name"),
        (400, {"error": {"message": "Model o3 is enabled only for api versions 2024-12-01-preview and later"}}, "api_version=2024-12-01-preview"),
        (404, {"error": {"message": "This model is only supported in v1/responses"}}, "openai_responses"),
        (REAL["ollama: model"]["status"], json.loads(REAL["ollama: model"]["body"]), "--model-name"),
    ],
)  # fmt: skip
def test_advice_fits_the_cause(bench, serve, status, body, advice):
    server = serve(lambda _: web.json_response(body, status=status))
    assert advice in bench(quiz(bench, server, 50), status=1).stderr and len(server.asked) <= 8


def test_a_stop_keeps_the_replies_in_flight(bench, serve):
    async def reply(asked):
        while len(server.asked) < 40:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.5 * bool(asked.row))
        return right(asked) if asked.row else error(402, "Insufficient Balance")

    server = serve(reply)
    assert len(bench(quiz(bench, server, 40), "--batch-size", 40, status=1).predictions()) == 39


def test_one_score_is_one_models(bench, serve):
    server = serve(
        lambda asked: chat(right(asked), model="second" if asked.number >= 20 else "first" * (asked.row != 3))
    )
    run = bench(quiz(bench, server, 40), "--batch-size", 1, status=1)
    assert "from `first` to `second`" in run.stderr and len(run.predictions()) == 21 and run.csv[1][-1] == "-"
    assert run.row()["other_model"] == 1 and "from `first` to `second`" in bench("--reuse", status=1).stderr
    run = bench("--reuse", "--cfg-options", "models.same_model=[first,second]")
    assert run.row()["value"] == 100 and len(server.asked) == 41


def test_an_alias_and_the_build_are_shown(bench):
    runs = []
    for build in ("a", "b"):
        listed = {"data": [{"id": "alias", "root": f"/weights/{build}"}]}
        with Described(
            listed, lambda asked, b=build: chat(right(asked), model="real", system_fingerprint=f"fp_{b}{asked.row % 2}")
        ) as server:
            run = bench(quiz(bench, server, 4))
        runs.append(run.folder)
    assert "answered by `real`" in run.stdout and run.summary["answered_by"] == {"m": "real"}
    shown = bench("--compare", *runs, status=None).stdout
    assert "fp_b0, fp_b1" in shown and "/weights/a" in shown


@pytest.mark.parametrize(("limit", "refusal"), [(512, "sum"), (1024, "characters"), (4096, "limit")])
def test_a_prompt_that_fits_gets_the_room_that_there_is(bench, limit, refusal):
    def reply(asked):
        size, wanted = 1100 if asked.row == 3 else 600, asked.body["max_tokens"]
        if size + wanted > listed["max_model_len"]:
            return real(f"vllm 0.28.0: {'prompt' if wanted == 1 else refusal}")
        cut = wanted < (500 if asked.row == 2 else 5)
        usage = {"prompt_tokens": size, "completion_tokens": wanted if cut else 5}
        return chat("So", "length", usage) if cut else chat(right(asked), usage=usage)

    listed = {"id": "m", "max_model_len": 1024}
    with Described({"data": [listed]}, reply) as server:
        run = bench(quiz(bench, server, 4), "--max-out-len", limit)
        assert lost(run) == {"truncated": 1, "rejected": 1} and "3 replies had a lowered output limit" in run.stdout
        assert [line.get("max_out_len") for line in run.predictions()] == [424, 424, 424, None]
        if limit == 512:
            before = len(server.asked)
            assert bench("--reuse").row()["value"] == 50 and len(server.asked) == before
            listed["max_model_len"] = 8192
            assert bench("--reuse").row()["value"] == 75 and len(server.asked) == before + 1


def test_more_room_is_found_on_a_server_that_states_its_context_only_in_refusals(bench, serve):
    def reply(asked):
        wanted = asked.body["max_tokens"]
        if 600 + wanted > context:
            return error(
                400,
                f"The maximum context length is {context} tokens (600 in the messages, {wanted} in the completion).",
            )
        return right(asked) if wanted == 512 else Say("So", "length")

    context, server = 1024, serve(reply)
    first = bench(quiz(bench, server, 2), "--max-out-len", 512).predictions()
    assert bench("--reuse").predictions() == first
    context = 2048
    assert bench("--reuse").row()["value"] == 100


def test_only_a_proven_cut_rejects_a_prompt(bench):
    def reply(asked):
        return chat(right(asked), usage={"prompt_tokens": [512, 256, 70][asked.row], "completion_tokens": 5})

    with Described({"data": [{"id": "m", "max_model_len": 512}]}, reply) as server:
        run = bench(
            quiz(bench, server, 3, "for row, n in zip(rows, (400, 900, 300)): row['question'] += ' padding' * n")
        )
    assert [line.get("rejected") for line in run.predictions()] == ["context_length", "context_length", None]


class Ollama(Server):
    """With a context of 128 tokens, which it states once the model is loaded."""

    loaded = False

    async def _handle(self, request):
        name = "team/m:latest"
        if request.method == "GET":
            running = [{"name": name, "context_length": 128}] if self.loaded else []
            return web.json_response({"data": [{"id": name, "owned_by": "team"}], "models": running})
        self.loaded = True
        return await super()._handle(request) if len(await request.json()) > 1 else web.json_response({})


def test_ollama_hides_nothing(bench):
    def reply(asked):
        if asked.request.path == "/api/generate":
            assert asked.body["raw"] and asked.body["options"] == {"top_k": 3, "num_predict": 4096}
            return web.json_response({"response": right(asked), "done_reason": "stop", "eval_count": 3})
        if asked.request.path == "/api/chat":
            return web.json_response({}) if asked.row != 3 else real("ollama: prompt")
        return chat("So", usage={"prompt_tokens": 100, "completion_tokens": 300 if asked.row == 2 else 3})

    server, top_k = Ollama(reply), ("--generation-kwargs", '{"top_k": 3}')
    turns = "infer_cfg['prompt_template']['template']['begin'] = [dict(role='SYSTEM', prompt='Think first.')]"
    run = bench(quiz(bench, server, 4, turns), *top_k)
    assert lost(run) == {"unparsed": 2, "truncated": 1, "rejected": 1} and "ignores `top_k`" in run.stderr
    assert bench(quiz(bench, server, 4, "model['type'] = VLLMCustomAPI"), *top_k).row()["value"] == 100
    server.stop()


def test_thinking_is_kept_and_paid_for(bench, serve):
    def reply(asked):
        parts = [
            {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
            {"type": "text", "text": right(asked)},
        ]
        return chat(parts, usage={"prompt_tokens": 10, "completion_tokens": 10.0, "total_tokens": 2020})

    run = bench(quiz(bench, serve(reply), 2, "model['prices'] = dict(output=100)"))
    assert run.summary["costs"] == {"m": pytest.approx(0.402)} and run.predictions()[0]["reasoning"] == "Hm."


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda _: "!" * 30, "10 of 10 replies are degenerate"),
        (lambda asked: Say(f"{asked.row}. " + "I will help you. " * 60, "length"), "10 of 10 replies are degenerate"),
        (lambda _: "Answer: A", "every question got the same reply"),
        (lambda asked: Say(None, reasoning=right(asked)), "reasoning parser"),
    ],
)
def test_a_broken_deployment_is_named(bench, serve, reply, cause):
    shown = re.sub(r"\s+", " ", bench(quiz(bench, serve(reply), 10)).stdout)
    assert cause in shown and "prompt may need" not in shown and "Raise --max-out-len" not in shown
