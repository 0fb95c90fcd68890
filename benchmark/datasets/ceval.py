"""C-Eval: Chinese exam questions in 52 subjects."""

from __future__ import annotations

from pathlib import Path

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows, Splits
from .card import Card
from .utils.choices import checked_letter
from .utils.download import Download, Hub, ModelScope
from .utils.files import csv_rows, require_subset, split_files

# subject -> its Chinese name, its group, its validation rows
CEVAL_SUBJECTS = {
    "computer_network": ("计算机网络", "stem", 19),
    "operating_system": ("操作系统", "stem", 19),
    "computer_architecture": ("计算机组成", "stem", 21),
    "college_programming": ("大学编程", "stem", 37),
    "college_physics": ("大学物理", "stem", 19),
    "college_chemistry": ("大学化学", "stem", 24),
    "advanced_mathematics": ("高等数学", "stem", 19),
    "probability_and_statistics": ("概率统计", "stem", 18),
    "discrete_mathematics": ("离散数学", "stem", 16),
    "electrical_engineer": ("注册电气工程师", "stem", 37),
    "metrology_engineer": ("注册计量师", "stem", 24),
    "high_school_mathematics": ("高中数学", "stem", 18),
    "high_school_physics": ("高中物理", "stem", 19),
    "high_school_chemistry": ("高中化学", "stem", 19),
    "high_school_biology": ("高中生物", "stem", 19),
    "middle_school_mathematics": ("初中数学", "stem", 19),
    "middle_school_biology": ("初中生物", "stem", 21),
    "middle_school_physics": ("初中物理", "stem", 19),
    "middle_school_chemistry": ("初中化学", "stem", 20),
    "veterinary_medicine": ("兽医学", "stem", 23),
    "college_economics": ("大学经济学", "social-science", 55),
    "business_administration": ("工商管理", "social-science", 33),
    "marxism": ("马克思主义基本原理", "social-science", 19),
    "mao_zedong_thought": ("毛泽东思想和中国特色社会主义理论体系概论", "social-science", 24),
    "education_science": ("教育学", "social-science", 29),
    "teacher_qualification": ("教师资格", "social-science", 44),
    "high_school_politics": ("高中政治", "social-science", 19),
    "high_school_geography": ("高中地理", "social-science", 19),
    "middle_school_politics": ("初中政治", "social-science", 21),
    "middle_school_geography": ("初中地理", "social-science", 12),
    "modern_chinese_history": ("近代史纲要", "humanities", 23),
    "ideological_and_moral_cultivation": ("思想道德修养与法律基础", "humanities", 19),
    "logic": ("逻辑学", "humanities", 22),
    "law": ("法学", "humanities", 24),
    "chinese_language_and_literature": ("中国语言文学", "humanities", 23),
    "art_studies": ("艺术学", "humanities", 33),
    "professional_tour_guide": ("导游资格", "humanities", 29),
    "legal_professional": ("法律职业资格", "humanities", 23),
    "high_school_chinese": ("高中语文", "humanities", 19),
    "high_school_history": ("高中历史", "humanities", 20),
    "middle_school_history": ("初中历史", "humanities", 22),
    "civil_servant": ("公务员", "other", 47),
    "sports_science": ("体育学", "other", 19),
    "plant_protection": ("植物保护", "other", 22),
    "basic_medicine": ("基础医学", "other", 19),
    "clinical_medicine": ("临床医学", "other", 22),
    "urban_and_rural_planner": ("注册城乡规划师", "other", 46),
    "accountant": ("注册会计师", "other", 49),
    "fire_engineer": ("注册消防工程师", "other", 31),
    "environmental_impact_assessment_engineer": ("环境影响评价工程师", "other", 31),
    "tax_accountant": ("税务师", "other", 49),
    "physician": ("医师资格", "other", 49),
}


def _rows(file: Path) -> Rows:
    for row in csv_rows(file, "question", "A", "B", "C", "D"):
        if "answer" in row:  # the first release of the test split has none
            checked_letter(row["answer"], "ABCD", file)
        yield {"explanation": "", **row}


def _save(saving: Download) -> None:
    saving.prefetch(("dev", "val"), CEVAL_SUBJECTS)
    for subject, (_, _, size) in CEVAL_SUBJECTS.items():
        for split, more, expected in (("dev", ["explanation"], 5), ("val", [], size)):
            header = ["id", "question", *"ABCD", "answer", *more]
            records = [[row[column] for column in header] for row in saving.rows(split, subject)]
            saving.check(f"{subject} ({split})", len(records), expected)
            saving.write_csv(f"{split}/{subject}_{split}.csv", [header, *records])


CARD = Card(
    folder="ceval",
    paper="Huang et al. 2023, arXiv 2305.08322",
    licence="CC BY-NC-SA 4.0",
    source=Hub("ceval/ceval-exam"),
    sizes={"validation": sum(size for _, _, size in CEVAL_SUBJECTS.values())},
    save=_save,
    modelscope=ModelScope("evalscope/ceval"),
    proof="golds",
)


@LOAD_DATASET.register_module()
class CEvalDataset(Benchmark):
    card = CARD

    @staticmethod
    def read(path: str, name: str) -> Splits:
        names = {split: [f"{split}/{name}_{split}.csv"] for split in ("dev", "val", "test")}
        folder = CARD.locate(path)
        require_subset(folder, name, CEVAL_SUBJECTS, "val/{}_val.csv", "test/{}_test.csv")
        return split_files(folder, names, _rows, examples="dev")

    def full_size(self) -> int | None:
        subject = CEVAL_SUBJECTS.get(self.keys["name"])
        return subject[2] if subject and self.reader.test_split.startswith("val") else None
