"""Loads one replica: its devices, tokenizer, weights and adapter, and the engine that suits them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from huggingface_hub.utils import enable_progress_bars

from ...core.errors import ConfigError, check_keys
from .codec import Codec
from .jobs import Engine
from .packed import MODEL_TYPES, PackedEngine
from .padded import PaddedEngine
from .sampler import Sampler
from .scheduler import is_out_of_memory
from .settings import Sampling, Settings

_CPU_BATCH, _GPU_BATCH = 32, 64
_CONTEXT_KEYS = ("max_position_embeddings", "n_positions", "max_seq_len", "seq_length", "model_max_length")
_RESCALED_PAST = {"dynamic": "max_position_embeddings", "longrope": "original_max_position_embeddings"}
_HUB_KEYS = ("revision", "token", "subfolder", "cache_dir", "local_files_only", "gguf_file")
_USABLE_MEMORY = 0.8  # of a GPU, for weights


@dataclass(frozen=True)
class Loaded:
    codec: Codec
    engine: Engine
    batch_size: int
    replicas: int


def load(settings: Settings, replica: int) -> Loaded:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if not os.environ.get("HF_HUB_DISABLE_PROGRESS_BARS"):
        enable_progress_bars()  # a download should still show
    known = [key for key in vars(transformers.GenerationConfig()) if not key.startswith("_")]
    check_keys(settings.other_generation_kwargs, {*known, *Sampling.__struct_fields__}, "`generation_kwargs`")
    accelerator = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else None
    devices = replica_devices(settings, accelerator and accelerator.type, torch.accelerator.device_count())
    try:
        _check_is_causal(settings)
        tokenizer, model = _tokenizer(settings), _model(settings, devices[replica])
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise ConfigError(_explained(error, settings)) from None
    codec, engine = assemble(settings, tokenizer, model)
    batch_size = settings.batch_size or (_CPU_BATCH if model.device.type == "cpu" else _GPU_BATCH)
    return Loaded(codec, engine, batch_size, len(devices))


def replica_devices(settings: Settings, accelerator: str | None, count: int) -> list[list[str | int]]:
    """The devices of each replica. An empty list leaves the choice to the user's `device_map`."""
    if settings.device:
        present = ["cpu", *([accelerator, *(f"{accelerator}:{n}" for n in range(count))] if accelerator else [])]
        for device in settings.device:
            if (f"{accelerator}:{device}" if isinstance(device, int) else device) not in present:
                raise ConfigError(f"there is no device `{device}`. Set `device` to one of: {', '.join(present)}.")
        return [[device] for device in settings.device]
    if settings.model_kwargs.get("device_map", "auto") not in ("auto", None) or "max_memory" in settings.model_kwargs:
        return [[]]
    if not (accelerator and count and settings.num_gpus):
        return [["cpu"]]
    if (each := settings.num_gpus) > count:
        raise ConfigError(f"`run_cfg` asks for {each} GPUs, but {count} can be seen.")
    return [list(range(first, first + each)) for first in range(0, count - each + 1, each)]


def _explained(error: Exception, settings: Settings) -> str:
    if "trust_remote_code" in str(error):
        return "it needs to run Python code from its own repository. If you trust that, add --trust-remote-code."
    if is_out_of_memory(error):
        return "the weights do not fit. Spread them with run_cfg=dict(num_gpus=2) or more, or use a smaller `dtype`."
    if isinstance(error, TypeError) and "unexpected keyword" in str(error):
        return f"{error}. Remove it from `model_kwargs`: transformers {transformers.__version__} does not take it."
    if isinstance(error, OSError) and not os.path.isdir(settings.path):
        return f"it is not a folder here, and Hugging Face says: {error}"
    return str(error)


def _source(settings: Settings) -> dict[str, Any]:
    return {"trust_remote_code": settings.trust_remote_code, "cache_dir": settings.cache_dir}


def _whereabouts(settings: Settings) -> dict[str, Any]:
    """What finds the other files that lie beside the weights."""
    return {key: value for key, value in settings.model_kwargs.items() if key in _HUB_KEYS}


def _check_is_causal(settings: Settings) -> None:
    """transformers would load BERT, or half of BART, as a causal model, and every score would be meaningless."""
    config, _ = transformers.PretrainedConfig.get_config_dict(
        settings.path, **_source(settings) | _whereabouts(settings)
    )
    is_masked = any(name.endswith("ForMaskedLM") for name in config.get("architectures") or ())
    if is_masked or (config.get("is_encoder_decoder") and "auto_map" not in config):
        kind = "a masked language model" if is_masked else "an encoder-decoder model"
        raise ConfigError(f"it is {kind}. Give a causal language model, such as one of the Llama or GPT families.")


def _tokenizer(settings: Settings) -> Any:
    options = _source(settings)
    if settings.tokenizer_path == settings.path:
        options |= _whereabouts(settings)
    options |= settings.tokenizer_kwargs
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(settings.tokenizer_path, **options)
    except OSError as error:
        if settings.tokenizer_path == settings.path:
            raise
        raise ConfigError(f"its `tokenizer_path` {settings.tokenizer_path} cannot be read: {error}") from None
    if not tokenizer.encode("a", add_special_tokens=False):  # transformers makes an empty one from no files
        raise ConfigError(f"{settings.tokenizer_path} has no tokenizer. Give its folder as `tokenizer_path`.")
    if settings.chat and not (tokenizer.chat_template or "chat_template" in settings.chat_template_kwargs):
        raise ConfigError("its tokenizer has no chat template. For a base model, use --models hf_base_model.")
    return tokenizer


def _model(settings: Settings, devices: list[str | int]) -> Any:
    options = _source(settings) | settings.model_kwargs
    if len(devices) == 1:
        options["device_map"] = {"": str(torch.device(devices[0]))}
    elif devices:
        memory = torch.get_device_module().mem_get_info
        options |= {"device_map": "auto", "max_memory": {n: int(memory(n)[0] * _USABLE_MEMORY) for n in devices}}
    else:
        options.setdefault("device_map", "auto")  # without one, `max_memory` would leave the model on the CPU
    if devices and torch.accelerator.device_count() > 1 and (index := torch.device(devices[0]).index):
        torch.accelerator.set_device_index(index)
    # Half precision is slow on most CPUs.
    on_cpu = "cpu" in (*devices, options.get("device_map"))
    dtype = settings.dtype or ("float32" if on_cpu else "auto")
    options["dtype"] = dtype if dtype == "auto" else getattr(torch, dtype)
    model, report = transformers.AutoModelForCausalLM.from_pretrained(
        settings.path, output_loading_info=True, **options
    )
    if missing := sorted(report["missing_keys"]):
        raise ConfigError(
            f"its files lack {len(missing)} of the weights of a {type(model).__name__}, such as {missing[0]}, "
            "which would be random. Give a whole causal language model."
        )
    return _with_adapter(model, settings) if settings.peft_path else model


def _with_adapter(model: Any, settings: Settings) -> Any:
    import warnings

    from peft import PeftModel

    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Found missing adapter keys")  # the base model would answer in its name
        try:
            return PeftModel.from_pretrained(model, settings.peft_path, **settings.peft_kwargs).eval()
        except (UserWarning, OSError, ValueError, RuntimeError) as error:
            raise ConfigError(f"the adapter {settings.peft_path} cannot be applied: {str(error)[:400]}") from None


def assemble(settings: Settings, tokenizer: Any, model: Any) -> tuple[Codec, Engine]:
    config = model.config.get_text_config()
    codec = Codec(tokenizer, settings, _context(settings, config), _end_tokens(settings, tokenizer, model))
    sampler = Sampler(settings.sampling, model.generation_config, codec.end_tokens)
    alone = _rescales_positions(config, codec.context or 0)
    adapters = getattr(model, "peft_config", {}).values()
    if (
        model.config.model_type in MODEL_TYPES
        and not (settings.trust_remote_code and getattr(config, "auto_map", None))
        and not (alone or settings.other_generation_kwargs or "attn_implementation" in settings.model_kwargs)
        and all(kind.peft_type == "LORA" and not getattr(kind, "alora_invocation_tokens", None) for kind in adapters)
    ):
        return codec, PackedEngine(model, sampler)
    return codec, PaddedEngine(model, sampler, settings.other_generation_kwargs, alone)


def _rescales_positions(config: Any, context: int) -> bool:
    """Past some length, two kinds of rotary embedding change for a whole batch with its longest text."""
    parameters = getattr(config, "rope_parameters", None) or {}
    for rope in [value for value in parameters.values() if isinstance(value, dict)] or [parameters]:
        key = _RESCALED_PAST.get(rope.get("rope_type", ""))
        if key and context > (rope.get(key) or getattr(config, key, 0)):
            return True
    return False


def _context(settings: Settings, config: Any) -> int | None:
    """Only rotary and recurrent models can go past their own length: a table of positions just ends."""
    own = next(filter(None, (getattr(config, key, None) for key in _CONTEXT_KEYS)), None)
    if own and settings.max_seq_len and not getattr(config, "rope_parameters", None):
        return int(min(own, settings.max_seq_len))
    return settings.max_seq_len or own


def _end_tokens(settings: Settings, tokenizer: Any, model: Any) -> set[int]:
    given = settings.sampling.eos_token_id
    sources = [model.generation_config.eos_token_id, tokenizer.eos_token_id] if given is None else [given]
    found = (token for source in sources for token in (source if isinstance(source, list) else [source]))
    return {token for token in (*found, *settings.end_tokens) if token is not None}
