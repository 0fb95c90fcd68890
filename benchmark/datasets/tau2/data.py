"""τ²-bench's tasks as rows, and an episode's reward as its grade."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import ConfigError
from ...core.grades import Grade, Row
from ...core.registry import ICL_EVALUATORS, LOAD_DATASET
from ...core.replies import Transcript
from ...openicl.icl_evaluator import TranscriptEvaluator
from ..base import BaseDataset, Splits
from ..card import Card
from ..utils.download import Download, Web
from .domain import Tau2Domain
from .inferencer import Tau2Inferencer
from .makers import COMMIT, DOMAIN_FILES, GUIDELINES, MakersDomain

_BASE_SIZES = {"airline": 50, "retail": 114, "telecom": 114}
_NAMES = tuple(f"tau2_{name}" for name in _BASE_SIZES)


def _save(saving: Download) -> None:
    for domain, files in DOMAIN_FILES.items():
        for file in ("tasks.json", "split_tasks.json", *files):
            saving.file(f"domains/{domain}/{file}")
    for file in GUIDELINES:
        saving.file(file)


CARD = Card(
    folder="tau2",
    paper="Barres et al. 2025, arXiv 2506.07982",
    licence="MIT",
    source=Web.github("sierra-research/tau2-bench", f"{COMMIT}/data/tau2"),
    sizes=dict(_BASE_SIZES),
    save=_save,
    configs=_NAMES,
    summary_rows=_NAMES,
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class Tau2Dataset(BaseDataset):
    """`domain` is airline, retail or telecom; or a subclass of `Tau2Domain`, which is given `path`."""

    def load(self, domain: str | type[Tau2Domain], path: str = "") -> Splits:
        if isinstance(domain, type):
            self.domain = domain(Path(path))
        elif domain in DOMAIN_FILES:
            self.domain = MakersDomain(CARD.locate(path), domain)
        else:
            raise ConfigError(f"`domain` must be {', '.join(DOMAIN_FILES)} or a subclass of Tau2Domain.")
        return {split: partial(self.domain.tasks, split) for split in ("base", "train", "test")}

    def complete(self, cfg: dict[str, Any]) -> dict[str, Any]:
        """The inferencer and the evaluator share the domain."""
        infer_cfg, eval_cfg = cfg.get("infer_cfg") or {}, cfg.get("eval_cfg") or {}
        inferencer = {"type": Tau2Inferencer, **infer_cfg.get("inferencer", {}), "domain": self.domain}
        evaluator = {"type": Tau2Evaluator, **eval_cfg.get("evaluator", {}), "domain": self.domain}
        template = {"type": "PromptTemplate", "template": "{instructions}"}
        return cfg | {
            "infer_cfg": {"prompt_template": template, **infer_cfg, "inferencer": inferencer},
            "eval_cfg": eval_cfg | {"evaluator": evaluator},
        }

    def full_size(self) -> int | None:
        return _BASE_SIZES.get(self.keys["domain"]) if self.reader.test_split == "base" else None


@ICL_EVALUATORS.register_module()
class Tau2Evaluator(TranscriptEvaluator):
    metrics = ("pass^1",)

    def __init__(self, domain: Tau2Domain) -> None:
        self.domain = domain

    def grade(self, transcript: Transcript, reference: Any, row: Row) -> Grade:
        state = transcript.state if isinstance(transcript.state, dict) else {}
        if (ending := state.get("ending")) != "user_stop":
            return Grade(False, note=f"ended by {ending}", unparsed=ending == "empty_reply")
        checks = self.domain.checks(row, transcript.messages) | {"NL_ASSERTION": all(state.get("assertions_met", ()))}
        failed = [name for name, passed in checks.items() if not passed]
        return Grade(not failed, note=f"failed {', '.join(failed)}" if failed else None)
