"""OpenAI, DeepSeek and Anthropic."""

import asyncio
import json
import socket

import anthropic as anthropic_package
import openai
import pytest
from aiohttp import web
from support.protocols import anthropic, anthropic_events, ask, named_events
from support.quiz import quiz
from support.server import Say, delta, error, events, right

from ais_bench.benchmark.core.replies import Request
from ais_bench.benchmark.errors import ConfigError
from ais_bench.benchmark.models.engine.faults import Cause
from ais_bench.benchmark.models.entry import build_model
from ais_bench.benchmark.records import Message

KEY = "sk-Hh40rTe9aL"
HELLO = [{"role": "user", "content": "Hello"}]
VARIABLES = {
    "OpenAIChat": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "api.openai.com"),
    "DeepSeekChat": ("DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "api.deepseek.com"),
    "AnthropicChat": ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "api.anthropic.com"),
    "AzureOpenAIChat": ("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT", "r.openai.azure.com"),
    "AzureAIInferenceChat": ("AZURE_AI_INFERENCE_API_KEY", "AZURE_AI_INFERENCE_ENDPOINT", "r.models.ai.azure.com"),
}


def built(kind, **keys):
    """Building a model opens no connection."""
    return build_model({"abbr": "m", "type": kind, **keys})


def test_the_openai_package_reads_our_test_server(serve):
    server = serve(lambda _: Say("Answer: A", reasoning="Hm"))
    with openai.OpenAI(base_url=server.url, api_key=KEY, _strict_response_validation=True) as client:
        whole = client.chat.completions.create(model="m", messages=HELLO)
        chunks = list(client.chat.completions.create(model="m", messages=HELLO, stream=True))
    assert whole.choices[0].message.content == "Answer: A"
    assert "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices) == "Answer: A"
    assert whole.usage.prompt_tokens == chunks[-1].usage.prompt_tokens == 10


@pytest.mark.parametrize("stream", [False, True])
def test_the_anthropic_package_sends_and_reads_what_we_do(serve, stream):
    server, asked = serve(anthropic), {"model": "m", "max_tokens": 9, "system": "Be brief.", "messages": HELLO}
    with anthropic_package.Anthropic(base_url=server.url, api_key=KEY) as client:
        if stream:
            with client.messages.stream(**asked) as pieces:
                message = pieces.get_final_message()
        else:
            message = client.messages.create(**asked)
    prompt = [Message("system", "Be brief."), Message("user", "Hello")]
    reply, ticks = ask("AnthropicChat", server.url, Request(prompt, 9), api_key=KEY, stream=stream)
    assert (reply.reasoning, reply.text) == (message.content[0].thinking, message.content[1].text)
    assert (reply.text, reply.finish_reason, ticks) == ("Answer: A", "stop", 3 * stream)
    assert (reply.usage.input_tokens, reply.usage.cached_tokens, reply.usage.output_tokens) == (
        10,
        5,
        message.usage.output_tokens,
    )
    names = ("Authorization", "x-api-key", "anthropic-version")
    theirs, ours = ((a.request.raw_path, a.body, *map(a.headers.get, names)) for a in server.asked)
    assert ours == theirs


def test_anthropic_takes_sampling_values_in_its_older_version(serve):
    server = serve(anthropic)
    ask("AnthropicChat", server.url + "/v1", api_key=KEY, max_out_len=None, generation_kwargs={"temperature": 0})
    (asked,) = server.asked
    assert (asked.request.path, asked.body["temperature"], asked.body["max_tokens"]) == ("/v1/messages", 0, 4096)
    assert [asked.headers.get(n) for n in ("anthropic-version", "x-api-key", "Authorization")] == [
        "2023-06-01",
        KEY,
        None,
    ]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("reason", "finish", "rejected"),
    [
        ("max_tokens", "length", None),
        ("model_context_window_exceeded", "length", None),
        ("refusal", "content_filter", "content_filter"),
    ],
)
def test_anthropics_stop_reasons(serve, stream, reason, finish, rejected):
    reply, _ = ask("AnthropicChat", serve(lambda asked: anthropic(asked, reason)).url, stream=stream)
    assert (reply.finish_reason, reply.rejected) == (finish, rejected)


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ([], Cause.TRANSIENT),
        ([{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}], Cause.OVERLOADED),
        ([{"type": "error", "error": {"type": "api_error", "message": "Internal"}}], Cause.TRANSIENT),
    ],
)
def test_an_anthropic_stream_that_fails(serve, ending, cause):
    server = serve(lambda _: named_events(*anthropic_events(["Answer: A"])[:-2], *ending))
    assert ask("AnthropicChat", server.url, stream=True)[0].cause is cause


@pytest.mark.parametrize(
    ("config", "reply", "path", "limit"),
    [
        ("openai_chat", right, "/v1/chat/completions", "max_completion_tokens"),
        ("azure_openai_chat", right, "/openai/deployments/m/chat/completions", "max_completion_tokens"),
        ("deepseek_chat", right, "/chat/completions", "max_tokens"),
        ("anthropic_chat", anthropic, "/v1/messages", "max_tokens"),
    ],
)
def test_a_run_sends_only_what_was_set_and_writes_no_key(bench, serve, config, reply, path, limit):
    def quoting(asked):
        return reply(asked) if asked.row else error(400, str(dict(asked.headers)), "content_filter")

    server = serve(quoting)
    flags = ("--models", config, "--url", server.url, "--api-key", KEY, "--model-name", "m", "--max-out-len", 9)
    run = bench(quiz(bench, server, 8, "del models"), *flags, "--debug", env={"OPENAI_LOG": "debug"})
    assert (run.row()["value"], run.row()["rejected"], run.row()["input_tokens"]) == (87.5, 1, 70)
    assert {(asked.request.path, *sorted(asked.body)) for asked in server.asked} == {(path, limit, "messages", "model")}
    assert all(KEY in str(asked.headers) for asked in server.asked)
    assert KEY not in run.output + "".join(path.read_text() for path in run.folder.rglob("*") if path.is_file())


def test_a_refused_sampling_value_stops_the_run(bench, serve):
    words = "Unsupported value: 'temperature' does not support 0.6 with this model."
    server = serve(lambda _: error(400, words, "unsupported_value"))
    then = "model.update(type='OpenAIChat', model='o3', batch_size=1, generation_kwargs=dict(temperature=0.6))"
    run = bench(quiz(bench, server, 20, then), status=1)
    assert len(server.asked) == 1
    assert words in run.stderr and """--generation-kwargs '{"temperature": null}'""" in run.stderr


@pytest.mark.parametrize("kind", VARIABLES)
def test_a_vendors_variable_goes_only_where_it_is_meant_to(serve, monkeypatch, kind):
    key_variable, url_variable, host = VARIABLES[kind]
    named, other = serve(lambda _: error(401, "No key")), serve(lambda _: error(401, "No key"))
    for name in (key_variable, "OPENAI_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    monkeypatch.setenv(url_variable, named.url)
    ask(kind, "")
    ask(kind, named.url + "/other/path")
    fault, _ = ask(kind, other.url)
    assert [KEY in asked.headers.get("api-key", asked.headers.get("Authorization")) for asked in named.asked] == [
        True
    ] * 2
    assert KEY not in str(other.asked[0].headers) and "Authorization" not in other.asked[0].headers
    assert f'--api-key "${key_variable}"' in fault.fix
    urls = {f"https://{host}": True, host: True, f"http://{host}": False, f"https://{host}.example.test": False}
    assert {url: KEY in str(built(kind, url=url).model.headers) for url in urls} == urls


@pytest.mark.parametrize("kind", ["OpenAIChat", "DeepSeekChat", "AnthropicChat"])
def test_the_vendors_address_needs_a_key_and_a_name(kind):
    model = built(kind).model
    assert model.address.startswith(f"https://{VARIABLES[kind][2]}/")
    with pytest.raises(ConfigError, match=f"{VARIABLES[kind][0]}.*--model-name"):
        model.require_complete()


@pytest.mark.parametrize(("kind", "base"), [("OpenAI", "/v1/chat/completions"), ("OpenAISDK", "/v1")])
def test_opencompass_keys(serve, monkeypatch, kind, base):
    server = serve()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    keys = dict(
        path="gpt-5",
        model="",
        key="ENV",
        openai_api_base=server.url + base,
        query_per_second=7,
        max_workers=3,
        max_seq_len=16384,
        max_out_len=9,
        mode="none",
        think_tag="</think>",
        temperature=0,
        extra_body={"top_k": 2},
        openai_extra_kwargs={"reasoning_effort": "low"},
        tokenizer_path="tokenizer",
        timeout=3600,
        meta_template={"round": [{"role": "HUMAN", "api_role": "HUMAN"}]},
    )
    entry = built(kind, **keys)
    assert (entry.policy.request_rate, entry.policy.batch_size, entry.model.path) == (7, 3, "tokenizer")
    ask(kind, "", **keys)
    (asked,) = server.asked
    sampling = {"temperature": 0, "top_k": 2, "reasoning_effort": "low", "max_completion_tokens": 9}
    assert asked.body == {"model": "gpt-5", "messages": HELLO, **sampling}
    assert (asked.request.path, asked.headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    elsewhere = serve()
    ask(kind, elsewhere.url, **keys | {"path": "qwen"})
    assert elsewhere.bodies[0]["max_tokens"] == 9 and "Authorization" not in elsewhere.asked[0].headers


def test_several_keys_take_turns(serve):
    server = serve()
    ask("OpenAISDK", server.url, *[Request("Hello")] * 3, key=["first-key", "second-key"])
    assert [asked.headers["Authorization"][7:] for asked in server.asked] == ["first-key", "second-key", "first-key"]


@pytest.mark.parametrize(("status", "cause"), [(429, Cause.OVERLOADED), (500, Cause.TRANSIENT), (307, Cause.NOT_FOUND)])
def test_one_attempt_neither_retries_nor_follows_a_redirect(serve, status, cause):
    server = serve(lambda _: error(status, "Not now", headers={"retry-after-ms": "1500", "Location": "/moved"}))
    fault, _ = ask("OpenAIChat", server.url)
    assert (fault.cause, len(server.asked), fault.retry_after) == (cause, 1, None if status == 307 else 1.5)


def test_network_faults_through_the_package(serve):
    async def cut(asked):
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
        await response.prepare(asked.request)
        await response.write(f"data: {json.dumps(delta('Ans'))}\n\n".encode())
        asked.request.transport.close()
        return response

    server = serve(cut)
    assert ask("OpenAIChat", server.url, stream=True)[0].cause is Cause.TRANSIENT
    assert "Use http://" in ask("OpenAIChat", server.url.replace("http", "https"))[0].fix
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert ask("OpenAIChat", f"127.0.0.1:{deaf.getsockname()[1]}")[0].cause is Cause.UNREACHABLE


def test_the_package_carries_as_many_requests_as_asked(bench, serve):
    everyone = asyncio.Event()

    async def reply(asked):
        if server.in_flight == 120:
            everyone.set()
        await everyone.wait()
        return right(asked)

    server = serve(reply)
    run = bench(quiz(bench, server, 120, "model.update(type='OpenAIChat', batch_size=120)"))
    assert (run.row()["value"], server.peak) == (100, 120)


def test_a_hung_request_through_the_package_is_asked_again(bench, serve):
    async def reply(asked):
        return right(asked) if asked.number else await asyncio.Event().wait()

    assert bench(quiz(bench, serve(reply), 1, "model.update(type='OpenAIChat', timeout=3)")).row()["value"] == 100


def test_the_package_takes_a_proxy_and_a_login_in_the_url(serve, monkeypatch):
    proxy, server = serve(), serve()
    assert ask("OpenAIChat", server.url.replace("//", "//user:secret-word@"))[0].text == "Answer: A"
    assert server.asked[0].headers["Authorization"].startswith("Basic ")
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    ask("OpenAIChat", server.url)
    assert (len(server.asked), proxy.asked[0].request.raw_path) == (1, f"{server.url}/v1/chat/completions")


def test_deepseek_while_queued_and_thinking(serve):
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "prompt_cache_hit_tokens": 8}

    def reply(asked):
        if not asked.body.get("stream"):
            choice = {"message": {"content": "A", "reasoning_content": "Hm"}, "finish_reason": "stop"}
            return web.Response(text="\n\n\n" + json.dumps({"choices": [choice], "usage": usage}))
        thoughts = [{"choices": [{"delta": {"content": None, "reasoning_content": text}}]} for text in ("", "Hm")]
        stream = events(*thoughts, delta("A"), delta("", "stop") | {"usage": usage}, "[DONE]")
        return web.Response(text=": keep-alive\n\n" + stream.text, content_type="text/event-stream")

    for stream in (False, True):
        found, ticks = ask("DeepSeekChat", serve(reply).url, stream=stream)
        assert (found.text, found.reasoning, found.usage.cached_tokens, ticks) == ("A", "Hm", 8, 2 * stream)
    server = serve(lambda _: Say("A", "insufficient_system_resource"))
    assert ask("DeepSeekChat", server.url)[0].cause is Cause.TRANSIENT
