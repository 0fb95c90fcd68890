"""IFBench: instructions that a program can check, of 58 kinds that IFEval does not have."""

from __future__ import annotations

import zipfile
from functools import partial
from typing import Any

from ..core.errors import ConfigError
from ..core.grades import Grade, Row
from ..core.redaction import log
from ..core.registry import ICL_EVALUATORS, LOAD_DATASET
from ..grading.ifbench import CHECKS
from ..grading.ifbench.text import nltk
from .base import Benchmark, Rows
from .card import Card
from .utils.download import Download, ModelScope, Web
from .utils.instructions import LOOSE, STRICT, InstructionEvaluator, instruction_rows

_NEEDS_TAGGER = "words:start_verb"
_TAGGER = "taggers/averaged_perceptron_tagger_eng"

CARD = Card(
    folder="ifbench",
    paper="Pyatkin et al. 2025, arXiv 2507.02833",
    licence="ODC-By 1.0",
    # The authors correct the data and the checks together, so this is the commit that our checks follow.
    source=Web("https://raw.githubusercontent.com/allenai/IFBench/db69a6f05689830b0068b8f1529ebcfd2f3b164c/data"),
    sizes={"test": 300},
    files={"test": ["IFBench_test.jsonl"]},
    modelscope=ModelScope("allenai/IFBench_test", splits={"test": "train"}),
    proof="recorded run",
)


def _is_installed(resource: str) -> bool:
    try:
        nltk().data.find(f"{resource}/")
    except LookupError:
        return False
    return True


def _save_resource(resource: str, saving: Download) -> None:
    with zipfile.ZipFile(packed := saving.file(f"packages/{resource}.zip", "packed.zip")) as archive:
        archive.extractall(saving.folder / resource.partition("/")[0])
    packed.unlink()


def _provide(resource: str) -> None:
    """NLTK's data is found where NLTK looks, or else is kept and downloaded like a benchmark, as `nltk_data`."""
    if _is_installed(resource):
        return
    source, save = Web.github("nltk/nltk_data", "gh-pages"), partial(_save_resource, resource)
    try:
        folder = Card("nltk_data", "", "", source, files={"test": [resource]}, save=save).locate(
            "ais_bench/datasets/nltk_data"
        )
        nltk().data.path.append(str(folder))
        cause = f"{folder} does not have it."
    except ConfigError as error:
        cause = str(error)
    if not _is_installed(resource):
        name = resource.partition("/")[2]
        raise ConfigError(f"It needs NLTK's `{name}`. {cause} Or set NLTK_DATA to a folder that holds `{resource}/`.")


@LOAD_DATASET.register_module()
class IFBenchDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str) -> Rows:
        file = CARD.file(path)
        _provide("tokenizers/punkt_tab")
        _provide("corpora/stopwords")
        rows = list(instruction_rows(file, CHECKS | {_NEEDS_TAGGER: lambda reply: True}))
        if count := sum(_NEEDS_TAGGER in row["reference"]["instruction_id_list"] for row in rows):
            try:
                _provide(_TAGGER)
            except ConfigError as error:
                log.warning("IFBench cannot grade %d of its prompts, so the run will be incomplete. %s", count, error)
        return rows


@ICL_EVALUATORS.register_module()
class IFBenchEvaluator(InstructionEvaluator):
    """The paper's headline is the loose accuracy by prompt."""

    checks = CHECKS
    metrics = (*LOOSE, *STRICT)

    def grade(self, answer: Any, reference: Any, row: Row) -> Grade:
        if _NEEDS_TAGGER in reference["instruction_id_list"] and not _is_installed(_TAGGER):
            return Grade(failed=True, note=f"NLTK's {_TAGGER} is missing")
        return super().grade(answer, reference, row)
