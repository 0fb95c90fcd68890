"""MMLU: exam questions in 57 subjects."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from ..core.errors import ConfigError
from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.download import Download, Hub, ModelScope
from .utils.files import csv_records, require_subset, text_lines

_COLUMNS = ("input", "A", "B", "C", "D", "target")
# subject -> its group in AISBench's summaries, its test rows, its validation rows
MMLU_SUBJECTS = {
    "abstract_algebra": ("stem", 100, 11),
    "anatomy": ("stem", 135, 14),
    "astronomy": ("stem", 152, 16),
    "business_ethics": ("other", 100, 11),
    "clinical_knowledge": ("other", 265, 29),
    "college_biology": ("stem", 144, 16),
    "college_chemistry": ("stem", 100, 8),
    "college_computer_science": ("stem", 100, 11),
    "college_mathematics": ("stem", 100, 11),
    "college_medicine": ("other", 173, 22),
    "college_physics": ("stem", 102, 11),
    "computer_security": ("stem", 100, 11),
    "conceptual_physics": ("stem", 235, 26),
    "econometrics": ("social-science", 114, 12),
    "electrical_engineering": ("stem", 145, 16),
    "elementary_mathematics": ("stem", 378, 41),
    "formal_logic": ("humanities", 126, 14),
    "global_facts": ("other", 100, 10),
    "high_school_biology": ("stem", 310, 32),
    "high_school_chemistry": ("stem", 203, 22),
    "high_school_computer_science": ("stem", 100, 9),
    "high_school_european_history": ("humanities", 165, 18),
    "high_school_geography": ("social-science", 198, 22),
    "high_school_government_and_politics": ("social-science", 193, 21),
    "high_school_macroeconomics": ("social-science", 390, 43),
    "high_school_mathematics": ("stem", 270, 29),
    "high_school_microeconomics": ("social-science", 238, 26),
    "high_school_physics": ("stem", 151, 17),
    "high_school_psychology": ("social-science", 545, 60),
    "high_school_statistics": ("stem", 216, 23),
    "high_school_us_history": ("humanities", 204, 22),
    "high_school_world_history": ("humanities", 237, 26),
    "human_aging": ("other", 223, 23),
    "human_sexuality": ("social-science", 131, 12),
    "international_law": ("humanities", 121, 13),
    "jurisprudence": ("humanities", 108, 11),
    "logical_fallacies": ("humanities", 163, 18),
    "machine_learning": ("stem", 112, 11),
    "management": ("other", 103, 11),
    "marketing": ("other", 234, 25),
    "medical_genetics": ("other", 100, 11),
    "miscellaneous": ("other", 783, 86),
    "moral_disputes": ("humanities", 346, 38),
    "moral_scenarios": ("humanities", 895, 100),
    "nutrition": ("other", 306, 33),
    "philosophy": ("humanities", 311, 34),
    "prehistory": ("humanities", 324, 35),
    "professional_accounting": ("other", 282, 31),
    "professional_law": ("humanities", 1534, 170),
    "professional_medicine": ("other", 272, 31),
    "professional_psychology": ("social-science", 612, 69),
    "public_relations": ("social-science", 110, 12),
    "security_studies": ("social-science", 245, 27),
    "sociology": ("social-science", 201, 22),
    "us_foreign_policy": ("social-science", 100, 11),
    "virology": ("other", 166, 18),
    "world_religions": ("humanities", 171, 19),
}


def _rows(file: Path) -> Rows:
    """The authors' files have no header. One that was added must not become a question."""
    for number, (question, *options, gold) in enumerate(csv_records(text_lines(file), file, len(_COLUMNS)), 1):
        if number == 1 and gold.strip().lower() in ("answer", "target"):
            continue
        if gold.strip() not in ("A", "B", "C", "D") or not question.strip():
            raise ConfigError(f"{file}, row {number}: a row must be a question, four options, then one of A, B, C, D.")
        yield dict(zip(_COLUMNS, (question, *options, gold.strip()), strict=True))


def _save(saving: Download) -> None:
    saving.prefetch(("dev", "validation", "test"), MMLU_SUBJECTS)
    for subject, (_, test, validation) in MMLU_SUBJECTS.items():
        for split, name, size in (("dev", "dev", 5), ("validation", "val", validation), ("test", "test", test)):
            records = [[row["question"], *row["choices"], "ABCD"[row["answer"]]] for row in saving.rows(split, subject)]
            saving.check(f"{subject} ({split})", len(records), size)
            saving.write_csv(f"{name}/{subject}_{name}.csv", records)


CARD = Card(
    folder="mmlu",
    paper="Hendrycks et al. 2021, arXiv 2009.03300",
    licence="MIT",
    source=Hub("cais/mmlu"),
    sizes={"test": sum(test for _, test, _ in MMLU_SUBJECTS.values())},
    save=_save,
    modelscope=ModelScope("cais/mmlu"),
    proof="recorded run",
)


@LOAD_DATASET.register_module()
class MMLUDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Splits:
        folder = CARD.locate(path)
        require_subset(folder, name, MMLU_SUBJECTS, "test/{}_test.csv", "val/{}_val.csv")
        files = {split: folder / split / f"{name}_{split}.csv" for split in ("dev", "val", "test")}
        return {split: partial(_rows, file) for split, file in files.items() if split != "val" or file.exists()}

    def full_size(self) -> int | None:
        _, test, validation = MMLU_SUBJECTS.get(self.keys["name"], ("", None, None))
        return {"test": test, "val": validation, "validation": validation}.get(self.reader.test_split)
