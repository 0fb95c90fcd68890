"""MMMU and MMMU-Pro: college questions that need their images."""

from ..utils.choice_or_value import ChoiceOrValueEvaluator
from .loaders import (
    MMMU_CARD,
    MMMU_PRO_CARD,
    MMMUDataset,
    MMMUProOptions10Dataset,
    MMMUProVisionDataset,
)
from .rules import MMMUOfficialEvaluator, mmmu_official_postprocess, mmmu_pro_official_postprocess

MMMUEvaluator = MMMUProEvaluator = MMMUProCotEvaluator = ChoiceOrValueEvaluator  # AISBench's names
__all__ = [
    "MMMU_CARD",
    "MMMU_PRO_CARD",
    "MMMUDataset",
    "MMMUOfficialEvaluator",
    "MMMUProOptions10Dataset",
    "MMMUProVisionDataset",
    "mmmu_official_postprocess",
    "mmmu_pro_official_postprocess",
]
