"""A local model's config, checked, in the form that its process receives."""

from __future__ import annotations

from typing import Annotated, Any

from msgspec import Meta, Struct

from ...config.values import checked
from ...core.errors import ConfigError
from ...core.redaction import log

Count = Annotated[int, Meta(ge=1)]
Share = Annotated[float, Meta(ge=0, le=1)]
ONLY_FOR_SAMPLING = ("temperature", "top_k", "top_p", "min_p")
_WITHOUT_EFFECT = ("pad_token_id", "use_cache", "return_dict_in_generate", "output_scores", "output_logits")
_DTYPES = ("auto", "float32", "float", "float16", "half", "bfloat16", "float64", "double")


class Sampling(Struct, frozen=True):
    """The `generation_kwargs` that are applied to each row of a batch apart. None takes the model's own value."""

    do_sample: bool = False
    temperature: Annotated[float, Meta(ge=0)] | None = None
    top_k: int | None = None
    top_p: Share | None = None
    min_p: Share | None = None
    repetition_penalty: Annotated[float, Meta(gt=0)] | None = None
    seed: int | None = None
    ignore_eos: bool = False
    eos_token_id: int | list[int] | None = None
    min_new_tokens: Annotated[int, Meta(ge=0)] = 0
    max_new_tokens: Count | None = None


class Settings(Struct, frozen=True, kw_only=True):
    path: str
    chat: bool
    tokenizer_path: str
    peft_path: str | None
    model_kwargs: dict[str, Any]
    tokenizer_kwargs: dict[str, Any]
    peft_kwargs: dict[str, Any]
    chat_template_kwargs: dict[str, Any]
    dtype: str | None
    sampling: Sampling
    other_generation_kwargs: dict[str, Any]  # only transformers' `generate` knows these
    max_seq_len: Count | None
    drop_middle: bool
    stop_words: list[str]
    end_tokens: list[int]
    # The rest decides where and how fast answers come, not what they are.
    device: list[str | int]
    num_gpus: Annotated[int, Meta(ge=0)]
    batch_size: Count | None
    trust_remote_code: bool
    cache_dir: str | None


PLACEMENT = Settings.__struct_fields__[Settings.__struct_fields__.index("device") :]


def split_generation_kwargs(given: dict[str, Any]) -> tuple[Sampling, dict[str, Any]]:
    others = {key: value for key, value in given.items() if value is not None and key not in _WITHOUT_EFFECT}
    if others.get("num_beams") == 1:
        del others["num_beams"]
    if "max_length" in others:
        raise ConfigError("In place of `max_length` in `generation_kwargs`, set `max_out_len` or `max_seq_len`.")
    ours = {key: others.pop(key) for key in Sampling.__struct_fields__ if key in others}
    asked = [key for key in ONLY_FOR_SAMPLING if key in ours]
    if ours.get("temperature") == 0:
        ours["do_sample"] = False
    elif asked and not ours.get("do_sample"):
        log.warning(
            "`%s` has no effect while decoding is greedy. To sample, set a `temperature`, and no `do_sample=False`.",
            asked[0],
        )
    return checked(ours, Sampling, "`generation_kwargs`"), others


def dtype_name(dtype: Any) -> str | None:
    if dtype is None:
        return None
    if (name := str(dtype).removeprefix("torch.")) not in _DTYPES:
        raise ConfigError(f"`dtype` must be auto, float32, float16, bfloat16 or float64, not `{dtype}`.")
    return name
