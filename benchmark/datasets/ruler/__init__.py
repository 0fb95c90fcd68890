"""RULER: retrieval, tracing, aggregation and questions, generated at chosen lengths."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

from ...core.errors import ConfigError, check_keys
from ...core.grades import Grade, Row
from ...core.redaction import log
from ...core.registry import ICL_EVALUATORS, LOAD_DATASET
from ...openicl.icl_evaluator import SampleEvaluator
from ..base import Benchmark, Rows
from ..card import Card
from ..utils.datasets import current_roots
from ..utils.download import Hub
from ..utils.lengths import checked_lengths, means
from .corpora import FILES, Corpora, save_corpora
from .tasks import TASKS, Task

CARD = Card(
    folder="ruler",
    paper="Hsieh et al. 2024, arXiv 2404.06654",
    licence="Apache-2.0; its essays, SQuAD and HotpotQA have their own",
    source=Hub("opencompass/NeedleBench"),  # for the essays
    save=save_corpora,
    proof="golds",
)
_SAMPLES = 500  # of each task at each length, in the paper
_EFFECTIVE = 85.6  # the score of Llama 2 7B at 4,096 tokens


@LOAD_DATASET.register_module()
class RulerDataset(Benchmark):
    """The rows take the tasks and lengths in turn, so that the first N of them are spread over all."""

    card = CARD

    def _loader(self) -> Any:
        return self.read

    def read(
        self,
        path: str,
        context_lengths: Sequence[int],
        subsets: Sequence[str] | None = None,
        samples: int = _SAMPLES,
        seed: int = 42,
    ) -> Rows:
        self._lengths = checked_lengths(context_lengths, samples)
        check_keys(dict.fromkeys(subsets or ()), TASKS, "the subsets of ruler")
        names = self._available(path, [name for name in TASKS if name in (subsets or TASKS)], bool(subsets))
        checksums = {corpus: self._corpora.checksum(corpus) for corpus in self._corpora.files}
        for number, length, name in product(range(samples), self._lengths, names):
            row = {"task": name, "context_length": length, "number": number, "seed": seed}
            task = self.haystack(row)
            row |= {"corpus": checksums.get(TASKS[name][1] or ""), "lengths": len(self._lengths)}
            yield row | {"budget": task.budget, "max_out_len": task.budget, "answer": task.answers}

    def _available(self, path: str, names: list[str], named: bool) -> list[str]:
        """Unless they were named, the tasks whose corpus cannot be had are left out."""
        folder, why = None, ""
        try:
            folder = CARD.locate(path) if any(TASKS[name][1] for name in names) else None
        except ConfigError as error:
            if named or current_roots().download_into:
                raise
            why = str(error)
        self._corpora = Corpora(folder)
        lacking = {name: corpus for name in names if (corpus := TASKS[name][1]) and corpus not in self._corpora.files}
        if lacking:
            missing = " or ".join(dict.fromkeys(FILES[corpus][0] for corpus in lacking.values()))
            why = why or f"{folder} has no {missing}. Get them with --download and a new --data-dir."
            if named:
                raise ConfigError(why)
            log.warning("%d of RULER's 13 tasks are left out, so its score is partial. %s", len(lacking), why)
        return [name for name in names if name not in lacking]

    def haystack(self, row: Row) -> Task:
        seed = f"{row['seed']} {row['task']} {row['context_length']} {row['number']}"
        return TASKS[row["task"]][0](seed, row["number"], row["context_length"], self._corpora)

    def full_size(self) -> int | None:
        return len(TASKS) * _SAMPLES * len(self._lengths)


@ICL_EVALUATORS.register_module()
class RulerEvaluator(SampleEvaluator):
    """The share of the answers that the reply holds, in any case. For a question on documents, any one is enough."""

    metrics, binary = ("score",), False

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        held = [gold.lower() in str(answer).lower() for gold in reference]
        score = 100.0 * (any(held) if row["task"].startswith("qa") else sum(held) / len(held))
        return Grade(score == 100, {"score": score}, pooled=(row["task"], row["context_length"], row["lengths"], score))

    def grade_missing(self, reference: Any, row: Row) -> Grade:
        return self.grade("", reference, row)

    def pooled_metrics(self, pooled: Sequence[Any]) -> dict[str, float]:
        """Each task's score; and, given every length, the longest that scores above the threshold, or 0."""
        figures = means((task, score) for task, _, _, score in pooled)
        by_cell = means(((length, task), score) for task, length, _, score in pooled)
        by_length = means((length, score) for (length, _), score in by_cell.items())
        if len(by_length) < pooled[0][2]:
            return figures
        effective = max((length for length, score in by_length.items() if score > _EFFECTIVE), default=0)
        return {"effective_length": effective, **figures}
