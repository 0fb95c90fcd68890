"""IFEval's 25 checks (Zhou et al. 2023, arXiv 2311.07911). They use no chance and download nothing."""

from .checks import CHECKS
from .verdicts import Checks, follows, follows_loosely

__all__ = ["CHECKS", "Checks", "follows", "follows_loosely"]
