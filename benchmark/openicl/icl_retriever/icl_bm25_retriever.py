"""For each question, the examples that share its rarest words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from importlib.util import find_spec

from ...core.errors import ConfigError, missing_extra
from ...core.grades import Row
from ...core.registry import ICL_RETRIEVERS
from .icl_base_retriever import BaseRetriever

_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")  # Chinese has no spaces, so each character is a word


@ICL_RETRIEVERS.register_module()
class BM25Retriever(BaseRetriever):
    """Ranks by Okapi BM25 over the input columns, best first. A question is never its own example."""

    def retrieve(self) -> Sequence[Sequence[int]]:
        if not find_spec("rank_bm25"):
            raise missing_extra("BM25Retriever", "text")
        from rank_bm25 import BM25Okapi

        texts = list(map(self._text, self.index_ds))
        if not any(corpus := [_WORD.findall(text.lower()) for text in texts]):
            raise ConfigError("BM25Retriever found no words: name the text columns in `input_columns`.")
        index, copies = BM25Okapi(corpus), defaultdict(set)
        for position, text in enumerate(texts):
            copies[text].add(position)
        chosen = []
        for text in map(self._text, self.test_ds):
            best = (-index.get_scores(_WORD.findall(text.lower()))).argsort(kind="stable")
            best = best[: self.ice_num + len(copies[text])].tolist()
            chosen.append([position for position in best if position not in copies[text]][: self.ice_num])
        return chosen

    def _text(self, row: Row) -> str:
        return " ".join(str(row[column]) for column in self.dataset_reader.input_columns if column in row)
