"""Users' own data files."""

# ruff: noqa: F401
from .data_types.label import LabelEvaluator
from .data_types.structured import JsonEvaluator
from .grading import AnyOfEvaluator, OptionSimAccEvaluator
from .llm_evaluator import GenericLLMEvaluator
from .loaders import CustomDataset, HFDataset
from .question_file import QuestionFile
