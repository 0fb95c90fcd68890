"""A model's config entry: the model itself, and the keys that say how to use it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..config.describe import as_data
from ..config.options.run import SAMPLING_KEYS
from ..config.values import checked
from ..core.errors import ConfigError, user_code
from ..core.redaction import log, redacted, register_secrets
from ..core.registry import MODELS, TEXT_POSTPROCESSORS, accepts, check_arguments, parameters
from .base import Model
from .prices import PriceKind


class RequestPolicy(Struct, frozen=True):
    """The keys that every model config may have, whatever its class."""

    abbr: str
    attr: Literal["service", "local"] | None = None
    summarizer_abbr: str | None = None
    max_out_len: Annotated[int, Meta(ge=1)] | None = None
    batch_size: Annotated[int, Meta(ge=1, le=100_000)] | Literal["auto"] | None = "auto"
    max_tokens_in_flight: Annotated[int, Meta(ge=1)] | None = None  # of long prompts; `auto` has a limit of its own
    request_rate: Annotated[float, Meta(ge=0, le=64_000)] | None = 0
    traffic_cfg: dict[str, Any] | None = None
    use_timestamp: bool = False
    retry: Annotated[int, Meta(ge=0, le=1000)] = 2
    timeout: Annotated[float, Meta(gt=0)] | None = None
    max_outage: Annotated[float, Meta(ge=0)] = 120
    prices: dict[PriceKind, Annotated[float, Meta(ge=0)]] | None = None
    accept_finish_reasons: tuple[str, ...] = ()  # further ones with which this service ends a whole reply
    omit_sampling: tuple[str, ...] = ()  # not sent, even where a benchmark's protocol has a value
    same_model: tuple[str, ...] = ()  # names in replies that count as one model
    context_size: Annotated[int, Meta(ge=1)] | None = None  # in tokens, for a server that does not state it
    pred_postprocessor: Any = None
    thinks_first: bool = False  # every reply begins with a thought, whose opening tag it may not show
    returns_tool_calls: bool | None = None
    run_cfg: dict[str, Any] | None = None
    min_out_len: int | None = None


@dataclass(frozen=True)
class ModelEntry:
    cfg: dict[str, Any]
    model: Model
    policy: RequestPolicy
    repeats: int | None
    postprocess: Callable[[Any], Any] | None

    @property
    def abbr(self) -> str:
        return self.policy.abbr

    @property
    def fixed_batch_size(self) -> int | None:
        return size if isinstance(size := self.policy.batch_size, int) else None

    def output_limit(self, of_inferencer: int | None = None) -> int | None:
        """For rows with no limit of their own. None leaves it to the server."""
        default = None if "max_out_len" in self.cfg else self.model.default_max_out_len
        return self.policy.max_out_len or of_inferencer or default

    def settings(self) -> dict[str, Any]:
        return dict(redacted(as_data(self.model.identity()))) | {"max_out_len": self.output_limit()}


def build_model(cfg: dict[str, Any]) -> ModelEntry:
    where = f"the model `{cfg['abbr']}`"
    kind, arguments = MODELS.split(cfg)
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise ConfigError(f"The `type` of {where} must be a subclass of Model, BaseAPIModel or BaseModel.")
    arguments = kind.translate_keys(arguments)
    cfg = {"type": kind, **arguments}
    shared = {key: arguments[key] for key in RequestPolicy.__struct_fields__ if key in arguments}
    policy = checked(shared, RequestPolicy, where)
    sampling = arguments.get("generation_kwargs") or {}
    if not isinstance(sampling, dict):
        raise ConfigError(f"`generation_kwargs` of {where} must be a dict.")
    repeats = sampling.get("num_return_sequences")
    if repeats is not None and not (isinstance(repeats, int) and repeats >= 1):
        raise ConfigError(f"`num_return_sequences` of {where} must be a whole number of at least 1.")
    own = {key: value for key, value in arguments.items() if key not in shared or key in parameters(kind)[0]}
    if misplaced := [key for key in SAMPLING_KEYS if key in own and not accepts(kind, key)]:
        raise ConfigError(f"`{misplaced[0]}` of {where} belongs in its `generation_kwargs`.")
    check_arguments(kind, own, where, also=RequestPolicy.__struct_fields__)
    with user_code(f"Building {where}"):
        model = kind(**own)
    model.given, model.context_size = own, policy.context_size
    model.returns_tool_calls = bool(policy.returns_tool_calls)
    register_secrets(vars(model).get("headers"))  # a user's class may have made one of a key, under any name
    postprocess = TEXT_POSTPROCESSORS.bind(policy.pred_postprocessor) if policy.pred_postprocessor else None
    entry = ModelEntry(cfg, model, policy, repeats, postprocess)
    limit_key, limit = model.limit_key, entry.output_limit()
    if limit and sampling.get(limit_key, limit) != limit:
        log.warning("%s: `max_out_len`, which is %d, replaces `%s` in generation_kwargs.", entry.abbr, limit, limit_key)
    return entry
