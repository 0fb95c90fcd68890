"""Attention over tokens that are packed into one row, with keys and values kept here and not by the model.

A layer's keys and values are one tensor, whose first dimension has the size 2.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn.functional import pad, scaled_dot_product_attention

from .jobs import Generation, Tokens, common_length

_GROWTH = 64  # tokens of room that a row's cache gains at a time
_SHORTEST_SHARED = 32


def packed_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    layout: Tree | Slots,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """For transformers' `AttentionInterface`. The `layout` comes through the model's `forward`."""
    grouped = query[0].unflatten(0, (key.shape[1], -1))  # key heads, queries for each, tokens, size
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    output = layout.attend(module.layer_idx, grouped, torch.cat([key, value]), scale, sliding_window)
    return output.flatten(1, 2)[None], None  # from tokens, key heads, queries for each, size


def _additive(visible: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
    return like.new_zeros(visible.shape).masked_fill_(~visible, -torch.inf)


@dataclass
class Prefix:
    """Tokens from the start of a text, with their keys and values: 2, heads, tokens, size."""

    tokens: Tokens = field(default_factory=list)
    layers: dict[int, torch.Tensor] = field(default_factory=dict)


class Tree:
    """Texts as a tree of tokens, so that what they share is computed once, and nothing is padded.

    Nodes are numbered depth first, after those of the known prefix. A node is then seen by exactly the
    nodes from itself up to its `end`.
    """

    def __init__(self, known: Prefix, block: int) -> None:
        self.known, self.old, self._block = known, len(known.tokens), block
        self.tokens: Tokens = []  # of the new nodes
        self.layers: dict[int, torch.Tensor] = {}  # of all nodes, once the model has run
        self._depths, self._ends = list(range(self.old)), [sys.maxsize] * self.old
        self._last, self._path = known.tokens, list(range(self.old))
        self._plans: dict[Any, list[tuple[slice, torch.Tensor, torch.Tensor]]] = {}

    @property
    def positions(self) -> list[int]:
        return self._depths[self.old :]

    def add(self, tokens: Tokens, first_output: int) -> list[int]:
        """The text's nodes. From `first_output` on they are new, since a known node has no logits."""
        shared, count = common_length(self._last, tokens), len(self._depths)
        if first_output < shared and self._path[first_output] < self.old:
            shared = first_output
        for node in self._path[shared:]:
            self._ends[node] = count
        self.tokens += tokens[shared:]
        self._depths += range(shared, len(tokens))
        self._ends += [sys.maxsize] * (len(tokens) - shared)
        self._last, self._path = list(tokens), [*self._path[:shared], *range(count, len(self._depths))]
        return self._path

    def last_text(self) -> Prefix:
        path = torch.tensor(self._path)
        return Prefix(self._last, {n: cache.index_select(2, path.to(cache.device)) for n, cache in self.layers.items()})

    def attend(self, layer: int, query: torch.Tensor, new: torch.Tensor, scale: float, window: int | None) -> Any:
        cache = self.layers[layer] = torch.cat([self.known.layers[layer], new], 2) if self.old else new
        if (window, query.device) not in self._plans:
            self._plans[window, query.device] = self._plan(window, query)
        outputs = []
        for queries, nodes, mask in self._plans[window, query.device]:
            keys, values = cache.index_select(2, nodes)[:, :, None].expand(-1, -1, query.shape[1], -1, -1)
            output = scaled_dot_product_attention(query[:, :, queries], keys, values, mask, scale=scale)
            outputs.append(output.permute(2, 0, 1, 3))
        return torch.cat(outputs)

    def _plan(self, window: int | None, like: torch.Tensor) -> list[tuple[slice, torch.Tensor, torch.Tensor]]:
        """For each block of queries: the nodes that any of them sees, and which sees which."""
        depths, ends = torch.tensor([self._depths, self._ends], device=like.device)
        plan = []
        for first in range(self.old, len(depths), self._block):
            queries = torch.arange(first, stop := min(first + self._block, len(depths)), device=like.device)[:, None]
            nodes = (ends[:stop] > first).nonzero()[:, 0]
            if window:
                nodes = nodes[depths[nodes] > depths[first:stop].min() - window]
            visible = (nodes <= queries) & (queries < ends[nodes])
            if window:
                visible &= depths[queries] - depths[nodes] < window
            plan.append((slice(first - self.old, stop - self.old), nodes, _additive(visible, like)))
        return plan


class Slots:
    """The keys and values of the rows being generated. Rows join and leave between steps.

    With `shares`, the prefix of all rows is stored and read once. That takes attention apart into plain
    products, which are exact enough only in full precision.
    """

    def __init__(self, shares: bool) -> None:
        self.rows: list[Generation] = []
        self._shares = shares
        self._shared = 0
        self._prefix: dict[int, torch.Tensor] = {}  # 2, heads, tokens, size
        self._own: dict[int, torch.Tensor] = {}  # 2, rows, heads, tokens, size
        self._plans: dict[Any, tuple[torch.Tensor, torch.Tensor, torch.Tensor]] = {}

    def join(self, rows: Sequence[Generation], paths: Sequence[list[int]], tree: Tree) -> None:
        held, everyone = len(self.rows), [*self.rows, *rows]
        shared = common_length(*(row.tokens[: row.start] for row in everyone)) if self._shares else 0
        if shared < _SHORTEST_SHARED:
            shared = 0
        width = max(len(row.tokens) for row in everyone) - shared + _GROWTH
        nodes = [torch.tensor(path) for path in paths]
        for layer, cache in tree.layers.items():
            own = self._own[layer] if held else cache.new_zeros(2, 0, cache.shape[1], 0, cache.shape[3])
            if held and shared < self._shared:
                no_longer_shared = self._prefix[layer][:, None, :, shared:].expand(-1, own.shape[1], -1, -1, -1)
                own = torch.cat([no_longer_shared, own], 3)
            elif held:
                own = own[:, :, :, shared - self._shared :]
            if own.shape[1] < len(everyone) or not width - _GROWTH <= own.shape[3] <= 2 * width:
                own = pad(own, (0, 0, 0, width - own.shape[3], 0, 0, 0, len(everyone) - own.shape[1]))
            for slot, path in enumerate(nodes, held):
                own[:, slot, :, : len(path) - shared] = cache.index_select(2, path[shared:].to(cache.device))
            self._own[layer], self._prefix[layer] = own, cache.index_select(2, nodes[0][:shared].to(cache.device))
        self.rows, self._shared = everyone, shared

    def drop_finished(self) -> None:
        """The last row moves into the gap, so the rows stay in one block."""
        for slot in reversed(range(len(self.rows))):
            if self.rows[slot].finish_reason:
                last = self.rows.pop()
                if slot < len(self.rows):
                    self.rows[slot], width = last, len(last.tokens) - self._shared
                    for own in self._own.values():
                        own[:, slot, :, :width] = own[:, len(self.rows), :, :width]
        if not self.rows:
            self._own, self._prefix = {}, {}

    def begin_step(self) -> tuple[Tokens, list[int]]:
        """Each row's last token, and its position."""
        self._plans.clear()
        return [row.tokens[-1] for row in self.rows], [len(row.tokens) - 1 for row in self.rows]

    def attend(self, layer: int, query: torch.Tensor, new: torch.Tensor, scale: float, window: int | None) -> Any:
        if (window, query.device) not in self._plans:
            self._plans[window, query.device] = self._plan(window, query)
        slots, places, mask = self._plans[window, query.device]
        count, shared, width = len(slots), self._shared, mask.shape[-1] - self._shared
        if self._own[layer].shape[3] < width:
            self._own[layer] = pad(self._own[layer][:, :count], (0, 0, 0, _GROWTH))
        self._own[layer][:, slots, :, places] = new.permute(2, 0, 1, 3)
        keys, values = self._own[layer][:, :count, :, :width]
        query = query.permute(2, 0, 1, 3)  # rows, key heads, queries for each, size
        if not shared:
            return scaled_dot_product_attention(query, keys, values, mask, scale=scale)
        query, (shared_keys, shared_values) = query * scale, self._prefix[layer]
        scores = torch.cat([torch.einsum("rhqd,htd->rhqt", query, shared_keys), query @ keys.mT], -1)
        weights = scores.add_(mask).softmax(-1)
        return torch.einsum("rhqt,htd->rhqd", weights[..., :shared], shared_values) + weights[..., shared:] @ values

    def _plan(self, window: int | None, like: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        lengths = [len(row.tokens) for row in self.rows]
        positions = torch.tensor(lengths, device=like.device) - 1
        distances = positions[:, None] - torch.arange(max(lengths), device=like.device)
        visible = (distances >= 0) & (distances < (window or sys.maxsize))
        slots = torch.arange(len(lengths), device=like.device)
        return slots, positions - self._shared, _additive(visible, like)[:, None, None]
