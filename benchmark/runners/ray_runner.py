"""Runs requests, local models and slow grading on a Ray cluster. The driver alone writes the run folder."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractAsyncContextManager, closing, contextmanager
from typing import TYPE_CHECKING, Any

from ..config.options import Options
from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.redaction import log
from ..core.registry import RUNNERS
from ..models.base import Backend
from ..models.entry import ModelEntry
from ..openicl.icl_evaluator import SampleEvaluator
from .local import LocalRunner

if TYPE_CHECKING:
    from .cluster.replicas import Placement

_MOST_GRADERS = 1024  # each is a waiting thread of the driver


@RUNNERS.register_module()
class RayRunner(LocalRunner):
    @contextmanager
    def started(self, tasks: Mapping[str, int]) -> Iterator[None]:
        from .cluster.session import session

        with session():
            from .cluster.grading import Graders

            self._tasks, self._graders = tasks, Graders()
            with closing(self._graders):
                yield

    @property
    def nodes(self) -> dict[str, dict[str, float]]:
        """The resources of each live node that takes work."""
        import ray

        return {
            each["NodeID"]: each["Resources"] for each in ray.nodes() if each["Alive"] and "CPU" in each["Resources"]
        }

    @property
    def graders(self) -> int:
        """Twice the cores, so that each has its next task at hand."""
        cores = int(sum(node["CPU"] for node in self.nodes.values()))
        return self.max_num_workers or min(_MOST_GRADERS, max(2, 2 * cores))

    def connect(self, model: ModelEntry) -> AbstractAsyncContextManager[Backend]:
        from .cluster.replicas import RayReplicas

        self._graders.max_outage = model.policy.max_outage
        return RayReplicas.open(model, self._place(model))

    def _place(self, model: ModelEntry) -> Placement:
        from .cluster.replicas import Placement

        nodes = (by_id := self.nodes).values()
        cores, gpus = int(sum(node["CPU"] for node in nodes)), [node.get("GPU", 0) for node in nodes]
        wanted = 0 if model.model.is_service else (model.policy.run_cfg or {}).get("num_gpus", int(any(gpus)))
        if wanted and not any(gpus):
            log.warning("%s: the cluster has no GPU, so the model runs on CPUs.", model.abbr)
            wanted = 0
        share = wanted / self.max_workers_per_gpu if wanted == 1 else wanted
        room = sum(int(count / share + 1e-9) for count in gpus) if share else cores
        if share and not room:
            raise ConfigError(
                f"`{model.abbr}` needs a Ray node with {wanted} GPUs. Add one, or lower `run_cfg.num_gpus`."
            )
        cut = self._tasks.get(model.abbr)
        workers = self.max_num_workers or (room if cut or share else len(nodes))
        workers = max(1, min(workers, cut or workers, room if share else workers))
        largest = int(max((node["CPU"] for node in nodes), default=1))
        return Placement(workers, share, max(1, min(largest, cores // workers)), list(by_id))

    def prepare(self, evaluator: SampleEvaluator, options: Options) -> None:
        if evaluator.slow:
            self._graders.add(evaluator, options)
        super().prepare(evaluator, options)

    def grade(self, evaluator: SampleEvaluator, answer: Any, reference: Any, row: Row) -> Grade:
        if self._graders.has(evaluator):
            return self._graders.grade(evaluator, answer, reference, row)
        return super().grade(evaluator, answer, reference, row)
