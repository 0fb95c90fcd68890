"""Reads a service's error, in any of the shapes that services use, and says what kind it is."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from ..engine.faults import Cause, Fault

_BILLING = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active|billing_error|_spend_limit_"
    r"|organization_usage_limit_exceeded|credit balance is too low"
)
_FILTERED = re.compile(
    r"(?i)content.(?:filter|policy|management policy)|ResponsibleAIPolicy|Content Exists Risk|invalid_prompt"
    r"|data_inspection_failed"
)
_OVERFLOW = re.compile(
    r"(?i)context_length_exceeded|maximum context length|context (?:size|length|window|limit)|max_model_len"
    r"|maximum model length|is longer than the|exceeds the maximum allowed length|request_too_large"
    r"|(?:prompt|input|message)s? (?:is |are )?too long|input (?:length|token count).{0,40} exceeds"
    r"|`inputs` (?:tokens|must have less than)"
)
_CONTEXT_SIZE = re.compile(
    r"(?i)(?:context (?:length|size) (?:is|of)?(?: only)? ?\(?|must be <= |max_model_len\D{0,20}|\+ \d+ > )(\d+)"
)
_PROMPT_SIZE = re.compile(
    r"(?i)(\d+) (?:in the messages|in your prompt|input tokens|tokens from the input|`inputs` tokens)"
    r"|context limit: (\d+) \+"
)
_OUTPUT_LIMIT = re.compile(r"max_(?:completion_|new_)?tokens")
_MOST_OUTPUT = re.compile(r"(?i)(?:at most|must be <=|cannot be greater than\D{0,40}|> |\[1, ) ?(\d+)")
_UNKNOWN_MODEL = re.compile(
    r"(?i)model_not_found|unknown_model|DeploymentNotFound|invalid model|model not exist|pinned to|unknown model"
    r"|model\b.{0,200}(?:does not exist|not found)|not_found_error.{0,20}model:"
)
_BAD_PARAMETER = re.compile(
    r"(?i)unsupported.(?:parameter|value)|unrecognized request|unexpected fields|extra (?:parameters|inputs)"
    r"|parameter_not_supported|unknown (?:field|parameter)|chat template|unexpected keyword"
)
_BLAMED_FIELD = re.compile(r'"(?:loc|param)": ?(\[[^\]]{0,200}\]|"[^"]{0,200}")')
# An error inside a stream has no status of its own, and some servers answer 500 to a bad request.
_BAD_REQUEST_IN_STREAM = re.compile(r'"(?:validation|invalid_request_error|BadRequestError)"|"code": ?4(?:00|22)\b')
_SERVER_ERROR_IN_STREAM = re.compile(r'"code": ?(50[0234])\b')
_MISFILED = re.compile(r"(?i)unexpected keyword argument|input is not supported")
_CHECK_KEY = "Give the right key with --api-key."
_CHECK_LOG = "Check the server's log."


def server_words(text: str) -> str:
    """The message of an error body: nested, flat, a string, under `detail`, or plain text."""
    try:
        found: Any = json.loads(text)
    except (ValueError, RecursionError):
        found = text
    while isinstance(found, dict) and (key := next((k for k in ("message", "error", "detail") if found.get(k)), "")):
        found = found[key]
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", str(found)).split())


def unfinished() -> Fault:
    return Fault(Cause.TRANSIENT, "The reply ended unfinished, with no finish reason", _CHECK_LOG)


def aborted(reason: str) -> Fault:
    return Fault(Cause.TRANSIENT, f"The server gave up: finish reason `{reason}`", _CHECK_LOG)


def diagnose(
    status: int, text: str, sent_limit: int | None, sent_parameters: Iterable[str], limit_key: str = "max_tokens"
) -> Fault:
    """`status` is 200 for an error inside a successful response."""
    words = server_words(text)
    message = f"HTTP {status}: {words}" if status != 200 else f"Error in a 200 reply: {words}"
    if (status == 200 and _BAD_REQUEST_IN_STREAM.search(text)) or (status in (200, 500) and _MISFILED.search(text)):
        status = 400
    elif status == 200 and (stated := _SERVER_ERROR_IN_STREAM.search(text)):
        status = int(stated[1])
    if status == 402 or _BILLING.search(text):
        return Fault(Cause.FATAL, message, "Settle the account's billing or quota, then add --reuse.")
    if status == 401:
        return Fault(Cause.FATAL, message, _CHECK_KEY)
    if status in (429, 503, 529) or (status == 200 and ("overloaded" in text or "rate_limit" in text)):
        return Fault(Cause.OVERLOADED, message, "Try later with --reuse, or lower --request-rate.")
    if status < 500 and status != 408 and _FILTERED.search(text):  # the filter itself may be down
        return Fault(Cause.CONTENT_FILTER, message)
    if status == 413 or (status < 500 and _OVERFLOW.search(text)) or "exceed_context_size" in text:
        return _overflow(message, sent_limit)
    if status in (502, 504):
        return Fault(Cause.UNAVAILABLE, message, _CHECK_LOG)
    if status in (200, 408, 409, 424) or (status >= 500 and status != 501):
        return Fault(Cause.TRANSIENT, message, _CHECK_LOG)
    return _client_error(status, text, message, sent_parameters, limit_key)


def _client_error(status: int, text: str, message: str, sent_parameters: Iterable[str], limit_key: str) -> Fault:
    if _UNKNOWN_MODEL.search(text):
        return Fault(Cause.NOT_FOUND, message, "Give the served name with --model-name.")
    if status in (404, 405, 501):
        return Fault(Cause.NOT_FOUND, message, "Check the path of --url, and that this config suits the server.")
    if status in (403, 407):
        return Fault(Cause.FORBIDDEN, message, _CHECK_KEY)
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
    """The output limit is at fault when it takes more of the context than the prompt does."""
    if sent_limit and (context := _CONTEXT_SIZE.search(message)):
        size, stated = int(context[1]), _PROMPT_SIZE.search(message)
        prompt = int(stated[1] or stated[2]) if stated else None
        if prompt is not None and prompt < min(size, sent_limit):
            fix = f"The output limit does not fit: this prompt leaves room for --max-out-len {size - prompt} at most."
            return Fault(Cause.FATAL, message, fix + " Leave some more for longer prompts.")
        blamed = _OUTPUT_LIMIT.search(message) or (sent_limit > size and str(sent_limit) in message)
        if prompt is None and sent_limit >= size and blamed:
            fix = f"The output limit does not fit: set --max-out-len below {size}, less the prompt's length."
            return Fault(Cause.FATAL, message, fix)
        if prompt is not None and prompt < size:
            message += f" This prompt would fit with --max-out-len {size - prompt}."
    return Fault(Cause.CONTEXT_LENGTH, message)
