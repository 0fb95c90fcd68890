"""Loaders, evaluators and postprocessors of the shipped benchmarks, under AISBench's names."""

# ruff: noqa: F401
from .aime import Aime2024Dataset, Aime2025Dataset, Aime2025JDGDataset, Aime2026Dataset
from .arc import ARCDataset
from .base import BaseDataset
from .bbh import (
    BBH_TASKS,
    BBHDataset,
    BBHEvaluator,
    BBHEvaluator_mcq,
    bbh_freeform_postprocess,
    bbh_mcq_postprocess,
    bbh_official_postprocess,
    bbh_postprocess,
    bbh_second_opinion,
)
from .boolq import BoolQDatasetV2, BoolQDatasetV3, boolq_postprocess
from .ceval import CEVAL_SUBJECTS, CEvalDataset
from .cmmlu import CMMLU_SUBJECTS, CMMLUDataset
from .custom import CustomDataset, HFDataset, OptionSimAccEvaluator, QuestionFile
from .demo import DemoDataset
from .drop import DropOpenAIDataset, DropOpenAIEvaluator
from .gpqa import GPQA_Simple_Eval_postprocess, GPQADataset, GPQAEvaluator, GPQASimpleEvalDataset
from .gsm8k import GSM8KDataset, Gsm8kEvaluator, gsm8k_dataset_postprocess, gsm8k_postprocess
from .hellaswag import HellaswagDataset, HellaswagDataset_V2, HellaswagDatasetwithICE
from .humaneval import HumanevalDataset, HumanEvalEvaluator, humaneval_postprocess_v2
from .ifeval import IFEvalDataset, IFEvaluator
from .livecodebench import (
    LCBCodeExecutionDataset,
    LCBCodeExecutionEvaluator,
    LCBCodeGenerationDataset,
    LCBCodeGenerationEvaluator,
    LCBTestOutputEvaluator,
    LCBTestOutputPredictionDataset,
    livecodebench_official_postprocess,
    livecodebench_postprocess,
)
from .math import MATHDataset, MATHEvaluator, math_postprocess, math_postprocess_v2
from .mbpp import MBPPDataset, MBPPDatasetV2, MBPPEvaluator, MBPPPassKEvaluator, SanitizedMBPPDataset, mbpp_postprocess
from .mgsm import MGSM_LANGUAGES, MGSM_Evaluator, MGSMSDataset, mgsm_postprocess
from .mmlu import MMLU_SUBJECTS, MMLUDataset
from .mmlu_pro import MMLU_PRO_CATEGORIES, MMLUProBaseEvaluator, MMLUProDataset, mmlu_pro_official_postprocess
from .mooncake_trace import MooncakeTraceDataset
from .mt_bench import (
    MTBenchDataset,
    MTBenchEvaluator,
    MTBenchJudgeInferencer,
    MTBenchJudgeTemplate,
    MTBenchRatingEvaluator,
    mt_bench_rating,
)
from .piqa import PIQADataset, PIQADatasetV2
from .sharegpt import ShareGPTDataset
from .simpleqa import SimpleQADataset, SimpleQAEvaluator, simpleqa_verdict
from .synthetic import SyntheticDataset
from .triviaqa import TriviaQADataset, TriviaQAEvaluator
from .utils.llm_judge import LLMJudgeCorrectEvaluator, LLMJudgeDataset, get_a_or_b
from .utils.load_only import MooncakeTraceEvaluator, ShareGPTEvaluator
from .utils.short_answer import short_answer_postprocess
from .winogrande import WinograndeDatasetV2, WinograndeDatasetV3
