"""From logits to the log-likelihoods of continuations."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain, islice

import torch

from .jobs import LikelihoodJob

_ROWS_AT_ONCE = 128  # each is as wide as the vocabulary, and is copied to full precision


def summed_log_probabilities(
    jobs: Sequence[LikelihoodJob], logits: torch.Tensor, places: Sequence[Sequence[int]]
) -> list[list[float]]:
    """`places` has, for each sequence of each job, the rows of `logits` that predict its scored tokens."""
    targets = [token for job in jobs for sequence in job.sequences for token in sequence[job.start :]]
    rows, columns = torch.tensor([list(chain(*places)), targets], dtype=torch.long, device=logits.device)
    # Not `logsumexp`: on a CPU it rounds 2e-5 a token away from the `log_softmax` of lm-eval, always the same way.
    likeliest = torch.cat([part.float().log_softmax(-1).amax(-1) for part in logits.split(_ROWS_AT_ONCE)])
    behind = logits[rows, columns].float() - logits.amax(-1)[rows].float()
    values, gaps = iter((behind + likeliest[rows]).tolist()), iter(behind.tolist())
    for job in jobs:
        job.greedy = [not math.fsum(islice(gaps, len(text[job.start :]))) for text in job.sequences]
    return [[math.fsum(islice(values, len(text[job.start :]))) for text in job.sequences] for job in jobs]
