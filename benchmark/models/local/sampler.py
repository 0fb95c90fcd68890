"""Chooses each row's next token, from that row's logits and seed alone."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from msgspec import structs
from transformers import MinPLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

from ...core.errors import RunError
from .codec import NOT_FINITE
from .jobs import Generation, ProtocolSampling
from .settings import Sampling

_DEFAULTS = {"temperature": 1.0, "top_k": 50, "top_p": 1.0, "min_p": 0.0, "repetition_penalty": 1.0}  # transformers'
_STEP_STRIDE = 0x9E3779B1


class Decoding:
    """How one token follows from the logits: greedily, or by a draw with these values."""

    def __init__(self, sampling: Sampling, generation_config: Any) -> None:
        self.values: dict[str, Any] = {}
        for key, default in _DEFAULTS.items():
            candidates = (getattr(sampling, key), getattr(generation_config, key, None), default)
            self.values[key] = next(value for value in candidates if value is not None)
        self.values["top_k"] = max(0, self.values["top_k"])  # vLLM writes -1 for none
        self.draws = bool(sampling.do_sample and self.values["temperature"])
        self._filters = [
            kind(self.values[key])
            for key, kind, neutral in (
                ("top_k", TopKLogitsWarper, 0),
                ("top_p", TopPLogitsWarper, 1),
                ("min_p", MinPLogitsWarper, 0),
            )
            if self.values[key] != neutral
        ]

    def drawn(self, rows: Sequence[Generation], scores: torch.Tensor) -> torch.Tensor:
        scores = scores / self.values["temperature"]
        for keep_likely in self._filters:
            scores = keep_likely(None, scores)
        return scores + _gumbel_noise(rows, scores)


class Sampler:
    def __init__(self, sampling: Sampling, generation_config: Any, end_tokens: set[int]) -> None:
        self.sampling, self.end_tokens = sampling, sorted(end_tokens)
        self._generation_config = generation_config
        self._decodings: dict[ProtocolSampling, Decoding] = {}

    def decoding(self, row: Generation) -> Decoding:
        """A benchmark's temperature turns sampling on. Its 0 does not turn off the sampling that a user asked for."""
        if row.protocol not in self._decodings:
            values: dict[str, Any] = dict(row.protocol)
            if temperature := values.pop("temperature", None):
                values |= {"temperature": temperature, "do_sample": True}
            self._decodings[row.protocol] = Decoding(structs.replace(self.sampling, **values), self._generation_config)
        return self._decodings[row.protocol]

    def scores(self, rows: Sequence[Generation], logits: torch.Tensor) -> torch.Tensor:
        """Scores whose highest is each row's next token. The logits may be overwritten."""
        scores = logits.float()
        if not scores.amax(-1).isfinite().all():
            raise RunError(NOT_FINITE)
        drawing: dict[Decoding, list[int]] = {}
        for place, (row, own) in enumerate(zip(rows, scores, strict=True)):
            decoding = self.decoding(row)
            if (penalty := decoding.values["repetition_penalty"]) != 1:
                row.seen.update(row.tokens[-1:] if row.seen else row.tokens)
                seen = torch.tensor(list(row.seen), device=scores.device)
                own[seen] = torch.where(own[seen] < 0, own[seen] * penalty, own[seen] / penalty)
            if row.produced < self.sampling.min_new_tokens:
                own[self.end_tokens] = -torch.inf
            if decoding.draws:
                drawing.setdefault(decoding, []).append(place)
        for decoding, places in drawing.items():
            scores[places] = decoding.drawn([rows[place] for place in places], scores[places])
        return scores


def _gumbel_noise(rows: Sequence[Generation], like: torch.Tensor) -> torch.Tensor:
    """The highest of logits plus this noise is a sample. Unlike a draw from the cumulative distribution,
    it survives the rounding differences between one batch and another."""
    generator, noise = torch.Generator(like.device), torch.empty_like(like)
    for row, own in zip(rows, noise, strict=True):
        own.uniform_(generator=generator.manual_seed(row.seed + row.produced * _STEP_STRIDE))
    return -(-noise.clamp_(min=1e-20).log_()).log_()
