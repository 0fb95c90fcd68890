"""Each service's way to say that a request failed, and what we make of it."""

# ruff: noqa: E501

import json

import pytest
from aiohttp import web
from support.protocols import ask
from support.server import events

from ais_bench.benchmark.models.engine.faults import Cause


def nested(message, kind=None, code=None):
    return {"error": {"message": message, "type": kind, "param": None, "code": code}}


def flat(message, code):
    return {"object": "error", "message": message, "type": "BadRequestError", "param": None, "code": code}


def claude(kind, message):
    return {"type": "error", "error": {"type": kind, "message": message}}


def tgi(message, kind="validation"):
    return {"error": message, "error_type": kind}


LONG, FATAL, BUSY, AGAIN = Cause.CONTEXT_LENGTH, Cause.FATAL, Cause.OVERLOADED, Cause.TRANSIENT
TOO_MANY = "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096. Given: {} `inputs` tokens and 1000 `max_new_tokens`"
# The request has an output limit of 1000, and sets temperature and top_k.
CASES = {
    "VLLMCustomAPIChat": [
        (401, {"error": "Unauthorized"}, FATAL, "--api-key"),
        (400, nested("This model's maximum context length is 4096 tokens. Your prompt has 5000 input tokens."), LONG, ""),
        (400, nested("max_tokens=1000 cannot be greater than max_model_len=512."), Cause.NO_ROOM, "--max-out-len below 512"),
        (404, nested("The model `m` does not exist.", "NotFoundError", 404), Cause.NOT_FOUND, "--model-name"),
        (503, nested("The request queue is full.", None, 503), BUSY, ""),
        (200, nested("EngineCore encountered an issue.", "InternalServerError", 500), AGAIN, ""),
        (200, nested("temperature must be non-negative", "BadRequestError", 400), FATAL, "`temperature`"),
        (400, flat("The input (5000 tokens) is longer than the model's context length (4096 tokens).", 400), LONG, ""),
        (400, flat("Input length (5000 tokens) exceeds the maximum allowed length (4090 tokens).", 400), LONG, ""),
        (400, nested("request (1531 tokens) exceeds the available context size (1024 tokens), try increasing it", "exceed_context_size_error", 400), LONG, ""),
        (400, nested("Input is too long for requested model."), LONG, ""),
        (400, nested("The prompt was blocked by the content filter."), Cause.CONTENT_FILTER, ""),
        (500, nested("image input is not supported", "server_error", 500), Cause.REFUSED, ""),
        (503, nested("server busy, please try again.", "api_error"), BUSY, ""),
        (422, {"detail": "Unexpected fields in the request: {'top_k'}"}, FATAL, '{"top_k": null}'),
        (500, "Internal Server Error", AGAIN, ""),
    ],
    "OpenAIChat": [
        (400, nested("Unrecognized request argument supplied: top_k"), FATAL, '{"top_k": null}'),
        (400, nested("Unrecognized request argument supplied: max_completion_tokens"), FATAL, "limit_key=max_tokens"),
        (400, nested("Your input exceeds the window.", None, "context_length_exceeded"), LONG, ""),
        (429, nested("Rate limit reached.", "tokens", "rate_limit_exceeded"), BUSY, ""),
        (429, nested("You exceeded your quota.", "insufficient_quota", "insufficient_quota"), FATAL, "billing"),
        (429, nested("Limit reached.", None, "project_spend_limit_exceeded"), FATAL, "billing"),
        (200, nested("Our servers are busy.", None, "server_is_overloaded"), BUSY, ""),
    ],
    "DeepSeekChat": [
        (402, nested("Insufficient Balance"), FATAL, "billing"),
        (400, nested("Invalid max_tokens value, the valid range of max_tokens is [1, 512]"), FATAL, "--max-out-len 512"),
        (400, nested("Content Exists Risk", "invalid_request_error"), Cause.CONTENT_FILTER, ""),
    ],
    "AzureAIInferenceChat": [
        (422, {"status": 422, "code": "parameter_not_supported", "detail": {"loc": ["body", "temperature"], "input": 0.5}, "message": "One of the parameters is not supported."}, FATAL, "`temperature`"),
        (400, {"detail": "Extra parameters ['top_k'] are not allowed when extra-parameters is not set"}, FATAL, "`top_k`"),
        (400, {"status": 400, "code": "content_filter", "message": "Filtered.", "param": "messages"}, Cause.CONTENT_FILTER, ""),
    ],
    "AzureOpenAIChat": [
        (400, {"error": {"message": "Filtered.", "innererror": {"code": "ResponsibleAIPolicyViolation"}}}, Cause.CONTENT_FILTER, ""),
        (429, nested("You have exceeded the token rate limit. Increase your quota.", None, "429"), BUSY, ""),
        (404, nested("The API deployment does not exist.", None, "DeploymentNotFound"), Cause.NOT_FOUND, "--model-name"),
    ],
    "AnthropicChat": [
        (529, claude("overloaded_error", "Overloaded"), BUSY, ""),
        (429, claude("rate_limit_error", "Slow down"), BUSY, ""),
        (429, claude("rate_limit_error", "enforced_spend_limit_reached"), FATAL, "billing"),
        (402, claude("billing_error", "No credit"), FATAL, "billing"),
        (413, claude("request_too_large", "Too large"), LONG, ""),
        (400, claude("invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"), LONG, ""),
        (400, claude("invalid_request_error", "max_tokens: 1000 > 512, which is the maximum"), FATAL, "--max-out-len 512"),
        (400, claude("invalid_request_error", "`temperature` is not supported for this model."), FATAL, "`temperature`"),
        (404, claude("not_found_error", "model: m"), Cause.NOT_FOUND, "--model-name"),
    ],
    "TGICustomAPI": [
        (422, tgi(TOO_MANY.format(5000)), LONG, ""),
        (200, tgi(TOO_MANY.format(5000)), LONG, ""),
        (422, tgi("Input validation error: `inputs` must have less than 1024 tokens. Given: 1531"), LONG, ""),
        (422, tgi("Input validation error: `max_new_tokens` must be <= 512. Given: 1000"), FATAL, "--max-out-len 512"),
        (200, tgi("Input validation error: `top_k` must be strictly positive"), FATAL, "`top_k`"),
        (429, tgi("Model is overloaded", "overloaded"), BUSY, ""),
        (200, tgi("Model is overloaded", "overloaded"), BUSY, ""),
        (424, tgi("Request failed during generation", "generation"), AGAIN, ""),
    ],
    "MindieStreamApi": [
        (422, tgi("temperature must be in (0.0, 2.0]"), FATAL, "`temperature`"),
        (200, tgi("Engine callback timeout.", "Generation Error"), AGAIN, ""),
    ],
    "TritonCustomAPI": [
        (400, {"error": "Request for unknown model: 'm' is not found"}, Cause.NOT_FOUND, "--model-name"),
        (500, {"error": "Error generating stream: Unexpected keyword argument 'top_k'"}, FATAL, "`top_k`"),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("kind", "status", "body", "cause", "fix"), [(kind, *case) for kind, cases in CASES.items() for case in cases]
)
def test_an_error_is_told_for_what_it_is(serve, kind, status, body, cause, fix):
    text = body if isinstance(body, str) else json.dumps(body)
    server = serve(lambda _: events(text, "[DONE]") if status == 200 else web.Response(status=status, text=text))
    sampling = {"temperature": 0.5, "top_k": 3}
    fault, _ = ask(kind, server.url, stream=status == 200, max_out_len=1000, generation_kwargs=sampling)
    assert fault.cause is cause and fix in fault.fix
    assert "{" not in fault.message.replace("{'top_k'}", "")  # the server's words, without their wrapping
