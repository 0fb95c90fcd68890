"""The options for a user's own data file."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from .flag import flag


@dataclass(frozen=True)
class OwnData:
    """Your own data"""

    custom_dataset_path: str | None = flag("questions in CSV, TSV, JSON Lines, JSON, xlsx or Parquet", metavar="FILE")
    custom_dataset_data_type: str | None = flag(
        "how to ask and grade (default: mcq with options, json for objects, tools with tools, else qa)",
        choices=("mcq", "qa", "number", "math", "label", "json", "tools"),
    )
    custom_dataset_columns: Any = flag(
        "your column names: question=Prompt answer=Label A=opt1", nargs="+", metavar="MEANING=COLUMN"
    )
    custom_dataset_answer_format: str | None = flag(
        "how an answer names its option", choices=("letter", "from0", "from1", "text")
    )
    custom_dataset_schema: str | None = flag("a JSON Schema that every reply must fit", metavar="FILE")
    custom_dataset_encoding: str | None = flag("the file's encoding (default: utf-8)", metavar="NAME")
    custom_dataset_sheet: str | None = flag("the workbook's sheet", metavar="NAME")
    custom_dataset_meta_path: str | None = flag("request count and lengths (default: FILE.meta.json)", metavar="FILE")
    custom_dataset_infer_method: str | None = flag("accepted; answers are always generated", choices=("gen",))
    judge_rubric: str | None = flag("a judge grades each reply by the text in this file", metavar="FILE")
    judge_scale: str | None = flag("pass-fail, or a range such as 1-5 (default: as the rubric says)", metavar="SCALE")
    system_prompt: str | None = flag("a system message before every question, of any dataset", metavar="TEXT")
