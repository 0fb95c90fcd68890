"""The same examples for every question, or none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...core.errors import ConfigError
from ...core.registry import ICL_RETRIEVERS
from .icl_base_retriever import BaseRetriever


@ICL_RETRIEVERS.register_module()
class FixKRetriever(BaseRetriever):
    def __init__(self, dataset: Any, fix_id_list: Sequence[int], **keys: Any) -> None:
        super().__init__(dataset, **keys)
        self.fix_id_list = tuple(fix_id_list)
        for position in self.fix_id_list:
            if not 0 <= position < len(self.index_ds):
                raise ConfigError(f"`fix_id_list` has {position}, but the train split has {len(self.index_ds)} rows.")

    def retrieve(self) -> Sequence[Sequence[int]]:
        return [self.fix_id_list] * len(self.test_ds)


@ICL_RETRIEVERS.register_module()
class ZeroRetriever(FixKRetriever):
    def __init__(self, dataset: Any, ice_eos_token: str = "") -> None:
        super().__init__(dataset, (), ice_separator="", ice_eos_token=ice_eos_token)
