"""Open questions, whose answer is a few words, a number or a formula."""

from __future__ import annotations

import re
from typing import Any, ClassVar

from ....grading.numerals import number_value
from ..cells import RowError, shown, structured
from ..records import as_text
from .base import DataType, Parsed, Settings, written

_THOUSANDS = re.compile(r"[^,\d]*[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_GSM8K_ENDING = re.compile(r"(?:^|\s)#### ?(-?\$?\d[\d,.]*)\Z")


def squad_texts(answer: Any) -> list[str] | None:
    """The accepted texts of `{"text": [...], "answer_start": [...]}`, or of a list of such objects."""
    texts: list[str] = []
    for each in answer if isinstance(answer, list) and answer else [answer]:
        if not (isinstance(each, dict) and "text" in each and each.keys() <= {"text", "answer_start", "answer_end"}):
            return None
        if not isinstance(each["text"], list) and len(each) == 1:
            return None
        texts += map(as_text, each["text"] if isinstance(each["text"], list) else [each["text"]])
    return texts


class Text(DataType):
    eval_cfg: ClassVar = {"evaluator": "AnyOfEvaluator", "pred_postprocessor": "plain_answer_postprocess"}

    @classmethod
    def fits(cls, first: Parsed, settings: Settings) -> bool:
        return True

    def reference(self, parsed: Parsed) -> str | list[str] | None:
        """A list gives several right answers. A cell that spells out a list of texts may also be meant as it stands."""
        answer = parsed.answer
        if isinstance(answer, str) and self.settings.in_cells and answer.lstrip().startswith(("[", "{")):
            inside = structured(answer)
            if squad_texts(inside) is not None:
                answer = inside
            elif inside and isinstance(inside, list) and all(isinstance(each, str) for each in inside):
                answer = [*inside, answer]
        if isinstance(answer, (list, dict)) and (texts := squad_texts(answer)) is not None:
            answer = texts
        if isinstance(answer, list):
            return [as_text(each).strip() for each in answer] or None
        text = written(answer)
        solved = _GSM8K_ENDING.search(text) if "####" in text else None
        return solved[1] if solved else text or None


class Number(DataType):
    eval_cfg: ClassVar = {"evaluator": "NumberEvaluator", "pred_postprocessor": "gsm8k_postprocess"}

    def reference(self, parsed: Parsed) -> str | None:
        """As in GSM8K, a worked solution may come before `####`."""
        if not (answer := written(parsed.answer)):
            return None
        number = answer.rpartition("####")[2].strip().lstrip("$€£¥").rstrip("%")
        if "," in number and not _THOUSANDS.fullmatch(number):
            raise RowError(f"the answer {shown(number)} has a decimal comma, or is a list. Write one number, like 3.5.")
        if len(number) > 1000 or re.search(r"[eE][-+]?\d{4}", number) or number_value(number) is None:
            raise RowError(f"the answer {shown(number)} is not a number. Use --custom-dataset-data-type math or qa.")
        # With its sign, 50% is also 0.5.
        return number.replace(",", "") + ("%" if answer.endswith("%") else "")


class Maths(DataType):
    # As DeepSeek-R1's authors recommend.
    template = "{question}\nPlease reason step by step, and put your final answer within \\boxed{}."
    eval_cfg: ClassVar = {"evaluator": "MATHEvaluator", "pred_postprocessor": "math_postprocess_v2"}

    def reference(self, parsed: Parsed) -> str | None:
        return written(parsed.answer) or None
