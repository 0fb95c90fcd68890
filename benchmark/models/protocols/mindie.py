"""MindIE's native `/infer`."""

from __future__ import annotations

import json
from typing import Any

from yarl import URL

from ...core.registry import MODELS
from ...core.replies import Request
from ..engine.responses import Reader
from .tgi import GenerateModel, GenerationReader


class _InferReader(GenerationReader):
    failures = ("stop_sequence",)  # MindIE's word for an abort, an execution error or illegal input


@MODELS.register_module()
class MindieStreamApi(GenerateModel):
    def __init__(self, stream: bool = True, **keys: Any) -> None:
        super().__init__(stream=stream, **keys)

    def endpoint(self) -> URL:
        return self.route("/infer", "/infer")

    async def served_name(self) -> Any:
        return json.loads((await self.look_up(self.route("/v1/models", "/infer")))[1])["data"][0]["id"]

    def body(self, request: Request) -> dict[str, Any]:
        return super().body(request) | {"stream": self.stream}

    def reader(self, request: Request) -> Reader:
        return _InferReader()
