"""The engine for any architecture: padded batches of like length, through the model's own attention and cache."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import torch

from .jobs import Emit, Generation, LikelihoodJob, Tokens, Work
from .likelihood import summed_log_probabilities
from .sampler import Sampler

_SCORED_TOKENS, _PROMPT_TOKENS = 4096, 65_536  # in a batch
_MOST_PADDING = 2  # times the shortest prompt of a batch


class PaddedEngine:
    """`other_kwargs` are generation values that only transformers knows, such as `num_beams`."""

    def __init__(self, model: Any, sampler: Sampler, other_kwargs: dict[str, Any], alone: bool) -> None:
        self._model, self._sampler, self._other_kwargs, self._alone = model, sampler, other_kwargs, alone
        unwrapped = model.get_base_model() if hasattr(model, "get_base_model") else model
        self._parameters = inspect.signature(unwrapped.forward).parameters
        self._pads_prompts = not (alone or other_kwargs) and self._ignores_padding()

    def forget(self) -> None:
        pass

    def order(self, job: Work) -> int:
        return max(map(len, job.sequences))

    def fitting(self, jobs: Sequence[Work]) -> int:
        generates = isinstance(jobs[0], Generation)
        if self._alone or (generates and self._other_kwargs):
            return 1
        spread = 1 if generates and not self._pads_prompts else _MOST_PADDING
        lengths: list[int] = []
        for count, job in enumerate(jobs):
            lengths += map(len, job.sequences if generates else _inputs([job]))
            too_many = len(lengths) * max(lengths) > (_PROMPT_TOKENS if generates else _SCORED_TOKENS)
            if count and (too_many or max(lengths) > spread * min(lengths)):
                return count
        return len(jobs)

    def _ignores_padding(self) -> bool:
        """A recurrent state may take in the padding before a prompt, whatever the mask says."""
        prompt = [5, 9, 7, 11]
        seen = []

        def record(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            seen.append(logits[0].nan_to_num(neginf=0))
            return torch.zeros_like(logits).index_fill_(1, torch.tensor(prompt[:1], device=logits.device), 1)

        for batch in ([prompt], [prompt, prompt * 4]):
            self._generate(batch, 3, logits_processor=[record])
        alone, padded = torch.stack(seen).chunk(2)
        tolerance = 1e-4 if self._model.dtype.itemsize >= 4 else 3e-2
        return bool((alone - padded).abs().max() <= tolerance * alone.abs().max())

    def score(self, jobs: Sequence[LikelihoodJob]) -> list[list[float]]:
        """Padding goes on the right, where no causal model can see it."""
        inputs = {text: row for row, text in enumerate(_inputs(jobs))}
        width = max(map(len, inputs))
        kept = max(1, width - min(job.start for job in jobs) + 1)
        options = {"logits_to_keep": kept} if "logits_to_keep" in self._parameters else {}
        logits = self._model(**self._padded(list(map(list, inputs)), left=False), use_cache=False, **options).logits
        places = []
        for job in jobs:
            for text in job.sequences:
                origin = (inputs[_fed(text)] + 1) * kept - width
                places.append(range(origin + job.start - 1, origin + len(text) - 1))
        return summed_log_probabilities(jobs, logits[:, -kept:].flatten(0, 1), places)

    def generate(self, joining: Sequence[Generation], emit: Emit) -> None:
        if self._other_kwargs:
            return self._delegate(joining[0], emit)

        def choose(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            live = [place for place, row in enumerate(joining) if not row.finish_reason]
            if live:
                logits[live] = self._sampler.scores([joining[place] for place in live], logits[live])
            return logits

        def finished(tokens: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            for row, token in zip(joining, tokens[:, -1].tolist(), strict=True):
                if not row.finish_reason:
                    emit(row, token)
            return torch.tensor([bool(row.finish_reason) for row in joining], device=tokens.device)

        steps = max(row.limit - row.produced for row in joining)
        self._generate([row.tokens for row in joining], steps, logits_processor=[choose], stopping_criteria=[finished])
        return None

    def _delegate(self, row: Generation, emit: Emit) -> None:
        """transformers chooses the tokens. It has one random generator, so it gets one row at a time."""
        sampling, decoding = self._sampler.sampling, self._sampler.decoding(row)
        options = {
            key: value for key, value in decoding.values.items() if decoding.draws or key == "repetition_penalty"
        }
        options |= {"do_sample": decoding.draws, "min_new_tokens": sampling.min_new_tokens or None}
        options["eos_token_id"] = None if sampling.ignore_eos else self._sampler.end_tokens or None
        torch.manual_seed(row.seed)
        tokens = self._generate([row.tokens], row.limit, **options | self._other_kwargs)[0, row.start :].tolist()
        for place, token in enumerate(tokens, 1):
            if place == len(tokens):
                row.limit = place  # whatever ended it, such as `max_time`
            if not row.finish_reason:
                emit(row, token)

    def _generate(self, prompts: list[Tokens], steps: int, **options: Any) -> Any:
        greedy = {"do_sample": False, "num_beams": 1, "repetition_penalty": 1.0, "eos_token_id": None}
        inputs = self._padded(prompts, left=True)
        return self._model.generate(**inputs, **greedy | options | {"max_new_tokens": steps, "pad_token_id": 0})

    def _padded(self, texts: list[Tokens], left: bool) -> dict[str, torch.Tensor]:
        width = max(map(len, texts))

        def tensor(rows: list[Tokens]) -> torch.Tensor:
            padded = [[0] * (width - len(row)) + row if left else row + [0] * (width - len(row)) for row in rows]
            return torch.tensor(padded, device=self._model.device)

        return {"input_ids": tensor(texts), "attention_mask": tensor([[1] * len(text) for text in texts])}


def _fed(text: Tokens) -> tuple[int, ...]:
    return tuple(text[:-1]) or (0,)


def _inputs(jobs: Sequence[Work]) -> list[tuple[int, ...]]:
    """Options that differ only in their last token have one input."""
    return list(dict.fromkeys(_fed(text) for job in jobs for text in job.sequences))
