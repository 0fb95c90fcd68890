"""Causal language models from Hugging Face's transformers."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import Any

from msgspec import structs

from ...config.values import checked
from ...core.errors import ConfigError, missing_extra
from ...core.redaction import log
from ...core.registry import MODELS
from ...core.replies import Request
from ..base import Backend, Model
from .checkpoint import contents_hash
from .replicas import Replicas
from .settings import ONLY_FOR_SAMPLING, PLACEMENT, Settings, dtype_name, split_generation_kwargs

_BATCHES_IN_WINDOW = 4  # to choose among: the more, the better a batch's prompts fit together
_LARGEST_AUTO_BATCH = 64
# Keys of `from_pretrained` that cannot change an answer. A run that ran out of memory resumes with others.
_NOT_DECIDING = ("device_map", "max_memory", "offload_folder", "token", "cache_dir", "local_files_only")


def _as_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (list, tuple)) else [value]


class _Transformers(Model):
    is_service = False
    name_key = "path"
    scores_text = needs_do_sample = True
    takes_parameters = False

    def __init__(
        self,
        path: str | os.PathLike[str],
        tokenizer_path: str | os.PathLike[str] | None = None,
        peft_path: str | os.PathLike[str] | None = None,
        model_kwargs: dict[str, Any] | None = None,
        tokenizer_kwargs: dict[str, Any] | None = None,
        peft_kwargs: dict[str, Any] | None = None,
        chat_template_kwargs: dict[str, Any] | None = None,
        generation_kwargs: dict[str, Any] | None = None,
        meta_template: dict[str, Any] | None = None,
        dtype: Any = None,
        device: str | int | Sequence[str | int] | None = None,
        run_cfg: dict[str, Any] | None = None,
        batch_size: int | str | None = None,
        max_seq_len: int | None = None,
        min_out_len: int | None = None,
        mode: str = "none",
        stop_words: Sequence[str] = (),
        trust_remote_code: bool = False,
        hf_cache_dir: str | None = None,
        tokenizer_only: bool = False,
        pad_token_id: int | None = None,
        batch_padding: bool = False,
        extract_pred_after_decode: bool = False,
    ) -> None:
        """The last three are accepted and unused: they could not change an answer."""
        shortest = {"min_new_tokens": min_out_len} if min_out_len else {}
        super().__init__(shortest | (generation_kwargs or {}), meta_template)
        if tokenizer_only:
            raise ConfigError("A model with `tokenizer_only` cannot answer. Remove that key.")
        if mode not in ("none", "mid"):
            raise ConfigError(f"`mode` must be `none`, or `mid` to drop the middle of a long prompt, not `{mode}`.")
        loading = dict(model_kwargs or {})
        dtypes = [dtype, loading.pop("dtype", None), loading.pop("torch_dtype", None)]
        self._implies_sampling = (
            bool(self.generation_kwargs.get("temperature")) and self.generation_kwargs.get("do_sample") is None
        )
        if self._implies_sampling:
            self.generation_kwargs["do_sample"] = True
        sampling, others = split_generation_kwargs(self.generation_kwargs)
        stops = [*_as_list(stop_words), *_as_list(others.pop("stop_strings", None))]
        values = {
            "path": os.path.expanduser(path or ""),
            "chat": self.chat,
            "tokenizer_path": os.path.expanduser(tokenizer_path or path or ""),
            "peft_path": os.path.expanduser(peft_path) if peft_path else None,
            "trust_remote_code": loading.pop("trust_remote_code", False) or trust_remote_code,
            "model_kwargs": loading,
            "tokenizer_kwargs": tokenizer_kwargs or {},
            "peft_kwargs": peft_kwargs or {},
            "chat_template_kwargs": chat_template_kwargs or {},
            "dtype": dtype_name(next(filter(None, dtypes), None)),
            "sampling": sampling,
            "other_generation_kwargs": others,
            "max_seq_len": max_seq_len,
            "drop_middle": mode == "mid",
            "stop_words": list(filter(None, stops)),
            "end_tokens": _as_list((meta_template or {}).get("eos_token_id")),
            "device": [] if device == "auto" else _as_list(device),
            "num_gpus": (run_cfg or {}).get("num_gpus", 1),
            "batch_size": None if batch_size == "auto" else batch_size,
            "cache_dir": hf_cache_dir,
        }
        self.settings = checked(values, Settings, f"the model {path}")
        self._contents: dict[str, str | None] = {}
        self._replicas = 1

    @property
    def address(self) -> str:
        return self.settings.path

    def identity(self) -> dict[str, Any]:
        deciding: dict[str, Any] = structs.asdict(self.settings) | self._contents
        for key in (*PLACEMENT, "path", "sampling", "other_generation_kwargs"):
            del deciding[key]
        for group in ("model_kwargs", "tokenizer_kwargs", "peft_kwargs"):
            deciding[group] = {key: value for key, value in deciding[group].items() if key not in _NOT_DECIDING}
        return {"model": self.address, **self.generation_kwargs, **{k: v for k, v in deciding.items() if v}}

    async def discover(self, known: dict[str, Any]) -> None:
        """Checked here and not when building, so that stored answers can be scored without torch or the weights."""
        if (
            self._implies_sampling
            and known.get("temperature") == self.generation_kwargs["temperature"]
            and "do_sample" not in known
        ):
            log.warning("This run began greedily, and goes on so. To sample at its `temperature`, start a new run.")
            del self.generation_kwargs["do_sample"]
            self.settings = structs.replace(
                self.settings, sampling=structs.replace(self.settings.sampling, do_sample=False)
            )
        settings = self.settings
        if not all(map(find_spec, ["torch", "transformers", *(["peft"] if settings.peft_path else [])])):
            raise missing_extra("A local model", "hf")
        if not settings.path:
            raise ConfigError("The local model has no `path`. Give its folder or its Hugging Face name with --path.")
        self._contents["weights"] = contents_hash(settings.path, "path", "config.json")
        if settings.tokenizer_path != settings.path:
            self._contents["vocabulary"] = contents_hash(settings.tokenizer_path, "tokenizer_path")
        if settings.peft_path:
            self._contents["adapter"] = contents_hash(settings.peft_path, "peft_path")

    def preview(self, request: Request) -> Any:
        if request.continuations:
            return {"prompt": request.prompt, "continuations": request.continuations}
        return super().preview(request)

    def usable_sampling(self, values: dict[str, Any]) -> dict[str, Any]:
        """Greedy decoding is the default, and needs no asking for."""
        if not (values.get("temperature") or self.settings.sampling.do_sample):
            return {}
        return {key: value for key, value in values.items() if key in ONLY_FOR_SAMPLING}

    def concurrency(self, batch_size: int | None) -> int:
        return _BATCHES_IN_WINDOW * (batch_size or _LARGEST_AUTO_BATCH) * self._replicas

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Backend]:
        log.info("Loading %s", self.address)
        if key := next(iter(self.settings.other_generation_kwargs), None):
            log.info("With `%s` in generation_kwargs, prompts are answered one at a time.", key)
        replicas = Replicas(self.settings, lambda repeat: self.sampling(repeat).get("seed"))
        try:
            self._replicas = await replicas.start()
            yield replicas
        finally:
            await replicas.close()


def _refuse_fastchat(key: str, value: object) -> None:
    if value:
        raise ConfigError(f"`{key}` is not supported. Use the tokenizer's chat template, or a `meta_template`.")


@MODELS.register_module()
class HuggingFacewithChatTemplate(_Transformers):
    """Messages, through the tokenizer's chat template."""

    def __init__(self, path: str, fastchat_template: str | None = None, **keys: Any) -> None:
        _refuse_fastchat("fastchat_template", fastchat_template)
        super().__init__(path, **keys)


@MODELS.register_module()
class HuggingFaceBaseModel(_Transformers):
    """A plain text, continued."""

    chat = False

    def __init__(self, path: str, drop_middle: bool = False, **keys: Any) -> None:
        if drop_middle:
            keys["mode"] = "mid"
        super().__init__(path, **keys)


@MODELS.register_module()
class HuggingFace(HuggingFaceBaseModel):
    """The older spelling of HuggingFaceBaseModel."""

    def __init__(
        self,
        path: str,
        max_seq_len: int | None = 2048,
        end_str: str | None = None,
        stop_words: Sequence[str] = (),
        use_fastchat_template: bool = False,
        **keys: Any,
    ) -> None:
        _refuse_fastchat("use_fastchat_template", use_fastchat_template)
        super().__init__(path, max_seq_len=max_seq_len, stop_words=[*_as_list(stop_words), end_str], **keys)


@MODELS.register_module()
class HuggingFaceCausalLM(HuggingFace):
    pass
