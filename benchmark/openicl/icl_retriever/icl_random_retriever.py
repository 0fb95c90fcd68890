"""Examples drawn afresh for each question."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy

from ...core.errors import ConfigError
from ...core.registry import ICL_RETRIEVERS
from .icl_base_retriever import BaseRetriever


@ICL_RETRIEVERS.register_module()
class RandomRetriever(BaseRetriever):
    def __init__(self, dataset: Any, seed: int | None = 43, **keys: Any) -> None:
        super().__init__(dataset, **keys)
        self.seed = seed

    def retrieve(self) -> Sequence[Sequence[int]]:
        if self.ice_num > (size := len(self.index_ds)):
            raise ConfigError(f"`ice_num` is {self.ice_num}, but the train split has {size} rows.")
        generator = numpy.random.RandomState(self.seed)  # the legacy generator draws AISBench's examples
        return [generator.choice(size, self.ice_num, replace=False).tolist() for _ in range(len(self.test_ds))]
