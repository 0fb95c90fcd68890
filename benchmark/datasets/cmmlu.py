"""CMMLU: Chinese questions in 67 subjects."""

from __future__ import annotations

import zipfile
from functools import partial
from pathlib import Path

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Download, Hub, ModelScope, count_rows
from .utils.files import csv_rows, first_file, require_subset

# subject -> its Chinese name, its group, its test rows, whether it is specific to China
CMMLU_SUBJECTS = {
    "agronomy": ("农学", "other", 169, False),
    "anatomy": ("解剖学", "stem", 148, False),
    "ancient_chinese": ("古汉语", "social-science", 164, True),
    "arts": ("艺术学", "humanities", 160, False),
    "astronomy": ("天文学", "stem", 165, False),
    "business_ethics": ("商业伦理", "social-science", 209, False),
    "chinese_civil_service_exam": ("中国公务员考试", "social-science", 160, True),
    "chinese_driving_rule": ("中国驾驶规则", "other", 131, True),
    "chinese_food_culture": ("中国饮食文化", "social-science", 136, True),
    "chinese_foreign_policy": ("中国外交政策", "social-science", 107, True),
    "chinese_history": ("中国历史", "humanities", 323, True),
    "chinese_literature": ("中国文学", "humanities", 204, True),
    "chinese_teacher_qualification": ("中国教师资格", "social-science", 179, True),
    "clinical_knowledge": ("临床知识", "other", 237, False),
    "college_actuarial_science": ("大学精算学", "stem", 106, False),
    "college_education": ("大学教育学", "social-science", 107, False),
    "college_engineering_hydrology": ("大学工程水文学", "stem", 106, False),
    "college_law": ("大学法律", "humanities", 108, False),
    "college_mathematics": ("大学数学", "stem", 105, False),
    "college_medical_statistics": ("大学医学统计", "stem", 106, False),
    "college_medicine": ("大学医学", "other", 273, False),
    "computer_science": ("计算机科学", "stem", 204, False),
    "computer_security": ("计算机安全", "other", 171, False),
    "conceptual_physics": ("概念物理学", "stem", 147, False),
    "construction_project_management": ("建设工程管理", "other", 139, True),
    "economics": ("经济学", "social-science", 159, False),
    "education": ("教育学", "social-science", 163, False),
    "electrical_engineering": ("电气工程", "stem", 172, False),
    "elementary_chinese": ("小学语文", "social-science", 252, True),
    "elementary_commonsense": ("小学常识", "other", 198, True),
    "elementary_information_and_technology": ("小学信息技术", "other", 238, False),
    "elementary_mathematics": ("初等数学", "stem", 230, False),
    "ethnology": ("民族学", "social-science", 135, True),
    "food_science": ("食品科学", "other", 143, False),
    "genetics": ("遗传学", "stem", 176, False),
    "global_facts": ("全球事实", "humanities", 149, False),
    "high_school_biology": ("高中生物", "stem", 169, False),
    "high_school_chemistry": ("高中化学", "stem", 132, False),
    "high_school_geography": ("高中地理", "social-science", 118, False),
    "high_school_mathematics": ("高中数学", "stem", 164, False),
    "high_school_physics": ("高中物理学", "stem", 110, False),
    "high_school_politics": ("高中政治", "social-science", 143, True),
    "human_sexuality": ("人类性行为", "other", 126, False),
    "international_law": ("国际法学", "humanities", 185, False),
    "journalism": ("新闻学", "social-science", 172, False),
    "jurisprudence": ("法理学", "humanities", 411, False),
    "legal_and_moral_basis": ("法律与道德基础", "other", 214, False),
    "logical": ("逻辑学", "humanities", 123, False),
    "machine_learning": ("机器学习", "stem", 122, False),
    "management": ("管理学", "social-science", 210, False),
    "marketing": ("市场营销", "social-science", 180, False),
    "marxist_theory": ("马克思主义理论", "humanities", 189, False),
    "modern_chinese": ("现代汉语", "social-science", 116, True),
    "nutrition": ("营养学", "other", 145, False),
    "philosophy": ("哲学", "humanities", 105, False),
    "professional_accounting": ("专业会计", "social-science", 175, False),
    "professional_law": ("专业法学", "humanities", 211, False),
    "professional_medicine": ("专业医学", "other", 376, False),
    "professional_psychology": ("专业心理学", "social-science", 232, False),
    "public_relations": ("公共关系", "social-science", 174, False),
    "security_study": ("安全研究", "social-science", 135, False),
    "sociology": ("社会学", "social-science", 226, False),
    "sports_science": ("体育学", "other", 165, False),
    "traditional_chinese_medicine": ("中医中药", "other", 185, True),
    "virology": ("病毒学", "stem", 169, False),
    "world_history": ("世界历史", "humanities", 161, False),
    "world_religions": ("世界宗教", "humanities", 160, False),
}


def _rows(folder: Path, split: str, subject: str) -> Rows:
    require_subset(folder, subject, CMMLU_SUBJECTS, split + "/{}.csv")
    file = first_file(folder, f"{split}/{subject}.csv")
    for row in csv_rows(file, "Question", "A", "B", "C", "D", "Answer"):
        options = {letter: row[letter] for letter in "ABCD"}
        yield {"question": row["Question"], **options, "answer": checked_letter(row["Answer"], "ABCD", file)}


def _save(saving: Download) -> None:
    with zipfile.ZipFile(packed := saving.file("cmmlu_v1_0_1.zip")) as archive:
        archive.extractall(saving.folder, [name for name in archive.namelist() if name.startswith(("dev/", "test/"))])
    packed.unlink()
    for split, size in (("dev", 5 * len(CMMLU_SUBJECTS)), ("test", CARD.sizes["test"])):
        saving.check(f"CMMLU ({split})", count_rows(*saving.folder.glob(f"{split}/*.csv")), size)


def _save_from_one_table(saving: Download) -> None:
    """There the options read "(A) text", and the answers "(A)"."""
    for split, size in (("dev", 5 * len(CMMLU_SUBJECTS)), ("test", CARD.sizes["test"])):
        rows = list(saving.rows(split))
        saving.check(f"CMMLU ({split})", len(rows), size)
        for subject in CMMLU_SUBJECTS:
            own = (row for row in rows if row["category"] == subject)
            records = (
                [r["question"], *(text[3:].removeprefix(" ") for text in r["choices"]), r["answer"][1]] for r in own
            )
            saving.write_csv(f"{split}/{subject}.csv", [["Question", *"ABCD", "Answer"], *records])


CARD = Card(
    folder="cmmlu",
    paper="Li et al. 2023, arXiv 2306.09212",
    licence="CC BY-NC-SA 4.0",
    source=Hub("haonan-li/cmmlu"),
    sizes={"test": sum(subject[2] for subject in CMMLU_SUBJECTS.values())},
    save=_save,
    modelscope=ModelScope("evalscope/cmmlu", save=_save_from_one_table),
    proof="golds",
)


@LOAD_DATASET.register_module()
class CMMLUDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Splits:
        folder = CARD.locate(path)
        return {split: partial(_rows, folder, split, name) for split in ("dev", "test")}

    def full_size(self) -> int | None:
        subject = CMMLU_SUBJECTS.get(self.keys["name"])
        return subject[2] if subject and self.reader.test_split == "test" else None
