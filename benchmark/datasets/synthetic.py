"""Made-up prompts of chosen lengths, for load tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from ..config.values import checked
from ..core.errors import ConfigError
from ..core.grades import Row
from ..core.images import noise_reference
from ..core.registry import LOAD_DATASET
from ..openicl.icl_image_template import ImagePromptTemplate
from .load_only import Generated
from .utils.filler import Filler

_MOST = 2**20
_MOST_TOKENS = 2**30  # in all prompts, which are made before the load starts
_IMAGE_SIZE = "512x512"
_Count = Annotated[int, Meta(ge=1, le=_MOST)]
_Prefix = Annotated[int, Meta(ge=0)]


class _Params(Struct, rename="pascal", forbid_unknown_fields=True):
    min_value: _Count
    max_value: _Count
    mean: float | None = None
    var: Annotated[float, Meta(ge=0)] | None = None
    alpha: Annotated[float, Meta(gt=1, le=10)] | None = None


class _Lengths(Struct, rename="pascal", forbid_unknown_fields=True):
    method: Literal["uniform", "gaussian", "zipf"]
    params: _Params

    def __post_init__(self) -> None:
        if self.params.min_value > self.params.max_value:
            raise ValueError("`MinValue` is above `MaxValue`")
        for key in {"uniform": (), "gaussian": ("Mean", "Var"), "zipf": ("Alpha",)}[self.method]:
            if getattr(self.params, key.lower()) is None:
                raise ValueError(f"`{self.method}` needs `{key}` in its `Params`")

    def draw(self, count: int, generator: Any) -> list[int]:
        params = self.params
        if self.method == "uniform":
            values = generator.integers(params.min_value, params.max_value + 1, count)
        elif self.method == "gaussian":
            values = generator.normal(params.mean, (params.var or 0) ** 0.5, count)
        else:
            values = generator.zipf(params.alpha, count)
        return list(map(int, values.clip(params.min_value, params.max_value).tolist()))


class _Strings(Struct, rename="pascal", forbid_unknown_fields=True):
    input: _Lengths
    output: _Lengths
    prefix_len: _Prefix = 0


class _TokenIds(Struct, rename="pascal", forbid_unknown_fields=True):
    request_size: _Count
    prefix_len: _Prefix = 0


class _Config(Struct, rename="pascal", forbid_unknown_fields=True):
    type: Literal["string", "tokenid"]
    request_count: _Count
    trust_remote_code: bool = False
    string_config: _Strings | None = None
    token_id_config: _TokenIds | None = None


def _parse(config: dict[str, Any]) -> tuple[_Config, _Strings | _TokenIds]:
    parsed = checked(config, _Config, "`config`")
    if not (section := parsed.string_config if parsed.type == "string" else parsed.token_id_config):
        needed = "StringConfig" if parsed.type == "string" else "TokenIdConfig"
        raise ConfigError(f"The `Type` {parsed.type} needs `{needed}` in `config`.")
    return parsed, section


@LOAD_DATASET.register_module()
class SyntheticDataset(Generated):
    """`input_len`, `output_len` and `prefix_len` replace what `config` says.

    With `image_size` or `num_images`, images of noise follow each prompt's text. They are new in every request.
    """

    def complete(self, cfg: dict[str, Any]) -> dict[str, Any]:
        if "images" not in self.test.column_names:
            return cfg
        template = {**cfg["infer_cfg"]["prompt_template"], "type": ImagePromptTemplate, "place": "after"}
        return cfg | {"infer_cfg": {**cfg["infer_cfg"], "prompt_template": template}}

    @staticmethod
    def read(
        config: dict[str, Any],
        model_path: str = "",
        trust_remote_code: bool = False,
        random_seed: int | None = None,
        count: int | None = None,
        input_len: int | None = None,
        output_len: int | None = None,
        prefix_len: int | None = None,
        image_size: str | None = None,
        num_images: int | None = None,
    ) -> Iterator[Row]:
        import numpy as np

        parsed, section = _parse(config)
        if parsed.type == "tokenid" and not model_path:
            raise ConfigError(
                "Exact lengths need the model's tokenizer: give its folder with --path, and use --mode perf. "
                "synthetic_gen needs none."
            )
        generator, count = np.random.default_rng(random_seed), count or parsed.request_count
        if count > _MOST:
            raise ConfigError(f"{count:,} prompts are more than the limit of {_MOST:,}. Use --duration to cycle fewer.")
        limits: list[Any] = [None] * count
        if isinstance(section, _Strings):
            lengths, limits = section.input.draw(count, generator), section.output.draw(count, generator)
        else:
            lengths = [section.request_size] * count
        lengths = [input_len] * count if input_len else lengths
        shared = section.prefix_len if prefix_len is None else prefix_len
        if shared > min(lengths):
            raise ConfigError(f"The prefix of {shared} tokens counts within a prompt, but one has only {min(lengths)}.")
        if sum(lengths) > _MOST_TOKENS:
            raise ConfigError(f"The prompts hold {sum(lengths):,} tokens; the limit is {_MOST_TOKENS:,}. Use fewer.")
        filler = Filler(model_path, trust_remote_code or parsed.trust_remote_code)
        prefix = filler.text(shared, generator) + (" " if shared else "")
        image = noise_reference(image_size or _IMAGE_SIZE)
        shown = {"images": [image] * (num_images or 1)} if image_size or num_images else {}
        for length, limit in zip(lengths, limits, strict=True):
            question = (prefix + filler.text(length - shared, generator)).rstrip()
            yield shown | {
                "question": question,
                "answer": "",
                "max_out_len": output_len or limit,
                "prefix_end": len(prefix),
            }
