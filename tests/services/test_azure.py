"""Azure's two APIs: our requests are those of Microsoft's and OpenAI's packages."""

import asyncio
import time
from types import SimpleNamespace

import openai
import pytest
from azure.ai.inference import ChatCompletionsClient
from azure.core.credentials import AccessToken, AzureKeyCredential
from support.protocols import ask
from support.quiz import quiz
from support.server import delta, error, events, right

from ais_bench.benchmark.core.replies import Request
from ais_bench.benchmark.errors import ConfigError
from ais_bench.benchmark.models import AzureAIInferenceChat, AzureOpenAIChat
from ais_bench.benchmark.models.engine.faults import Cause, Fault
from ais_bench.benchmark.models.protocols import entra
from ais_bench.benchmark.records import Message

KEY = "az-Vb72kQp0x"
PROMPT = [Message("system", "\n  Be brief.\n  "), Message("user", "Größe? <<B>>")]
MESSAGES = [{"role": "system", "content": "\n  Be brief.\n  "}, {"role": "user", "content": "Größe? <<B>>"}]


class Credential:
    def __init__(self, life=3600):
        self.life, self.scopes = life, []

    def get_token(self, *scopes, **_):
        self.scopes.append(scopes)
        return AccessToken("entra-token", int(time.time()) + self.life)


def assert_same_requests(server):
    theirs, ours = (
        {
            "path and query": asked.request.raw_path,
            "body": asked.body,
            **{name: asked.headers.getall(name, None) for name in ("Authorization", "api-key", "extra-parameters")},
        }
        for asked in server.asked
    )
    assert ours == theirs


@pytest.mark.parametrize("path", ["", "/models"])
@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"model": "Phi3-mini"}, {"model": "Phi3-mini"}),
        ({}, {"model": ""}),
        ({"model": "m", "temperature": 0, "seed": 1}, {"generation_kwargs": {"temperature": 0, "seed": 1}}),
        ({"model": "m", "model_extras": {"top_k": 3}}, {"generation_kwargs": {"top_k": 3}}),
        ({"model": "m", "stream": True, "max_tokens": 9}, {"stream": True}),
    ],
)
def test_inference_requests_equal_the_packages(serve, path, theirs, ours):
    server = serve()
    with ChatCompletionsClient(server.url + path, AzureKeyCredential(KEY)) as client:
        client.complete(messages=MESSAGES, **theirs)
    reply, _ = ask(
        "AzureAIInferenceChat", server.url + path, Request(PROMPT, theirs.get("max_tokens")), api_key=KEY, **ours
    )
    assert reply.text == "Answer: B"
    assert_same_requests(server)


def test_inference_by_entra_equals_the_packages(serve):
    server, theirs, ours = serve(), Credential(), Credential()
    with ChatCompletionsClient(server.url, theirs, api_version="2025-05-01") as client:
        client.complete(messages=MESSAGES, model="m", enforce_https=False)
    ask("AzureAIInferenceChat", server.url, Request(PROMPT), credential=ours, api_version="2025-05-01")
    assert_same_requests(server)
    assert ours.scopes == theirs.scopes == [("https://ml.azure.com/.default",)]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("style", ["dated", "dated by entra", "v1", "v1 by entra"])
def test_azure_openai_requests_equal_the_packages(serve, style, stream):
    server, credential = serve(), Credential()
    ours = {"credential": credential} if "entra" in style else {"api_key": KEY}
    if style.startswith("dated"):
        url = server.url
        login = {"azure_ad_token_provider": lambda: "entra-token"} if "entra" in style else {"api_key": KEY}
        client = openai.AzureOpenAI(azure_endpoint=url, api_version="2024-10-21", **login)
    else:
        url = server.url + "/openai/v1/"
        client = openai.OpenAI(base_url=url, api_key="entra-token" if "entra" in style else KEY)
    streaming = {"stream": True, "stream_options": {"include_usage": True}} if stream else {}
    with client:
        client.chat.completions.create(model="my gpt", messages=MESSAGES, max_completion_tokens=9, **streaming)
    reply, _ = ask("AzureOpenAIChat", url, Request(PROMPT, 9), model="my gpt", stream=stream, **ours)
    assert (reply.text, reply.usage.input_tokens) == ("Answer: B", 10)
    assert_same_requests(server)
    assert credential.scopes == [("https://cognitiveservices.azure.com/.default",)] * ("entra" in style)


@pytest.mark.parametrize("secret", ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"])
def test_azure_openai_reads_the_packages_variables(serve, monkeypatch, secret):
    server = serve()
    for name, value in {"AZURE_OPENAI_ENDPOINT": server.url, secret: KEY, "OPENAI_API_VERSION": "2024-06-01"}.items():
        monkeypatch.setenv(name, value)
    with openai.AzureOpenAI() as client:
        client.chat.completions.create(model="m", messages=MESSAGES, max_tokens=9)  # the limit's name in that version
    ask("AzureOpenAIChat", "", Request(PROMPT, 9))
    assert_same_requests(server)


@pytest.mark.parametrize(
    ("kind", "url", "name", "address"),
    [
        (
            AzureAIInferenceChat,
            "phi.eastus.models.ai.azure.com",
            "",
            "/chat/completions?api-version=2024-05-01-preview",
        ),
        (
            AzureAIInferenceChat,
            "https://r.services.ai.azure.com/",
            "",
            "/models/chat/completions?api-version=2024-05-01-preview",
        ),
        (
            AzureAIInferenceChat,
            "https://r.services.ai.azure.com/models/chat/completions?api-version=7",
            "",
            "/models/chat/completions?api-version=7",
        ),
        (AzureAIInferenceChat, "https://r.services.ai.azure.com/openai/v1", "", "/openai/v1/chat/completions"),
        (
            AzureOpenAIChat,
            "https://r.openai.azure.com/openai/",
            "d",
            "/openai/deployments/d/chat/completions?api-version=2024-10-21",
        ),
        (
            AzureOpenAIChat,
            "https://r.openai.azure.com/openai/deployments/d/chat/completions?api-version=7",
            "",
            "/openai/deployments/d/chat/completions?api-version=7",
        ),
        (
            AzureOpenAIChat,
            "https://r.openai.azure.com/openai/deployments/d",
            "e",
            "/openai/deployments/e/chat/completions?api-version=2024-10-21",
        ),
        (AzureOpenAIChat, "https://r.openai.azure.com/openai/v1/chat/completions", "d", "/openai/v1/chat/completions"),
    ],
)
def test_urls_as_the_portal_shows_them(kind, url, name, address):
    """The model is only built, which opens no connection."""
    assert kind(url=url, model=name).address == f"https://{url.removeprefix('https://').split('/')[0]}{address}"


def test_three_models_from_the_environment_with_the_samples_body(bench, serve):
    server = serve()
    env = {"AZURE_AI_INFERENCE_ENDPOINT": server.url + "/models", "AZURE_AI_INFERENCE_API_KEY": KEY}
    run = bench("--models", "azure_ai_chat", "--datasets", "demo", "--model-name", "a", "b", "c", env=env)
    assert run.csv[0][-3:] == ["a", "b", "c"]
    assert {(tuple(asked.body), asked.headers["api-key"]) for asked in server.asked} == {(("messages", "model"), KEY)}


def test_no_endpoint_is_a_config_error_but_stored_answers_need_none(bench, serve):
    words = ("--models", "azure_ai_chat", "--datasets", "demo", "--model-name", "a")
    assert (
        "cannot run yet. Give the endpoint with --url or AZURE_AI_INFERENCE_ENDPOINT"
        in bench(*words, "--dry-run").stdout
    )
    scored = bench(*words, "--url", serve().url).row()["value"]
    assert bench(*words, "--mode", "eval", "--reuse").row()["value"] == scored
    with pytest.raises(ConfigError, match="AZURE_AI_INFERENCE_ENDPOINT"):
        asyncio.run(AzureAIInferenceChat().discover({}))


def test_a_run_outlives_its_tokens_and_writes_none_down(bench, serve):
    def reply(asked):
        echo = error(400, asked.headers["Authorization"], "content_filter")
        return right(asked) if asked.row else echo

    server = serve(reply)
    then = """
        import itertools, time, types

        class Brief:
            count = itertools.count()

            def get_token(self, *scopes):
                return types.SimpleNamespace(token=f"entra-token-{next(self.count)}-end", expires_on=time.time())

        model.update(type="AzureAIInferenceChat", credential=Brief(), batch_size=1)
    """
    run = bench(quiz(bench, server, 4, then), "--debug")
    assert [asked.headers["Authorization"] for asked in server.asked] == [
        f"Bearer entra-token-{n}-end" for n in range(4)
    ]
    written = run.output + "".join(path.read_text() for path in run.folder.rglob("*") if path.is_file())
    assert run.row()["rejected"] == 1 and "entra-token" not in written


def test_a_token_is_shared_renewed_early_and_kept_through_a_failure(monkeypatch):
    clock, calls = SimpleNamespace(now=0), []
    monkeypatch.setattr(entra, "time", SimpleNamespace(time=lambda: clock.now))

    class Flaky:
        async def get_token(self, scope):
            calls.append(clock.now)
            if clock.now > 6000:
                raise OSError("the sign-in service is away")
            return AccessToken(f"token-at-{clock.now}", clock.now + 3600)

    token = entra.EntraToken(Flaky(), ["scope"])

    def at(now):
        async def many():
            return {header["Authorization"] for header in await asyncio.gather(*(token.header() for _ in range(20)))}

        clock.now = now
        return asyncio.run(many())

    assert at(0) == at(3200) == {"Bearer token-at-0"}
    assert at(3400) == at(6800) == {"Bearer token-at-3400"}
    assert calls == [0, 3400, 6800]
    with pytest.raises(Fault) as raised:
        at(7001)
    assert raised.value.cause is Cause.UNAVAILABLE


def test_a_credential_that_fails_stops_the_run(serve):
    def provider():
        raise RuntimeError("please sign in")

    server = serve()
    fault, _ = ask("AzureOpenAIChat", server.url, credential=provider)
    assert (fault.cause, server.asked) == (Cause.FATAL, []) and "please sign in" in fault.message
    with pytest.raises(ConfigError, match="get_token"):
        ask("AzureOpenAIChat", server.url, credential=KEY)


@pytest.mark.parametrize(("finish", "rejected"), [("stop", None), ("content_filter", "content_filter")])
def test_a_stream_with_filter_results(serve, finish, rejected):
    opening = {"id": "", "choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
    annotation = {"choices": [{"index": 0, "finish_reason": None, "content_filter_results": {}}]}
    server = serve(lambda _: events(opening, delta("A"), annotation, delta(None, finish), annotation, "[DONE]"))
    reply, ticks = ask("AzureOpenAIChat", server.url, stream=True)
    assert (reply.text, reply.finish_reason, reply.rejected, ticks) == ("A", finish, rejected, 1)
