"""What a user's model class fills in for one request: AISBench's contract."""

from __future__ import annotations

from typing import Any

from ..core.records import Reply


class Output:
    def __init__(self, perf_mode: bool = False) -> None:
        self.perf_mode = perf_mode
        self.input: Any = None
        self.content: Any = ""
        self.reasoning_content: str | None = ""
        self.finish_reason: str | None = None  # ours: "length" marks a reply that the limit cut
        self.input_tokens: int | None = 0
        self.output_tokens: int | None = 0
        self.success, self.error_info = False, ""
        self.uuid, self.turn_id = "", 0
        self.extra_perf_data: dict[str, Any] = {}
        self.extra_details_data: dict[str, Any] = {}

    def get_prediction(self) -> Any:
        return self.content

    async def record_time_point(self) -> None:
        """Accepted: the engine keeps the time."""

    def fill(self, reply: Reply) -> None:
        self.content, self.reasoning_content, self.finish_reason = reply.text, reply.reasoning, reply.finish_reason
        self.input_tokens, self.output_tokens = reply.input_tokens, reply.output_tokens
        self.success, self.error_info = not reply.rejected, reply.error or ""

    def reply(self, max_out_len: int | None) -> Reply:
        used_up = max_out_len and (self.output_tokens or 0) >= max_out_len
        extra = {name: value for name in ("extra_perf_data", "extra_details_data") if (value := getattr(self, name))}
        return Reply(
            text="" if self.content is None else self.content,
            reasoning=self.reasoning_content or "",
            finish_reason=self.finish_reason or ("length" if used_up else "stop"),
            input_tokens=self.input_tokens or None,
            output_tokens=self.output_tokens or None,
            extra=extra or None,
        )


class RequestOutput(Output):
    pass
