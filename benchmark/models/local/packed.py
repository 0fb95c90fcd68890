"""The fast engine: shared prefixes are computed once, nothing is padded, and rows come and go at every step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AttentionInterface

from .attention import Prefix, Slots, Tree, packed_attention
from .jobs import Emit, Generation, LikelihoodJob, Tokens, Work, common_length
from .likelihood import summed_log_probabilities
from .sampler import Sampler

# Architectures whose tokens meet only in plain attention. The tests hold each against transformers' own result.
MODEL_TYPES = frozenset(
    {
        "cohere",
        "gemma",
        "gemma3_text",
        "glm4",
        "gpt2",
        "gpt_neox",
        "granite",
        "llama",
        "mistral",
        "mixtral",
        "olmo2",
        "phi",
        "phi3",
        "qwen2",
        "qwen3",
        "qwen3_moe",
        "smollm3",
        "starcoder2",
    }
)
_NAME = "ais_bench_packed"
# Tokens in a pass, and queries in a block. A CPU wants them to fit its cache; a GPU wants few, large kernels.
_CPU_SIZES, _GPU_SIZES = (768, 128), (4096, 1024)


class PackedEngine:
    def __init__(self, model: Any, sampler: Sampler) -> None:
        AttentionInterface.register(_NAME, packed_attention)
        model.set_attn_implementation(_NAME)
        self._model, self._sampler, self._device = model, sampler, model.device
        self.pass_tokens, self.block = _CPU_SIZES if self._device.type == "cpu" else _GPU_SIZES
        self.forget()

    def forget(self) -> None:
        self._known = Prefix()  # the last text of the last pass: the next probably starts like it
        self._slots = Slots(shares=self._model.dtype.itemsize >= 4)

    def order(self, job: Work) -> Any:
        return job.sequences[0]

    def fitting(self, jobs: Sequence[Work]) -> int:
        previous, total = self._known.tokens, 0
        for count, job in enumerate(jobs):
            for sequence in job.sequences:
                previous, total = sequence, total + len(sequence) - common_length(previous, sequence)
            if count and total > self.pass_tokens:
                return count
        return len(jobs)

    def score(self, jobs: Sequence[LikelihoodJob]) -> list[list[float]]:
        texts = [(sequence[:-1], job.start - 1) for job in jobs for sequence in job.sequences]
        tree, paths = self._plant(texts)
        outputs = [path[first:] for path, (_, first) in zip(paths, texts, strict=True)]
        if not any(outputs):
            return summed_log_probabilities(jobs, torch.zeros(1, 1), outputs)  # no token is scored
        logits, places = self._run(tree, outputs)
        return summed_log_probabilities(jobs, logits, places)

    def generate(self, joining: Sequence[Generation], emit: Emit) -> None:
        if rows := joining:
            tree, paths = self._plant([(row.tokens, len(row.tokens) - 1) for row in joining])
            logits, places = self._run(tree, [path[-1:] for path in paths])
            logits = logits[[place for (place,) in places]]
            self._slots.join(joining, paths, tree)
        else:
            rows, logits = self._slots.rows, self._forward(*self._slots.begin_step(), self._slots, 0)
        for row, token in zip(rows, self._sampler.scores(rows, logits).argmax(-1).tolist(), strict=True):
            emit(row, token)
        self._slots.drop_finished()

    def _plant(self, texts: list[tuple[Tokens, int]]) -> tuple[Tree, list[list[int]]]:
        """A tree of texts, each with the place of its first output, and their nodes in it."""
        order = sorted(range(len(texts)), key=texts.__getitem__)
        self._read_ahead(*texts[order[0]])
        tree = Tree(self._known, self.block)
        paths = {number: tree.add(*texts[number]) for number in order}
        return tree, [paths[number] for number in range(len(texts))]

    def _read_ahead(self, tokens: Tokens, first_output: int) -> None:
        """A long prompt goes in a piece at a time, which bounds the memory of a pass."""
        while (end := common_length(self._known.tokens, tokens) + self.pass_tokens) < first_output:
            tree = Tree(self._known, self.block)
            self._run(tree, [tree.add(tokens[:end], end - 1)[-1:]])

    def _run(self, tree: Tree, outputs: list[list[int]]) -> tuple[torch.Tensor, list[list[int]]]:
        """The logits of just these nodes, and each node's place among them."""
        places = {node: place for place, node in enumerate(sorted(set().union(*outputs)))}
        # Not a tensor: with a model on several GPUs, accelerate would move it to the first, and it indexes the last.
        wanted = [node - tree.old for node in places]
        logits = self._forward(tree.tokens, tree.positions, tree, wanted)
        self._known = tree.last_text()
        return logits, [[places[node] for node in nodes] for nodes in outputs]

    def _forward(self, tokens: Tokens, positions: list[int], layout: Tree | Slots, wanted: Any) -> torch.Tensor:
        ids, places = torch.tensor([[tokens], [positions]], device=self._device)
        output = self._model(input_ids=ids, position_ids=places, use_cache=False, logits_to_keep=wanted, layout=layout)
        return output.logits[0]
