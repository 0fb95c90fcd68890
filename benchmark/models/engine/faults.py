"""How an attempt can fail."""

from __future__ import annotations

from enum import Enum

from ...core.redaction import redact
from ...core.replies import Reply

_LONGEST_MESSAGE = 2000


class Cause(Enum):
    UNREACHABLE = "unreachable"  # no connection
    UNAVAILABLE = "unavailable"  # 502, 504: a gateway with nothing behind it
    OVERLOADED = "overloaded"  # 429, 503, 529
    TRANSIENT = "transient"  # 500, a cut stream, an aborted generation
    STALLED = "stalled"  # past its deadline
    OVERSIZE = "oversize"  # past the limit on a reply's size
    REFUSED = "refused"  # a 4xx that may be about this request alone
    NOT_FOUND = "not found"  # a wrong URL or model name, unless the endpoint has worked before
    FORBIDDEN = "forbidden"  # a wrong key, unless the endpoint has worked before
    FATAL = "fatal"  # key, billing or parameter: no request can succeed
    NO_ROOM = "output_limit"  # the prompt may fit, but not beside this output limit
    CONTEXT_LENGTH = "context_length"  # these two are the service's decision on one question
    CONTENT_FILTER = "content_filter"


REJECTIONS = (Cause.CONTEXT_LENGTH, Cause.CONTENT_FILTER)
NOT_RETRIED = (Cause.REFUSED, Cause.FORBIDDEN, Cause.OVERSIZE)


class Fault(Exception):
    """`message` is the server's own words; `fix` is ours, for when this fault ends the run."""

    reply: Reply | None = None  # what had been generated, which is kept but never graded

    def __init__(self, cause: Cause, message: str, fix: str = "", retry_after: float | None = None) -> None:
        message = redact(message)[:_LONGEST_MESSAGE]
        super().__init__(cause, message, fix, retry_after)
        self.cause, self.message, self.fix, self.retry_after = cause, message, fix, retry_after

    def __str__(self) -> str:
        return self.message


class Unusable(Fault):
    """A reply came, but it is empty, unreadable or badly ended."""

    def __init__(self, message: str, fix: str, reply: Reply | None = None) -> None:
        super().__init__(Cause.TRANSIENT, message, fix)
        self.args, self.reply = (self.message, fix), reply  # `args` builds it again in another process


class NoRoom(Fault):
    """The sizes are in tokens. One that the server did not state exactly is None."""

    def __init__(self, message: str, limit: int, context: int | None, prompt_tokens: int | None) -> None:
        size = context or "the context's size"
        fix = f"The output limit does not fit: set --max-out-len below {size}, less the prompt's length."
        super().__init__(Cause.NO_ROOM, message, fix)
        self.args = (self.message, limit, context, prompt_tokens)
        self.limit, self.context, self.prompt_tokens = limit, context, prompt_tokens


class Stopped(Exception):
    """The endpoint takes no more requests in this run."""
