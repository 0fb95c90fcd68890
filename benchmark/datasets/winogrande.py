"""WinoGrande: which of two things a blank in a sentence stands for."""

from pathlib import Path

from ..core.registry import LOAD_DATASET
from .base import Benchmark, Rows
from .card import VALIDATION_AS_TEST, Card
from .utils.choices import checked_letter
from .utils.download import Hub, ModelScope
from .utils.files import json_lines

CARD = Card(
    folder="winogrande",
    paper="Sakaguchi et al. 2019, arXiv 1907.10641",
    licence="CC BY 2.0",
    source=Hub("allenai/winogrande", "winogrande_xl"),
    sizes={"validation": 1267},
    files={
        "train": ["train.jsonl", "train_xl.jsonl", "train_xs.jsonl"],
        "train_xs": ["train_xs.jsonl", "train.jsonl"],
        "validation": ["validation.jsonl", "dev.jsonl"],
    },
    aliases=VALIDATION_AS_TEST,
    modelscope=ModelScope(
        "AI-ModelScope/winogrande_val", save=lambda saving: saving.split("validation", "validation.jsonl", 1267)
    ),
    proof="golds",
)


@LOAD_DATASET.register_module(["WinograndeDatasetV2", "WinograndeDatasetV3"])
class WinograndeDatasetV2(Benchmark):
    """`opt1` and `opt2` are the sentence filled in. `before` and `cont` are the text around the blank."""

    card = CARD

    @staticmethod
    def rows(file: Path) -> Rows:
        for line in json_lines(file, "sentence", "option1", "option2", "answer"):
            before, _, after = line["sentence"].partition("_")
            options = {"only_option1": line["option1"], "only_option2": line["option2"]}
            filled = {f"opt{number}": before + line[f"option{number}"] + after for number in (1, 2)}
            answer = checked_letter(line["answer"], "12", file)
            yield {"prompt": line["sentence"], **options, **filled, "before": before, "cont": after, "answer": answer}


WinograndeDatasetV3 = WinograndeDatasetV2
