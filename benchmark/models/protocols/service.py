"""What all HTTP services share: an address, a key and sampling values."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from yarl import URL

from ...config.options import KEY_VARIABLE
from ...config.options.run import SAMPLING_KEYS
from ...core.errors import ConfigError
from ...core.redaction import HIDDEN, redacted_url, register_secrets, remember
from ...core.replies import Request
from ..base import Backend, Model
from ..engine.faults import Cause, Fault
from ..engine.responses import Call, Reader
from ..engine.transport import Http
from .counts import count
from .diagnosis import diagnose
from .likelihood import CANNOT_SCORE, Likelihoods
from .raw_prompts import RawPrompts
from .usage_check import UsageCheck
from .vendor import Vendor, secret_variable

_NO_ADDRESS = "https://no-address.invalid"  # stored answers can be scored without one
_KEY_HEADERS = ("authorization", "api-key", "x-api-key")
_SCORING_FIELDS = ("echo", "logprob", "decoder_input_details")
_REFUSALS = (Cause.FATAL, Cause.REFUSED)
_MOST_STOPS = 4  # that every server takes; the inferencer applies them all


class ServiceModel(Model):
    """A protocol defines `endpoint`, `body` and `reader`."""

    vendor: Vendor | None = None
    limit_key = "max_tokens"
    takes_stop = False  # whether `body` passes a request's stop strings on

    def __init__(
        self,
        model: str = "",
        url: str = "",
        host_ip: str | None = None,
        host_port: int | None = None,
        enable_ssl: bool = False,
        api_key: str = "",
        headers: dict[str, str] | None = None,
        stream: bool = False,
        generation_kwargs: dict[str, Any] | None = None,
        limit_key: str = "",
        max_out_len: int | None = None,
        meta_template: dict[str, Any] | None = None,
        path: str = "",
        trust_remote_code: bool = False,
        verbose: bool = False,
        stop_at_server: bool = False,
    ) -> None:
        super().__init__(generation_kwargs, meta_template)
        self.model, self.stream = model or "", bool(stream)
        self.stop_at_server = stop_at_server
        self.max_out_len = max_out_len  # for warnings; each request brings its own
        self.path, self.trust_remote_code = path, trust_remote_code  # of the tokenizer, for load tests
        if self.vendor and not url and host_ip is None and host_port is None:
            url = self.vendor.url or _NO_ADDRESS
        host, port = "localhost" if host_ip is None else host_ip, 8080 if host_port is None else host_port
        self.base = _base_url(url or "", host, port, enable_ssl)
        if self.vendor and self.vendor.hosts(self.base) and "://" not in (url or ""):
            self.base = _base_url(url or "", host, port, tls=True)
        self.configure()
        self.limit_key = limit_key or self.limit_key
        api_key = "" if api_key == HIDDEN else str(api_key or "").strip()  # a saved config has the first
        api_key = re.sub(r"(?i)^Bearer\s+", "", api_key)  # as copied from a header
        remember(api_key)
        self._has_own_key = bool(api_key)
        if not isinstance(headers or {}, Mapping):
            raise ConfigError('`headers` must be a dict, such as {"X-Team": "eval"}.')
        register_secrets(headers or {}, "headers")
        given = {**self.key_headers(api_key or self.ambient_key()), **(headers or {})}
        self._has_key = any(name.lower() in _KEY_HEADERS for name in given)
        self.headers = {"Content-Type": "application/json", **given}
        check_header_values(*self.headers.values())
        if self.base.user and "Authorization" in self.headers:
            raise ConfigError("Give either a login in the URL or a key, not both.")
        self._endpoint: URL | None = None

    def configure(self) -> None:
        """Make the choices that depend on the address and the model's name."""

    def ambient_key(self) -> str:
        """The key from the environment. A vendor's goes only where it is meant to go."""
        vendors = secret_variable(self.vendor.key_variable) if self.vendor else ""
        return (vendors if self.at_vendor_host else "") or secret_variable(KEY_VARIABLE)

    def withhold_shared_key(self, meant_for: Iterable[Model]) -> None:
        """For a judge: the key in AIS_BENCH_API_KEY was given for the models' servers, so it goes only there."""
        key = secret_variable(KEY_VARIABLE)
        origins = [model.base.origin() for model in meant_for if isinstance(model, ServiceModel)]
        if not key or self._has_own_key or self.base.origin() in origins:
            return
        for name, value in self.key_headers(key).items():
            if self.headers.get(name) == value and name not in (self.given.get("headers") or ()):
                del self.headers[name]
                self._has_key = False

    @property
    def at_vendor_host(self) -> bool:
        return bool(self.vendor and self.vendor.is_vendor_host(self.base))

    def key_headers(self, api_key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {api_key}"} if api_key else {}

    def endpoint(self) -> URL:
        raise NotImplementedError

    @property
    def gives_next_tokens(self) -> bool:
        """Whether a request with `continuations` and `parameters` can ask for the likeliest next tokens."""
        return False

    def scoring_endpoint(self) -> URL:
        """For a request with `continuations`, if the class has `scores_text`."""
        raise NotImplementedError

    def body(self, request: Request) -> dict[str, Any]:
        raise NotImplementedError

    def reader(self, request: Request) -> Reader:
        raise NotImplementedError

    def route(self, path: str, *without: str) -> URL:
        """`path` under the base URL, once the first of the endings `without` is taken off that."""
        prefix = self.base.path.rstrip("/")
        ending = next((ending for ending in without if prefix.endswith(ending)), "")
        return self.base.with_path(prefix.removesuffix(ending) + path).with_query(self.base.query)

    def parameters(self, request: Request) -> dict[str, Any]:
        """The user's sampling values, the output limit and the stop strings, in a new dict."""
        values = self.sampling(request.repeat) | (request.parameters or {})
        if request.max_out_len:
            values[self.limit_key] = request.max_out_len
        if request.stop and self.takes_stop:
            values.setdefault("stop", list(request.stop[:_MOST_STOPS]))
        return values

    async def call(self, request: Request) -> Call:
        if request.continuations:
            return Call(self.scoring_endpoint(), self.headers, self.body(request), self.reader(request))
        self._endpoint = self._endpoint or self.endpoint()
        return Call(self._endpoint, self.headers, self.body(request), self.reader(request), self.stream)

    def diagnose(self, status: int, text: str, request: Request) -> Fault:
        sampling = [*self.generation_kwargs, *(name for name in request.parameters or () if name in SAMPLING_KEYS)]
        limit = request.max_out_len or count(self.generation_kwargs, self.limit_key)
        fault = diagnose(status, text, limit, dict.fromkeys(sampling), self.limit_key)
        if status in (401, 403) and self.vendor and not self._has_key and secret_variable(self.vendor.key_variable):
            name = self.vendor.key_variable
            fault.fix = f'{name} was not sent, because this is not its host. To send it, add --api-key "${name}".'
        elif (
            request.continuations
            and (fault.cause in _REFUSALS or status == 500)
            and any(word in text for word in _SCORING_FIELDS)
        ):
            return Fault(Cause.FATAL, fault.message, CANNOT_SCORE)
        return fault

    @property
    def address(self) -> str:
        return redacted_url(str(self.endpoint()))

    def identity(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "endpoint": "chat" if self.chat else "completions",
            **self.generation_kwargs,
        }

    def missing_settings(self) -> Iterator[str]:
        """What has to be given before a request can be sent."""
        if self.vendor and str(self.base) == _NO_ADDRESS:
            yield f"Give the endpoint with --url or {self.vendor.url_variable}."
        elif self.vendor and self.vendor.hosts(self.base) and not self._has_key:
            yield f"Give the key with --api-key or {self.vendor.key_variable}."
        if not self.model and self.needs_name():
            yield "Name the model with --model-name."

    def needs_name(self) -> bool:
        """Whether the user must name the model, since the server cannot be asked for it."""
        return False

    def require_complete(self) -> None:
        if missing_settings := list(self.missing_settings()):
            raise ConfigError(
                f"The config of the {type(self).__name__} model is incomplete. {' '.join(missing_settings)}"
            )

    async def discover(self, known: dict[str, Any]) -> None:
        self.require_complete()

    async def look_up(self, url: URL, posted: Any = None) -> tuple[int, str]:
        async with Http.open(self, self.base) as http:
            return await http.look_up(url, self.headers, posted)

    def guarded(self, backend: Backend) -> Backend:
        """The backend, with what this server needs so that a prompt and its reply stay whole."""
        return backend if self.chat else RawPrompts(backend, self.takes_stop, self.stop_at_server)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Backend]:
        self.require_complete()
        async with Http.open(self, self.base) as http:
            name = f"{self.model} at {self.address}".removeprefix(" at ")
            with UsageCheck(self.guarded(http), name, self.context_size) as checked:
                yield Likelihoods(checked, self.gives_next_tokens) if self.scores_text else checked

    def preview(self, request: Request) -> Any:
        return self.body(request)


def check_header_values(*values: object) -> None:
    if not all(isinstance(text, str) and text.isascii() and text.isprintable() for text in values):
        raise ConfigError("A key or header holds a line break or a character that is not ASCII. Copy it again.")


def _base_url(url: str, host: str, port: int, tls: bool) -> URL:
    url, host = url.strip(), str(host).strip()
    if not url:
        url = f"[{host}]:{port}" if host.count(":") > 1 and "[" not in host else f"{host}:{port}"
    shown = redacted_url(url)
    try:
        base = URL(url if "://" in url else f"{'https' if tls else 'http'}://{url}")
        if base.scheme in ("http", "https") and base.host and base.port and " " not in base.host:
            return base
    except ValueError:
        pass
    escapes = " In a password, write # / ? as %23 %2F %3F." if "@" in url else ""
    raise ConfigError(f"`{shown}` is not a server's address. Write it like http://localhost:8000/v1.{escapes}")
