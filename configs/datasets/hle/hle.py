"""Humanity's Last Exam, the 2,158 questions with no image, graded by a judge model (--judge-url).

Prompt: the authors' system prompt, which asks for an explanation, an answer and a confidence
Metric: accuracy; calibration_error as the authors compute it, without the most confident bin, and over all bins
Rule: the authors' judge prompt. Their judge is o3-mini-2025-01-31; the summary names yours
Access: the Hugging Face repository is gated, so accept its terms and set HF_TOKEN
"""

from mmengine.config import read_base

from ais_bench.benchmark.datasets import HLETextDataset

with read_base():
    from .._shots import generation
    from ._hle import SYSTEM, hle_entry

template = dict(
    begin=[dict(role="SYSTEM", fallback_role="HUMAN", prompt=SYSTEM)], round=[dict(role="HUMAN", prompt="{question}")]
)
hle_datasets = [hle_entry(generation(template), abbr="hle_text_only", type=HLETextDataset)]
