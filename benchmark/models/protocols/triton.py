"""The generate extension of Triton Inference Server."""

from __future__ import annotations

import re
import uuid
from io import StringIO
from typing import Any

import msgspec
from msgspec import Struct
from yarl import URL

from ...core.errors import ConfigError
from ...core.registry import MODELS
from ...core.replies import Reply, Request, Usage
from ..engine.faults import Cause, Fault
from ..engine.responses import Reader, ServiceError, decode
from .diagnosis import unfinished
from .service import ServiceModel

_MODEL_PATH = re.compile(r"(?:/v2(?:/models(?:/(?P<name>[^/]+)(?P<version>/versions/[^/]+)?(?:/generate\w*)?)?)?)?/*$")
_VLLM_SWITCHES = dict.fromkeys(
    ("exclude_input_in_output", "return_finish_reason", "return_num_input_tokens", "return_num_output_tokens"), True
)


@MODELS.register_module()
class TritonCustomAPI(ServiceModel):
    chat = False
    name_key = "model_name"
    limit_key = "max_new_tokens"

    def __init__(self, model_name: str = "", model_version: str | int = "", backend: str = "", **keys: Any) -> None:
        """The names of parameters depend on the model: `backend="vllm"` uses those of Triton's vLLM backend."""
        if backend not in ("", "vllm"):
            raise ConfigError(
                f'`backend` must be "vllm" or empty, not {backend!r}. `limit_key` names the output limit.'
            )
        self.backend = backend
        if backend:
            self.limit_key = "max_tokens"
        super().__init__(**keys)
        named = _MODEL_PATH.search(self.base.path)
        assert named
        self.model = model_name or self.model or named["name"] or ""
        self._prefix = self.base.path[: named.start()]
        self._version = f"/versions/{model_version}" if model_version else named["version"] or ""
        for name, value in self.generation_kwargs.items():
            if not isinstance(value, (str, int, float)):
                raise ConfigError(f"Triton takes only texts, numbers and booleans as parameters: change `{name}`.")

    def endpoint(self) -> URL:
        action = "generate_stream" if self.stream else "generate"
        path = f"{self._prefix}/v2/models/{self.model}{self._version}/{action}"
        return self.base.with_path(path).with_query(self.base.query)

    def body(self, request: Request) -> dict[str, Any]:
        switches = {"stream": self.stream, **_VLLM_SWITCHES} if self.backend else {}
        return {"id": uuid.uuid4().hex, "text_input": request.prompt, "parameters": switches | self.parameters(request)}

    def reader(self, request: Request) -> Reader:
        return _OutputReader(str(request.prompt), states_its_end=bool(self.backend))

    def diagnose(self, status: int, text: str, request: Request) -> Fault:
        fault = super().diagnose(status, text, request)
        if fault.cause is Cause.FATAL and not self.backend and "max_new_tokens" in text and "keyword" in text:
            fault.fix = "This looks like Triton's vLLM backend. Add: --cfg-options models.backend=vllm"
        return fault

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": self.model + self._version}

    def needs_name(self) -> bool:
        return True


@MODELS.register_module()
class TritonCustomAPIStream(TritonCustomAPI):
    def __init__(self, **keys: Any) -> None:
        super().__init__(**{**keys, "stream": True})


class _Output(Struct, gc=False):
    text_output: str | list[str] | None = None
    finish_reason: str | None = None
    num_input_tokens: int | None = None
    num_output_tokens: int | None = None
    error: Any = None


_decoder = msgspec.json.Decoder(_Output)


class _OutputReader:
    def __init__(self, prompt: str, states_its_end: bool) -> None:
        self.prompt, self.text = prompt, StringIO(newline="")
        self.states_its_end, self.answered = states_its_end, False
        self.finish_reason: str | None = None
        self.input_tokens: int | None = None
        self.output_tokens: int | None = None

    def read(self, data: bytes) -> int:
        output: _Output = decode(_decoder, data)
        if output.error:
            raise ServiceError(data)
        if output.finish_reason not in (None, "None"):  # the vLLM backend sends Python's None as text
            self.finish_reason = output.finish_reason
        self.input_tokens = output.num_input_tokens or self.input_tokens
        if output.num_output_tokens is not None:
            self.output_tokens = (self.output_tokens or 0) + output.num_output_tokens
        self.answered |= output.text_output is not None
        return self.text.write("".join(output.text_output or ""))

    def finish(self) -> Reply:
        if not self.answered or (self.states_its_end and not self.finish_reason):
            raise unfinished()
        return Reply.of(
            text=self.text.getvalue().removeprefix(self.prompt),  # some backends repeat it, examples and all
            finish_reason=self.finish_reason,
            usage=Usage(self.input_tokens, self.output_tokens),
        )
