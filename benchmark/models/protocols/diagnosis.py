"""Reads a service's error, in any of the shapes that services use, and says what kind it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from ...core.replies import Reply
from ..engine.faults import Cause, Fault, NoRoom, Unusable

_BILLING = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|billing_error|_spend_limit_"
    r"|organization_usage_limit_exceeded|credit balance is too low|budget_exceeded|Budget has been exceeded"
)
# Passing limits that come with a billing error's code or status: DashScope's, OpenRouter's and Groq's.
_THROTTLED = re.compile(r"token-limit|Allocated quota exceeded|in_flight_budget|rate_limit_exceeded")
_RETRY_DELAY = re.compile(r"retryDelay\W{2,8}(\d+(?:\.\d+)?)s")
_BAD_KEY = re.compile(r"(?i)API_KEY_INVALID|API key not valid|pass a valid API key")
_FILTERED = re.compile(
    r"(?i)content.(?:filter|policy|management policy)|ResponsibleAIPolicy|Content Exists Risk|invalid_prompt"
    r"|data_inspection_failed|\b(?:bio|cyber)_policy|input was flagged"
)
_FLAGGED = re.compile(r"flagged_input|input was flagged|\b(?:bio|cyber)_policy|content_policy_violation")
_OWN_TROUBLE = re.compile(r"(?i)unavailable|unreachable|timed? ?out|crash|internal (?:server )?error|_filter_error")
_QUOTED_REQUEST = re.compile(r"""(?s)(?:['"]input['"]: |input_value=).*""")  # as pydantic ends its messages
_OVERFLOW = re.compile(
    r"(?i)context_length_exceeded|maximum context length|context (?:size|length|window|limit)|max_model_len"
    r"|maximum model length|is longer than the|exceeds the maximum allowed length|request_too_large"
    r"|(?:prompt|input|message)s? (?:is |are )?too long|input (?:length|token count).{0,40} exceeds"
    r"|`inputs` (?:tokens|must have less than)|maximum input ids length|Range of input length"
)
_CONTEXT_SIZE = re.compile(
    r"(?i)(?:context (?:length|size) (?:is|of)?(?: only)? ?\(?|must be <= |max_model_len\D{0,20}|\+ \d+ > )(\d+)"
    r"(?!\w|\.\d)"  # as in 128k, which is rounded
)
_THOUSANDS_SEPARATOR = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PROMPT_SIZE = re.compile(
    r"(?i)(\d+) (?:in the messages|in your prompt|input tokens|tokens from the input|`inputs` tokens)"
    r"|context limit: (\d+) \+"
)
_OUTPUT_LIMIT = re.compile(r"max_(?:completion_|new_|output_)?tokens")
_OUTPUT_BLAMED = re.compile(_OUTPUT_LIMIT.pattern + r"|\b(?:output|completion)\b")
_ONLY_A_BOUND = re.compile(r"at least \d+ input|upper bound for")
_MOST_OUTPUT = re.compile(r"(?i)(?:at most|must be <=|cannot be greater than\D{0,40}|> |\[1, ) ?(\d+)")
_UNKNOWN_MODEL = re.compile(
    r"(?i)model_not_found|unknown_model|DeploymentNotFound|invalid model|model not exist|pinned to|unknown model"
    r"|model\b.{0,200}(?:does not exist|not found)|not_found_error.{0,20}model:|supported API model names"
)
_BAD_PARAMETER = re.compile(
    r"(?i)unsupported.(?:parameter|value)|unrecognized request|unexpected fields|extra (?:parameters|inputs)"
    r"|parameter_not_supported|unknown (?:field|parameter)|chat template|unexpected keyword"
)
_BLAMED_FIELD = re.compile(r'"(?:loc|param)": ?(\[[^\]]{0,200}\]|"[^"]{0,200}")')
# An error inside a stream has no status of its own, and some servers answer 500 to a bad request.
_BAD_REQUEST_IN_STREAM = re.compile(r'"(?:validation|invalid_request_error|BadRequestError)"')
_STATUS_IN_STREAM = re.compile(r'"code": ?"?([45]\d\d)\b')
_CODES = re.compile(r'"(?:code|type|error_type)": ?"([^"]{1,100})"')
_NEWER_VERSION = re.compile(r"(?i)only for api versions? (\d{4}-\d\d-\d\d(?:-preview)?)")
_MISFILED = re.compile(r"(?i)unexpected keyword argument|input is not supported")
_CHECK_KEY = "Give the right key with --api-key."
_CHECK_LOG = "Check the server's log."


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def server_words(text: str) -> str:
    """The message of an error body: nested, flat, listed, a string, under `detail`, or plain text."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", _message(_parsed(text))).split())


def _message(found: Any, depth: int = 8) -> str:
    if isinstance(found, list) and depth:
        return " ".join(_message(each, depth - 1) for each in found)
    if not (isinstance(found, dict) and depth):
        return str(found)
    key = next((key for key in ("message", "error", "detail", "msg") if found.get(key)), None)
    words = _message(found[key], depth - 1) if key else str(found)
    # OpenRouter passes on the provider's own error.
    if isinstance(metadata := found.get("metadata"), dict) and (raw := metadata.get("raw")):
        words += ": " + _message(_parsed(raw) if isinstance(raw, str) else raw, depth - 1)
    return words


def unfinished(reply: Reply | None = None) -> Fault:
    return Unusable("The reply ended unfinished, with no finish reason", _CHECK_LOG, reply)


def empty(reply: Reply | None = None) -> Fault:
    return Unusable("The reply has no content", _CHECK_LOG, reply)


def aborted(reason: str, reply: Reply | None = None) -> Fault:
    return Unusable(f"The server gave up: finish reason `{reason}`", _CHECK_LOG, reply)


def diagnose(
    status: int, text: str, sent_limit: int | None, sent_parameters: Iterable[str], limit_key: str = "max_tokens"
) -> Fault:
    """`status` is 200 for an error inside a successful response."""
    words = server_words(text)
    message = f"HTTP {status}: {words}" if status != 200 else f"Error in a 200 reply: {words}"
    is_json = isinstance(_parsed(text), (dict, list))
    if status == 200 and not is_json:
        return Unusable(f"The reply is not JSON: {text!r}", "Check that this config suits the server.")
    if status in (200, 500) and _MISFILED.search(text):
        status = 400
    elif status == 200 and (stated := _STATUS_IN_STREAM.search(text)):
        status = int(stated[1])
    elif status == 200 and _BAD_REQUEST_IN_STREAM.search(text):
        status = 400
    if fault := _of_the_account(status, text, message):
        return fault
    # A proxy's page is not the service's word. Nor is the rest of a body, which may quote the prompt.
    if is_json or (status in (400, 422) and not text.lstrip().startswith("<")):
        said = " ".join([_QUOTED_REQUEST.sub("", words), *_CODES.findall(text)])
        if _is_filtered(status, said, text):
            return Fault(Cause.CONTENT_FILTER, message)
        if (status in (200, 400, 413, 422, 424) and _OVERFLOW.search(said)) or "exceed_context_size" in said:
            return _overflow(message, sent_limit)
        if _OWN_TROUBLE.search(said) and _FILTERED.search(said):
            return Fault(Cause.TRANSIENT, message, _CHECK_LOG)
    if status in (502, 504):
        return Fault(Cause.UNAVAILABLE, message, _CHECK_LOG)
    if status in (200, 408, 409, 424) or (status >= 500 and status != 501):
        return Fault(Cause.TRANSIENT, message, _CHECK_LOG)
    return _client_error(status, text, message, sent_parameters, limit_key)


def _of_the_account(status: int, text: str, message: str) -> Fault | None:
    """Money, the key, or a limit on the rate."""
    throttled = status in (200, 402, 413, 429) and _THROTTLED.search(text)
    if not throttled and (status == 402 or _BILLING.search(text)):
        return Fault(Cause.FATAL, message, "Settle the account's billing or quota, then add --reuse.")
    if status == 401 or _BAD_KEY.search(text):
        return Fault(Cause.FATAL, message, _CHECK_KEY)
    if throttled or status in (429, 503, 529) or (status == 200 and ("overloaded" in text or "rate_limit" in text)):
        delay = _RETRY_DELAY.search(text)
        fix = "Try later with --reuse, or lower --request-rate."
        if status == 413:
            fix = "One request may be over the account's tokens a minute: lower --max-out-len, or raise that cap."
        return Fault(Cause.OVERLOADED, message, fix, float(delay[1]) if delay else None)
    return None


def _is_filtered(status: int, said: str, text: str) -> bool:
    if status == 403:  # which proxies send too, so only a service's own marks count
        return bool(_FLAGGED.search(text))
    refused = status in (200, 400, 422, 451) and _FILTERED.search(said)
    return bool(refused) and not (_OWN_TROUBLE.search(said) or _BAD_PARAMETER.search(said))


def _client_error(status: int, text: str, message: str, sent_parameters: Iterable[str], limit_key: str) -> Fault:
    if version := _NEWER_VERSION.search(text):
        fix = f"Add --cfg-options models.api_version={version[1]}, or give a URL that ends in /openai/v1."
        return Fault(Cause.FATAL, message, fix)
    if "supported in v1/responses" in text:
        return Fault(Cause.FATAL, message, "Use --models openai_responses.")
    if _UNKNOWN_MODEL.search(text):
        return Fault(Cause.NOT_FOUND, message, "Give the served name with --model-name.")
    if status in (404, 405, 501):
        return Fault(Cause.NOT_FOUND, message, "Check the path of --url, and that this config suits the server.")
    if status in (403, 407):
        return Fault(Cause.FORBIDDEN, message, _CHECK_KEY)
    if status == 413:
        return Fault(Cause.REFUSED, message, "Raise the size of request that the server, or its proxy, accepts.")
    if _OUTPUT_LIMIT.search(message) and (most := _MOST_OUTPUT.search(message)):
        return Fault(Cause.FATAL, message, f"Set --max-out-len {most[1]} or less.")
    blame = " ".join([message, *_BLAMED_FIELD.findall(text)])
    if named := [name for name in sent_parameters if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", blame)]:
        removal = json.dumps(dict.fromkeys(named))
        fix = f"The service refuses `{'`, `'.join(named)}`. Change it, or remove it: --generation-kwargs '{removal}'"
        return Fault(Cause.FATAL, message, fix)
    if limit_key in message and _BAD_PARAMETER.search(text):
        other = "max_completion_tokens" if limit_key == "max_tokens" else "max_tokens"
        fix = f"The service does not take the output limit as `{limit_key}`. Name it, as in: --cfg-options "
        return Fault(Cause.FATAL, message, f"{fix}models.limit_key={other}")
    cause = Cause.FATAL if _BAD_PARAMETER.search(text) else Cause.REFUSED
    return Fault(cause, message, "Change the model config so that the service accepts the request.")


def _overflow(message: str, sent_limit: int | None) -> Fault:
    """Unless the prompt alone is shown to be too long, a lower output limit may make it fit."""
    context, prompt = _size(_CONTEXT_SIZE, message), _size(_PROMPT_SIZE, message)
    may_fit = prompt < context if context and prompt is not None else _OUTPUT_BLAMED.search(message)
    if not (sent_limit and may_fit):
        return Fault(Cause.CONTEXT_LENGTH, message)
    is_exact = context and not _ONLY_A_BOUND.search(message)
    return NoRoom(message, sent_limit, context, prompt if is_exact else None)


def _size(pattern: re.Pattern[str], message: str) -> int | None:
    found = pattern.search(_THOUSANDS_SEPARATOR.sub("", message))
    return int(next(filter(None, found.groups()))) if found else None
