"""TGI, Triton and MindIE."""

import json

import pytest
from aiohttp import web
from huggingface_hub import InferenceClient, constants
from support.protocols import Described, ask, mindie, tgi, tgi_events, triton
from support.quiz import quiz
from support.server import events, right

from ais_bench.benchmark.core.replies import Request
from ais_bench.benchmark.errors import ConfigError
from ais_bench.benchmark.models.engine.faults import Cause

PROMPT = "question 0 <<A>>"
GENERATE = {"inputs": PROMPT, "parameters": {"details": True, "max_new_tokens": 9, "top_k": 5}}
TRITON = {"text_input": PROMPT, "parameters": {"max_new_tokens": 9, "top_k": 5}}


@pytest.mark.parametrize(
    ("config", "abbr", "reply", "path", "body"),
    [
        ("tgi_api_general", "tgi-api-general", tgi, "/generate", GENERATE),
        ("tgi_stream_api_general", "tgi-stream-api-general", tgi, "/generate_stream", GENERATE),
        ("triton_api_general", "triton-api-general", triton, "/v2/models/m/generate", TRITON),
        ("triton_stream_api_general", "triton-stream-api-general", triton, "/v2/models/m/generate_stream", TRITON),
        ("mindie_stream_api_general", "mindie-stream-api", mindie, "/infer", GENERATE | {"stream": True}),
    ],
)
def test_aisbenchs_configs(bench, serve, config, abbr, reply, path, body):
    server = serve(reply)
    flags = ["--models", config, "--host-ip", server.host, "--host-port", server.port, "--max-out-len", 9]
    flags += ["--generation-kwargs", '{"top_k": 5}', *(["--model-name", "m"] if reply is triton else [])]
    run = bench(quiz(bench, server, 4, "del models"), *flags)
    assert run.row(model=abbr)["value"] == 100
    assert [line["prediction"] for line in run.predictions()] == [f"Answer: {letter}" for letter in "ABCD"]
    assert body in [{key: value for key, value in sent.items() if key != "id"} for sent in server.bodies]
    assert {asked.request.path for asked in server.asked} == {path}


@pytest.mark.parametrize(
    ("kind", "reply", "keys", "input_tokens"),
    [
        ("TGICustomAPI", tgi, {}, 10),
        ("MindieStreamApi", mindie, {}, None),
        ("TritonCustomAPI", triton, {"backend": "vllm"}, 10),
    ],
)
@pytest.mark.parametrize("stream", [False, True])
def test_text_counts_and_timed_events(serve, kind, reply, keys, input_tokens, stream):
    found, ticks = ask(kind, serve(reply).url, stream=stream, **keys)
    assert (found.text, found.finish_reason, ticks) == ("Answer: A", "stop", 2 * stream)
    assert (found.usage.input_tokens, found.usage.output_tokens) == (input_tokens, 5)


@pytest.mark.parametrize(
    ("kind", "reply", "ticks"),
    [
        ("TGICustomAPIStream", tgi, 2),
        ("TritonCustomAPIStream", triton, 2),
        ("VLLMCustomAPIStream", right, 2),
        ("VLLMCustomAPIChatStream", right, 2),
        ("VllmMultiturnAPIChatStream", right, 2),
        ("VLLMCustomAPIOld", right, 0),
        ("VLLMFunctionCallAPIChat", right, 0),
    ],
)
def test_older_class_names(serve, kind, reply, ticks):
    found, timed = ask(kind, serve(reply).url, stream=False)
    assert (found.text, timed) == ("Answer: A", ticks)


def test_huggingface_hub_reads_our_tgi_server(serve, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)  # which would call the hub
    client = InferenceClient(serve(tgi).url, token="unused")
    whole = client.text_generation(PROMPT, details=True)
    *pieces, last = client.text_generation(PROMPT, details=True, stream=True)
    assert whole.generated_text == last.generated_text == "".join(piece.token.text for piece in pieces) == "Answer: A"
    assert (whole.details.finish_reason, last.details.input_length, last.token.special) == ("eos_token", 10, True)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ({"temperature": 0, "top_p": 0.9, "top_k": 4, "seed": 1}, {"do_sample": False, "seed": 1}),
        ({"temperature": 0.6, "top_p": 1.0}, {"temperature": 0.6}),
    ],
)
def test_values_that_tgi_refuses_are_said_in_its_words(serve, given, sent):
    server = serve(tgi)
    ask("TGICustomAPI", server.url, Request("Hello"), generation_kwargs=given)
    assert server.bodies[0]["parameters"] == {"details": True, **sent}


@pytest.mark.parametrize(("kind", "reply"), [("TGICustomAPI", tgi), ("MindieStreamApi", mindie)])
def test_answers_of_another_model_at_the_same_address_are_not_reused(bench, kind, reply):
    with Described({}, reply) as server:
        config, asked = quiz(bench, server, 2, f"model['type'] = '{kind}'"), []
        for name, flags in (("first", ()), ("first", ("--reuse",)), ("second", ("--reuse",))):
            server.description = {"model_id": name, "data": [{"id": name}]}
            bench(config, *flags)
            asked.append(len(server.asked))
    assert asked == [2, 2, 4]


def test_a_value_that_tgi_drops_is_named(bench, serve):
    then = "model.update(type='TGICustomAPI', generation_kwargs=dict(ignore_eos=True, top_k=3))"
    assert "TGI ignores `ignore_eos`." in bench(quiz(bench, serve(tgi), 1, then)).stderr


@pytest.mark.parametrize(
    ("kind", "reply", "keys"),
    [
        ("TGICustomAPI", lambda _: events(*tgi_events(["Answer: A"])[:-1]), {}),
        ("TGICustomAPI", lambda _: events({"error": "CUDA out of memory", "error_type": "generation"}), {}),
        ("MindieStreamApi", lambda asked: mindie(asked, "stop_sequence"), {}),
        ("MindieStreamApi", lambda _: events({"token": {"id": [1], "text": "Answer: A"}}), {}),
        ("TritonCustomAPI", lambda _: events(), {}),
        ("TritonCustomAPI", lambda _: events({"text_output": "Answer: A"}, {"error": "engine died"}), {}),
        ("TritonCustomAPI", lambda _: events({"text_output": "A", "finish_reason": "None"}), {"backend": "vllm"}),
        ("TritonCustomAPI", lambda _: events({"text_output": "A", "finish_reason": "abort"}), {"backend": "vllm"}),
    ],
)
def test_a_failure_inside_a_200_is_no_answer(serve, kind, reply, keys):
    assert ask(kind, serve(reply).url, stream=True, **keys)[0].cause is Cause.TRANSIENT


@pytest.mark.parametrize(("reason", "finish"), [("length", "length"), ("stop_sequence", "stop")])
def test_tgis_finish_reasons(serve, reason, finish):
    assert ask("TGICustomAPI", serve(lambda asked: tgi(asked, reason)).url)[0].finish_reason == finish


@pytest.mark.parametrize(
    ("path", "keys", "asked"),
    [
        ("/v2", {"model_name": "llama"}, "/v2/models/llama/generate"),
        ("/gateway", {"model_name": "llama", "model_version": 2}, "/gateway/v2/models/llama/versions/2/generate"),
        ("/v2/models/llama/versions/3/generate_stream", {"model": ""}, "/v2/models/llama/versions/3/generate"),
    ],
)
def test_triton_urls(serve, path, keys, asked):
    server = serve(triton)
    ask("TritonCustomAPI", server.url + path, **keys)
    assert server.asked[0].request.path == asked


def test_tritons_vllm_backend_is_recognised(serve):
    def reply(asked):
        words = "Error generating stream: Unexpected keyword argument 'max_new_tokens'"
        refused = web.Response(status=500, text=json.dumps({"error": words}))
        return triton(asked) if "max_tokens" in asked.body["parameters"] else refused

    server = serve(reply)
    fault, _ = ask("TritonCustomAPI", server.url)
    assert fault.cause is Cause.FATAL and "backend=vllm" in fault.fix
    assert ask("TritonCustomAPI", server.url, backend="vllm")[0].text == "Answer: A"


def test_a_missing_name_is_found_before_any_request(bench, serve):
    server = serve(triton)
    run = bench("--models", "triton_api_general", "--datasets", "demo", "--url", server.url, status=2)
    assert "--model-name" in run.stderr and not server.asked


@pytest.mark.parametrize(
    ("keys", "hint"),
    [({"model": ""}, "--model-name"), ({"generation_kwargs": {"stop": ["x"]}}, "`stop`"), ({"backend": "trt"}, "vllm")],
)
def test_mistakes_in_a_triton_config(serve, keys, hint):
    with pytest.raises(ConfigError, match=hint):
        ask("TritonCustomAPI", serve(triton).url, **keys)
