"""Keeps keys and tokens out of files, logs and messages."""

from __future__ import annotations

import base64
import logging
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

HIDDEN = "***"
# Shorter keys (`EMPTY`, `test`) are hidden where they are a value, but would garble running text.
_SHORTEST_IN_TEXT, _SHORTEST_IN_A_REPLY = 6, 16
# No word and no number, as in `sk-1234` and `not-a-real-key`.
_KEY_LIKE = re.compile(r"(?=.*[A-Za-z])(?:(?=.*\d)\S{7,}|(?=.*-)\S{12,})")
_SECRET_NAME = re.compile(
    r"(?i)(?:.*[-_])?(?:(?:api|access|secret)?key|secret|password|passwd|authorization|cookie|credential"
    r"|sig|signature|(?:access|api|auth|ad|hf|bearer|session|hub)[-_]?token)s?|token"
)
_FIELD_NAME = re.compile(r"(?:limit|name|column|question|prompt|answer|label|target|text|input|output|id)_keys?")
_SENT_AS_GIVEN = ("headers", "query")  # any of their values may be a key
_HARMLESS_HEADER = re.compile(r"(?i)accept.*|content-type|user-agent|extra-parameters|.*-version|.*-beta")
_URL_PASSWORD = re.compile(
    r"(?<=://)[^/?#\s]+(?=@)|^[^/?#\s:]+:[^/?#\s]+(?=@)"
    r"|(?:^|(?<=://))[^/?#\s:\[]+:(?!//|\d+[/?])[^@\s]+(?=@)"  # with separators that should have been escaped
)
_URL_NAMES = ("url", "endpoint", "api_base", "proxy")
_WITH_LOGIN = re.compile(r"[\w+]{1,40}://[^/\s:@]+:[^\s@]+@\S+")
_URL_QUERY_VALUE = re.compile(r"(?<=[?&])(?!api-version=)([^=&#\s]+=)([^&#\s]+)")

_known: set[str] = set()


def remember(secret: object) -> None:
    """From now on, `redact` hides this value."""
    if isinstance(secret, (list, tuple)):
        for item in secret:
            remember(item)
    elif isinstance(secret, str) and secret.strip():
        for form in (secret.strip(), secret.split()[-1]):  # the second drops `Bearer`
            if len(form) >= _SHORTEST_IN_TEXT:
                _known.update((form, quote(form, safe=""), unquote(form)))


def known_secrets() -> list[str]:
    """For another process to `remember`."""
    return list(_known)


def redact(text: str) -> str:
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text


def without_keys(replies: bytes) -> bytes:
    """For JSON that holds a model's words. A short secret that is a word or a number could be the answer."""
    for secret in sorted(_known, key=len, reverse=True):
        is_distinct = len(secret) >= _SHORTEST_IN_A_REPLY or _KEY_LIKE.fullmatch(secret)
        if is_distinct and '"' not in secret and "\\" not in secret:
            replies = replies.replace(secret.encode(errors="replace"), HIDDEN.encode())
    return replies


def redacted_url(url: str) -> str:
    """The URL without its password and query values, which are remembered as secrets."""
    for login in _URL_PASSWORD.findall(url):
        remember([login.split(":", 1)[-1], base64.b64encode(unquote(login).encode()).decode()])  # as it is sent
    remember([value for _, value in _URL_QUERY_VALUE.findall(url)])
    return _URL_QUERY_VALUE.sub(rf"\1{HIDDEN}", _URL_PASSWORD.sub(HIDDEN, url))


def redacted(value: Any, name: str = "") -> Any:
    """A copy of a config value, stored under `name`, with its secrets hidden and remembered."""
    holder, _, name = name.rpartition(".")  # a key of --cfg-options is a path
    sent = holder.endswith(_SENT_AS_GIVEN) and not _HARMLESS_HEADER.fullmatch(name)
    known = bool(holder) and isinstance(value, str) and value in _known  # a user's class takes a key under any name
    if value and (sent or known or (_SECRET_NAME.fullmatch(name) and not _FIELD_NAME.fullmatch(name))):
        remember(value)
        return HIDDEN
    if isinstance(value, Mapping):
        if name.endswith(_SENT_AS_GIVEN):
            return {k: v if _HARMLESS_HEADER.fullmatch(k) else redacted(v, "key") for k, v in value.items()}
        return {key: redacted(item, str(key)) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [redacted(item, name) for item in value]
    if isinstance(value, str) and (name.endswith(_URL_NAMES) or _WITH_LOGIN.fullmatch(value)):
        return redacted_url(value)
    return value


def register_secrets(value: Any, name: str = "") -> None:
    """From now on, hide the secrets that a config value holds."""
    redacted(value, name)


def _redact_record(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), None
    return True


log = logging.getLogger("ais_bench")
log.addFilter(_redact_record)
